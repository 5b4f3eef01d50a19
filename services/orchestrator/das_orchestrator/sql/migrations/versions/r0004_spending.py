"""Adds the tokens' daily spending, the judge calls under way, and the token behind each job."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "spending",
        sa.Column("caller", sa.String(128), primary_key=True),
        sa.Column("day", sa.String(10), primary_key=True),
        sa.Column("calls", sa.Integer, nullable=False),
    )
    op.create_table(
        "calls_under_way",
        sa.Column("key", sa.String(64), primary_key=True),
        sa.Column("holder", sa.String(32), nullable=False),
        sa.Column("expires", sa.Double, nullable=False),
    )
    op.add_column("jobs", sa.Column("token_hash", sa.String(64), nullable=False, server_default=""))
