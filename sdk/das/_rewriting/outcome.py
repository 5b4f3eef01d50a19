"""What a rewriting cost, and how often it failed."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from das.wording import count


@dataclass(frozen=True, kw_only=True)
class Rewriting:
    """The counts of one run's rewriting. Aggregates only."""

    judge: str
    #: The models that answered, as they named themselves.
    model: str = ""
    #: The distinct passages that were to be rewritten, and those whose answer passed every check.
    passages: int = 0
    accepted: int = 0
    #: The others, by the first check that they failed. The commonest cause comes first.
    failures: Mapping[str, int] = field(default_factory=dict)
    #: The encoder that checked the meaning. Without one, shared words alone did.
    meaning_model: str = ""
    judge_calls: int = 0
    cached_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    #: Where the operator has set prices.
    cost: float | None = None

    def in_words(self) -> str:
        causes = ", ".join(f"{cause} {number:,}" for cause, number in self.failures.items())
        failed = f" Failed: {causes}." if causes else ""
        cost = "" if self.cost is None else f", which cost {self.cost:,.4f} at the prices set"
        return (
            f"Rewriting: {self.accepted:,} of {count(self.passages, 'passage')} passed the checks."
            f"{failed} It took {count(self.judge_calls, 'judge call')} and "
            f"{self.input_tokens + self.output_tokens:,} tokens{cost}; {self.cached_calls:,} "
            "answers were cached."
        )
