"""Each file in formats/ is a study.db as its format's code wrote it, and its .json says what is in it."""

import json
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa

from das.errors import SetupError
from das_study.ledger import FORMAT_VERSION, Ledger, Source

FORMATS = Path(__file__).with_name("formats")


def unpack(version, home):
    (home / "study").mkdir()
    shutil.copy(FORMATS / f"{version}.db", home / "study/study.db")
    return json.loads((FORMATS / f"{version}.json").read_text())


def sql(home, statement):
    with closing(sqlite3.connect(home / "study/study.db")) as connection:
        return connection.execute(statement).fetchall()


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_every_format_opens_whole_though_several_commands_open_it_at_once(version, tmp_path):
    expected = unpack(version, tmp_path)
    assert sql(tmp_path, "PRAGMA user_version") == [(version,)]
    with ThreadPoolExecutor() as threads:
        ledger, *_ = list(threads.map(Ledger, [tmp_path] * 4))
    assert sql(tmp_path, "PRAGMA user_version") == [(FORMAT_VERSION,)]

    bound = ledger.find(expected["bound"])
    assert (bound.searches_left, bound.allows("r17"), bound.allows("r18")) == (2, True, False)
    assert ledger.find(expected["unbound"]).allows("r18")
    assert ledger.find(expected["revoked"]) is None
    assert (ledger.totals().searches, ledger.totals().rank_at[5]) == (3, pytest.approx(1 / 3))
    if version > 1:
        assert ledger.was_revoked(expected["revoked"])
        assert ledger.source() == Source("study", "das-orchestrator:7700", "/tls/ca.crt")
    assert ledger.revoke(expected["bound"])
    assert ledger.was_revoked(expected["bound"])
    assert not ledger.was_revoked(expected["unbound"])


def test_a_migration_that_is_cut_short_changes_nothing(tmp_path):
    expected = unpack(1, tmp_path)

    def fail(connection, cursor, statement, *_):
        if statement.startswith("PRAGMA user_version ="):
            raise KeyboardInterrupt

    sa.event.listen(sa.Engine, "before_cursor_execute", fail)
    try:
        with pytest.raises(KeyboardInterrupt):
            Ledger(tmp_path)
    finally:
        sa.event.remove(sa.Engine, "before_cursor_execute", fail)
    assert (tmp_path / "study/study.db").read_bytes() == (FORMATS / "1.db").read_bytes()
    assert Ledger(tmp_path).find(expected["bound"])


def test_a_newer_format_is_refused(tmp_path):
    unpack(FORMAT_VERSION, tmp_path)
    sql(tmp_path, f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    with pytest.raises(SetupError, match="Upgrade DAS"):
        Ledger(tmp_path)
