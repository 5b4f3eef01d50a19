"""Defines the current schema. Changing it takes a migration, and a new REVISION."""

import sqlalchemy as sa

REVISION = "0005"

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

# One row. The store carries a copy, by which a wrong or outdated catalog is noticed.
deployment = sa.Table(
    "deployment",
    metadata,
    sa.Column("id", sa.String(32), primary_key=True),
    # How many changes to lasting corpora have been recorded.
    sa.Column("sequence", sa.BigInteger, nullable=False),
)

# Every generation that this catalog began or took over, until it is deleted. No other ever is.
generations = sa.Table(
    "generations",
    metadata,
    sa.Column("id", sa.String(32), primary_key=True),
    sa.Column("corpus", sa.String(64), nullable=False),
    # BUILDING, BUILT or FINISHED.
    sa.Column("state", sa.String(16), nullable=False),
    # The generation whose statistics and documents it shares, if any.
    sa.Column("extends", sa.String(32), nullable=False, default=""),
    sa.Column("documents", sa.Integer, nullable=False, default=0),
    # Set once it holds a removed text. From then on, no pin keeps it.
    sa.Column("erase_after", sa.Double),
)

BUILDING = "building"
BUILT = "built"
#: Finished with: nothing needs it, and nothing may come to need it.
FINISHED = "finished"

# A search or a build that needs a generation. A dead process's pins run out.
pins = sa.Table(
    "pins",
    metadata,
    sa.Column("id", sa.String(32), primary_key=True),
    sa.Column("generation", sa.String(32), nullable=False),
    sa.Column("expires", sa.Double, nullable=False),
)

# With PostgreSQL, whose turn it is to change a corpus. A dead writer's lease runs out.
writers = sa.Table(
    "writers",
    metadata,
    sa.Column("corpus", sa.String(64), primary_key=True),
    sa.Column("holder", sa.String(32), nullable=False),
    sa.Column("expires", sa.Double, nullable=False),
)

# Hashes of removed ids, by which removing one again is told from a mistyped id, and a restore
# leaves it out.
removals = sa.Table(
    "removals",
    metadata,
    sa.Column("id_hash", sa.String(64), primary_key=True),
    sa.Column("corpus", sa.String(64), nullable=False),
    # Zero from before schema 0005, and so before any backup.
    sa.Column("removed", sa.Double, nullable=False, server_default="0"),
    # The id itself, in UTF-8, for as long as the removal is owed.
    sa.Column("owed_id", sa.LargeBinary),
)

# When a lasting corpus of each name was last deleted, so that no restore brings it back unasked.
deletions = sa.Table(
    "deletions",
    metadata,
    sa.Column("corpus", sa.String(64), primary_key=True),
    sa.Column("deleted", sa.Double, nullable=False),
)

# Hashes and numbers, never text.
verdicts = sa.Table(
    "verdicts",
    metadata,
    sa.Column("key", sa.String(64), primary_key=True),
    sa.Column("value", sa.JSON, nullable=False),
    sa.Column("expires", sa.Double, nullable=False, index=True),
)

# With PostgreSQL, who is asking a judge which question, so that other replicas wait for the answer.
calls_under_way = sa.Table(
    "calls_under_way",
    metadata,
    sa.Column("key", sa.String(64), primary_key=True),
    sa.Column("holder", sa.String(32), nullable=False),
    sa.Column("expires", sa.Double, nullable=False),
)

# The judge calls of tokens that have a daily budget.
spending = sa.Table(
    "spending",
    metadata,
    sa.Column("caller", sa.String(128), primary_key=True),
    # By UTC, as YYYY-MM-DD.
    sa.Column("day", sa.String(10), primary_key=True),
    sa.Column("calls", sa.Integer, nullable=False),
)

jobs = sa.Table(
    "jobs",
    metadata,
    sa.Column("id", sa.String(32), primary_key=True),
    sa.Column("owner", sa.String(128), nullable=False),
    # Of the token that submitted it. Empty without a token, and for a job from before schema 0004.
    sa.Column("token_hash", sa.String(64), nullable=False, server_default=""),
    sa.Column("key", sa.String(128), nullable=False),
    sa.Column("request_hash", sa.String(64), nullable=False),
    # A das.v1.SearchRequest, emptied when the job ends.
    sa.Column("request", sa.LargeBinary, nullable=False),
    sa.Column("corpus", sa.String(64), nullable=False, index=True),
    sa.Column("generation", sa.String(32), nullable=False),
    sa.Column("contents", sa.JSON, nullable=False),
    # Whether its results hold stored text.
    sa.Column("quotes", sa.Boolean, nullable=False),
    sa.Column("judge_fingerprint", sa.String(32), nullable=False),
    sa.Column("calls", sa.Integer, nullable=False, default=0),
    sa.Column("state", sa.String(16), nullable=False, index=True),
    sa.Column("targets", sa.Integer, nullable=False),
    sa.Column("results", sa.Integer, nullable=False, default=0),
    sa.Column("progress", sa.JSON, nullable=False),
    sa.Column("error", sa.Text, nullable=False, default=""),
    sa.Column("error_kind", sa.String(32), nullable=False, default=""),
    # Only the holder of the lease may write. Once it runs out, anyone may take it.
    sa.Column("lease", sa.String(32), nullable=False, default=""),
    sa.Column("leased_until", sa.Double, nullable=False, default=0),
    sa.Column("attempts", sa.Integer, nullable=False, default=0),
    sa.Column("created", sa.Double, nullable=False),
    sa.Column("expires", sa.Double, nullable=False),
    sa.UniqueConstraint("owner", "key"),
)

job_results = sa.Table(
    "job_results",
    metadata,
    sa.Column("job", sa.String(32), sa.ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    # A das.v1.SearchResult.
    sa.Column("result", sa.LargeBinary, nullable=False),
)

UNENDED = jobs.c.state.in_(("queued", "running"))
