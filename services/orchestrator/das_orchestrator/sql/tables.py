"""The schema as it is today. Changing it takes a migration, and a new REVISION."""

import sqlalchemy as sa

REVISION = "0001"

metadata = sa.MetaData()

# Times are seconds since 1970.
corpora = sa.Table(
    "corpora",
    metadata,
    sa.Column("name", sa.String(64), primary_key=True),
    sa.Column("generation", sa.String(32), nullable=False),
    sa.Column("contents", sa.JSON, nullable=False),
    sa.Column("updated", sa.Double, nullable=False),
    # Set for a temporary corpus alone.
    sa.Column("expires", sa.Double),
)

# A search or a build that needs a generation. A dead process's pins run out.
pins = sa.Table(
    "pins",
    metadata,
    sa.Column("id", sa.String(32), primary_key=True),
    sa.Column("generation", sa.String(32), nullable=False),
    sa.Column("expires", sa.Double, nullable=False),
)

# Hashes and numbers, never text.
verdicts = sa.Table(
    "verdicts",
    metadata,
    sa.Column("key", sa.String(64), primary_key=True),
    sa.Column("value", sa.JSON, nullable=False),
    sa.Column("expires", sa.Double, nullable=False, index=True),
)
