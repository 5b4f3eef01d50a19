"""Adds the deployment's id, records of generations and of removals, and the writers' leases."""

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
    op.create_table(
        "writers",
        sa.Column("corpus", sa.String(64), primary_key=True),
        sa.Column("holder", sa.String(32), nullable=False),
        sa.Column("expires", sa.Double, nullable=False),
    )
    op.create_table(
        "removals",
        sa.Column("id_hash", sa.String(64), primary_key=True),
        sa.Column("corpus", sa.String(64), nullable=False),
    )
    # Pins are left out: in a restored backup, a pinned build may since have become a corpus.
    op.execute(
        "INSERT INTO generations (id, corpus, state, extends, documents) "
        "SELECT generation, min(name), 'built', '', 0 "
        "FROM (SELECT generation, name FROM corpora UNION SELECT generation, corpus FROM jobs) AS known "
        "GROUP BY generation"
    )
