"""The deployment's id, and a record of each generation that the catalog answers for."""

import uuid

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    deployment = op.create_table(
        "deployment",
        sa.Column("id", sa.String(32), primary_key=True),
        sa.Column("sequence", sa.BigInteger, nullable=False),
    )
    op.bulk_insert(deployment, [{"id": uuid.uuid4().hex, "sequence": 0}])
    op.create_table(
        "generations",
        sa.Column("id", sa.String(32), primary_key=True),
        sa.Column("corpus", sa.String(64), nullable=False),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("extends", sa.String(32), nullable=False),
        sa.Column("documents", sa.Integer, nullable=False),
        sa.Column("erase_after", sa.Double),
    )
    # Pins are left out: in a restored backup, a pinned build may since have become a corpus.
    op.execute(
        "INSERT INTO generations (id, corpus, state, extends, documents) "
        "SELECT generation, min(name), 'built', '', 0 "
        "FROM (SELECT generation, name FROM corpora UNION SELECT generation, corpus FROM jobs) AS known "
        "GROUP BY generation"
    )
