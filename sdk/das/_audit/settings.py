from dataclasses import dataclass, field

from das._types import SearchOptions


@dataclass(frozen=True, kw_only=True)
class AuditOptions:
    #: How many targets to retrieve for. None means every eligible one.
    queries: int | None = 2000
    #: How many of them the judge sees.
    judged: int = 25
    seed: int = 0
    search: SearchOptions = field(default_factory=SearchOptions)
