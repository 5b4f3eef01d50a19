"""All that the study stores: invitations by their hash, totals, and where its corpus is.

Invitations and totals do not refer to one another.
"""

import base64
import hmac
import re
import secrets
import textwrap
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.dialects.sqlite import insert

from das.errors import SetupError
from das_study.totals import Sums, Totals

# Format 2 added the tables `revocations` and `source`.
FORMAT_VERSION = 2

_schema = sa.MetaData()
_invitations = sa.Table(
    "invitations",
    _schema,
    sa.Column("code_hash", sa.String, primary_key=True),
    sa.Column("searches_left", sa.Integer, nullable=False),
    # Ids hashed with the code, or null for an unbound code. A plain list would be an author label.
    sa.Column("documents", sa.JSON(none_as_null=True)),
)
_totals = sa.Table(
    "totals",
    _schema,
    sa.Column("name", sa.String, primary_key=True),
    sa.Column("value", sa.Double, nullable=False),
)
# So that a revoked code's holder is not sent looking for a typing slip.
_revocations = sa.Table("revocations", _schema, sa.Column("code_hash", sa.String, primary_key=True))
_source = sa.Table(
    "source",
    _schema,
    sa.Column("corpus", sa.String, nullable=False),
    sa.Column("address", sa.String, nullable=False),
    sa.Column("tls_ca", sa.String, nullable=False),
)


@dataclass(frozen=True)
class Source:
    """Where the study's server last found its texts. It holds no credential."""

    corpus: str
    #: The orchestrator's. If it runs inside the study's server, a socket that goes with it.
    address: str
    tls_ca: str = ""


@dataclass(frozen=True)
class Invitation:
    """A volunteer's code, with the searches that it has left and the texts that it may use."""

    code: str
    searches_left: int
    documents: Sequence[str] | None

    def allows(self, document: str) -> bool:
        return self.documents is None or _hash(self.code, f"document/{document}") in self.documents


class Ledger:
    """The SQLite database of invitations and totals.

    The operator's commands use it while the server runs.
    """

    def __init__(self, home: Path) -> None:
        folder = home / "study"
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            folder.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise SetupError(f"Cannot use {folder}: {error.strerror}. Set DAS_HOME.") from None
        url = sa.URL.create("sqlite", database=str(folder / "study.db"))
        self._engine = sa.create_engine(url, hide_parameters=True, poolclass=sa.NullPool)
        # Two states of the totals, side by side in the file, would show one batch.
        sa.event.listen(
            self._engine, "connect", lambda link, _: link.execute("PRAGMA secure_delete = ON")
        )
        try:
            self._prepare(folder)
        except sa.exc.DatabaseError as error:
            raise SetupError(f"{url.database} is damaged or unreadable. Restore it.") from error

    def _prepare(self, folder: Path) -> None:
        with self._engine.begin() as connection:
            version = connection.exec_driver_sql("PRAGMA user_version").scalar_one()
            if version > FORMAT_VERSION:
                raise SetupError(
                    f"{folder} has format {version}, and this release reads up to "
                    f"{FORMAT_VERSION}. Upgrade DAS."
                )
            if version < FORMAT_VERSION:
                # All or nothing, and one process at a time. So far, formats only add tables.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
                _schema.create_all(connection)
                connection.exec_driver_sql(f"PRAGMA user_version = {FORMAT_VERSION}")

    def invite(self, quota: int, documents: Sequence[str] | None) -> str:
        """A new code. It has 120 random bits, so a fast hash keeps it safe."""
        code = base64.b32encode(secrets.token_bytes(15)).decode()
        bound = (
            None
            if documents is None
            else sorted(_hash(code, f"document/{name}") for name in documents)
        )
        with self._engine.begin() as connection:
            connection.execute(
                _invitations.insert().values(
                    code_hash=_code_hash(code), searches_left=quota, documents=bound
                )
            )
        return "-".join(textwrap.wrap(code, 4))

    def find(self, typed: str) -> Invitation | None:
        with self._engine.connect() as connection:
            row = connection.execute(_invitations.select().where(_has_code(typed))).first()
        return Invitation(plain_code(typed), row.searches_left, row.documents) if row else None

    def revoke(self, typed: str) -> bool:
        with self._engine.begin() as connection:
            known = connection.execute(_invitations.delete().where(_has_code(typed))).rowcount
            if known:
                connection.execute(_revocations.insert().values(code_hash=_code_hash(typed)))
        return bool(known)

    def was_revoked(self, typed: str) -> bool:
        query = _revocations.select().where(_revocations.c.code_hash == _code_hash(typed))
        with self._engine.connect() as connection:
            return connection.execute(query).first() is not None

    def spend(self, code: str) -> bool:
        left = _invitations.c.searches_left
        with self._engine.begin() as connection:
            return bool(
                connection.execute(
                    _invitations.update()
                    .where(_has_code(code), left > 0)
                    .values(searches_left=left - 1)
                ).rowcount
            )

    def add(self, sums: Sums) -> None:
        adding = insert(_totals).values(
            [{"name": name, "value": value} for name, value in sums.items()]
        )
        with self._engine.begin() as connection:
            connection.execute(
                adding.on_conflict_do_update(
                    set_={"value": _totals.c.value + adding.excluded.value}
                )
            )

    def totals(self) -> Totals:
        with self._engine.connect() as connection:
            return Totals.of({row.name: row.value for row in connection.execute(_totals.select())})

    def set_source(self, source: Source) -> None:
        with self._engine.begin() as connection:
            connection.execute(_source.delete())
            connection.execute(_source.insert().values(asdict(source)))

    def source(self) -> Source | None:
        with self._engine.connect() as connection:
            row = connection.execute(_source.select()).first()
        return Source(row.corpus, row.address, row.tls_ca) if row else None


def plain_code(typed: str) -> str:
    """Spell a code in one way. Base 32 has no 0, 1 or 8, so each can only be a misread letter."""
    return re.sub("[^A-Z2-7]", "", typed.upper().translate(str.maketrans("018", "OIB")))


def _has_code(typed: str) -> sa.ColumnElement[bool]:
    return _invitations.c.code_hash == _code_hash(typed)


def _code_hash(typed: str) -> str:
    return _hash(plain_code(typed), "code")


def _hash(code: str, message: str) -> str:
    return hmac.new(code.encode(), message.encode(), "sha256").hexdigest()
