"""Writes the archive of the current stored format: `python -m tests.support.make_format`.

It needs GNU tar. Never run it for a format that has been released: that archive is the evidence.
"""

import json
import secrets
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import das_local
from das_embedder.embedder import EmbedderSettings
from das_local.stack import connected
from das_orchestrator.app import OrchestratorSettings
from das_orchestrator.sql.tables import REVISION
from das_retriever.app import RetrieverSettings
from das_retriever.layout import FORMAT_VERSION
from das_serving.auth.access import Action, Right, Token, token_hash
from das_serving.auth.token_files import add_token
from das_study.ledger import Ledger
from das_study.totals import Answer, to_sums
from tests.support import speeches
from tests.support.deployments import FORMATS

# Short, so that the archive is small.
ROWS = [row | {"text": row["text"][:200]} for row in speeches.rows()[:-1:4]]
TARGET = ROWS[0]["id"]


def started(home, job_workers):
    retriever = RetrieverSettings(home, style_model=home / "style")
    orchestrator = OrchestratorSettings(home=home, job_workers=job_workers, job_days=36_500)
    return connected(EmbedderSettings(), retriever, [], orchestrator)


def store_corpus(home):
    """It has had a removal and an addition, and has a job that has ended and one that waits."""
    das_local.fit(speeches.dataset(ROWS), home / "style")
    *first, removed, added = speeches.dataset(ROWS).documents
    with started(home, job_workers=1) as client:
        client.index("kept", [*first, removed])
        client.index("kept", [], remove=[removed.id])
        assert client.index("kept", [added]).corpus.contents.added_since_fit == 1
        ended = client.submit("kept", [TARGET])
        (result,) = client.watch(ended.id)
    with started(home, job_workers=0) as client:
        waiting = client.submit("kept", [TARGET])
    return {
        "documents": {one.id: [one.text, one.metadata] for one in [*first, added]},
        "scores": {match.id: match.score for match in result.matches},
        "job": ended.id,
        "waiting_job": waiting.id,
        "removed": removed.id,
    }


def store_study(home):
    ledger = Ledger(home)
    ledger.add(to_sums(Answer(texts=2, found=[1, 0, 0, 0]), documents=19, shown=18))
    return {"code": ledger.invite(1, [TARGET])}


def store_token(home):
    made = {"token": secrets.token_urlsafe(), "limited_token": secrets.token_urlsafe()}
    ann = Token(
        name="ann", corpora=["kept"], actions=[Action.SEARCH], sha256=token_hash(made["token"])
    )
    limits = {"withheld": list(Right), "daily_judge_calls": 100}
    bob = replace(ann, name="bob", sha256=token_hash(made["limited_token"]), **limits)
    for token in (ann, bob):
        add_token(home / "tokens.toml", token)
    return made


def main():
    archive = FORMATS / f"{FORMAT_VERSION}-{REVISION}.tar.xz"
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        expected = store_corpus(home) | store_study(home) | store_token(home)
        (home / "expected.json").write_text(json.dumps(expected, indent=1))
        options = ["--sparse", "--sort=name", "--owner=0", "--group=0", "--numeric-owner"]
        names = sorted(path.name for path in home.iterdir())
        subprocess.run(["tar", *options, "-cJf", archive, "-C", home, *names], check=True)
    print(f"Wrote {archive}, of {archive.stat().st_size:,} bytes.")


if __name__ == "__main__":
    main()
