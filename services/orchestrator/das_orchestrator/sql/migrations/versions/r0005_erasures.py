"""Dates removals and lets them be owed, and records the deletions of corpora."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("removals", sa.Column("removed", sa.Double, nullable=False, server_default="0"))
    op.add_column("removals", sa.Column("owed_id", sa.LargeBinary))
    op.create_table(
        "deletions",
        sa.Column("corpus", sa.String(64), primary_key=True),
        sa.Column("deleted", sa.Double, nullable=False),
    )
