"""Sends passages to a judge, each once, and returns the answers that pass the checks."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from das._rewriting.checks import Checks
from das._rewriting.facts import Facts
from das._rewriting.outcome import Rewriting
from das._types import Estimate, Rewrite, RewriteRequest
from das.errors import CallLimitReached
from das.judges import pick_rewriting_judge
from das.limits import MAX_PASSAGE_BYTES, MAX_PASSAGES
from das_linking.digests import digest

if TYPE_CHECKING:
    from das._client.client import Client


@dataclass(frozen=True)
class RewritingJudge:
    """A judge at some services that can rewrite, and the limits on its calls."""

    client: "Client"
    name: str
    max_calls: int | None = None
    no_cache: bool = False

    @classmethod
    def find(
        cls, client: "Client", name: str, *, max_calls: int | None, no_cache: bool
    ) -> "RewritingJudge":
        """Choose a judge, and raise now if there is none or the token may not use it."""
        judge = pick_rewriting_judge(name, client.info().judges)
        client.estimate_rewrite(RewriteRequest([], judge.name, max_calls))
        return cls(client, judge.name, max_calls, no_cache)

    def estimate(self, passages: Sequence[str]) -> Estimate:
        return Estimate.total(list(map(self.client.estimate_rewrite, self.requests(passages))))

    def requests(self, passages: Sequence[str]) -> Iterator[RewriteRequest]:
        """Put passages in the order of their hashes, which shows neither author nor text."""
        shuffled = sorted(set(passages), key=digest)
        for start in range(0, len(shuffled), MAX_PASSAGES):
            yield RewriteRequest(
                shuffled[start : start + MAX_PASSAGES], self.name, None, self.no_cache
            )


def unsendable(passage: str, facts: Facts) -> str:
    """Say why a call for this passage would be wasted, if it would."""
    if len(passage.encode()) > MAX_PASSAGE_BYTES:
        return "too long"
    if not facts.words:
        return "no words"
    return "" if facts.is_readable else "unchecked language"


class CheckedRewriter:
    """Takes passages without direct identifiers, and returns each rewritten, or empty if that failed."""

    def __init__(
        self,
        judge: RewritingJudge,
        checks: Checks,
        on_answer: Callable[[int, int], None] = lambda done, total: None,
    ) -> None:
        self._judge = judge
        self._checks = checks
        self._on_answer = on_answer
        self._results: dict[str, str] = {}
        self._failures: Counter[str] = Counter()
        self._answers: list[Rewrite] = []
        self._calls = 0

    def __call__(self, passages: Sequence[str]) -> list[str]:
        conventions = self._checks.conventions
        new = {one: Facts.of(one, conventions) for one in passages if one not in self._results}
        faults = {passage: unsendable(passage, facts) for passage, facts in new.items()}
        answers = self._ask([passage for passage in new if not faults[passage]])
        faults |= {passage: "no answer" for passage, text in answers.items() if not text}
        read = {passage: Facts.of(text, conventions) for passage, text in answers.items() if text}
        pairs = [(new[passage], facts) for passage, facts in read.items()]
        faults |= zip(read, self._checks.faults(pairs), strict=True)
        self._failures.update(filter(None, faults.values()))
        self._results |= {one: "" if fault else read[one].text for one, fault in faults.items()}
        return [self._results[passage] for passage in passages]

    def summary(self) -> Rewriting:
        answers = self._answers
        costs = [answer.cost for answer in answers if answer.cost is not None]
        return Rewriting(
            judge=self._judge.name,
            model=", ".join(sorted({answer.model for answer in answers} - {""})),
            passages=len(self._results),
            accepted=len(self._results) - self._failures.total(),
            failures=dict(sorted(self._failures.items(), key=lambda item: (-item[1], item[0]))),
            meaning_model=self._checks.meaning.name if self._checks.meaning else "",
            judge_calls=self._calls,
            cached_calls=len(answers) - self._calls,
            input_tokens=sum(answer.input_tokens for answer in answers),
            output_tokens=sum(answer.output_tokens for answer in answers),
            cost=sum(costs) if costs else None,
        )

    def _ask(self, passages: Sequence[str]) -> dict[str, str]:
        """Get each passage's answer. The limit on calls holds for all requests together."""
        judge = self._judge
        texts: dict[str, str] = {}
        for request in judge.requests(passages):
            left = None if judge.max_calls is None else judge.max_calls - self._calls
            try:
                for answer in judge.client.rewrite(replace(request, max_calls=left)):
                    texts[request.passages[answer.position]] = answer.text
                    self._answers.append(replace(answer, text=""))
                    self._calls += not answer.cached
                    self._on_answer(len(texts), len(passages))
            except CallLimitReached:
                raise CallLimitReached.after(self._calls, cached=not judge.no_cache) from None
        return texts
