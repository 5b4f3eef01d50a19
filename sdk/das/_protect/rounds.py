"""The protector's loop: edit, index anew and measure, and at last withhold, until the target holds."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from das._audit.outcome import LINKED_WITHIN
from das._editing.drafts import Draft, Editor
from das._editing.editing import STEP, Workshop
from das._protect.corpus import Corpus
from das._protect.links import DEPTH, Holder, Links, links_within
from das._protect.outcome import Step
from das._protect.settings import ProtectOptions
from das._protect.withholding import riskiest

# The part of the limit on change that is spent evenly, and the most steps that the limit is cut into.
_EVEN_PART = 2 / 3
_STEPS = 6
_MAX_AIMED_ROUNDS = 8
_MAX_WITHHOLDINGS = 12
# Other links take the place of broken ones, so each withholding aims a little below the target.
_WITHHOLDING_AIM = 0.95


@dataclass(frozen=True)
class Exposure:
    """A release's links within itself, and to the public texts. None where there are none to find."""

    within: Links | None
    public: Links | None
    #: Whether the first stage alone ranked.
    is_quick: bool

    @property
    def share_within(self) -> float | None:
        return self.within.share if self.within else None

    @property
    def both(self) -> list[Links]:
        return [links for links in (self.within, self.public) if links]

    @property
    def highest(self) -> float:
        return max((links.share for links in self.both), default=0)


class Protector:
    """Brings a corpus's drafts to the target, and keeps a record of its steps."""

    def __init__(
        self,
        corpus: Corpus,
        drafts: Mapping[int, Draft],
        editor: Editor,
        options: ProtectOptions,
        on_step: Callable[[], None],
    ) -> None:
        self._corpus = corpus
        self._options = options
        self._on_step = on_step
        public = corpus.public
        self._workshop = Workshop(drafts, corpus.authors, editor, public.evened, public.authors)
        self._holder = Holder(public.evened, public.authors) if public.texts else None
        self._drafts = drafts
        self._withheld: set[int] = set()
        self.steps: list[Step] = []
        #: For each of the steps, how many words each draft had lost.
        self.losses: list[dict[int, int]] = []
        self.exposure = self._measure("evened", may_be_quick=True)

    @property
    def released(self) -> dict[int, str]:
        return {p: draft.text for p, draft in self._drafts.items() if p not in self._withheld}

    @property
    def met(self) -> bool:
        return bool(self.exposure.both) and self.exposure.highest <= self._options.max_linked

    def edit(self) -> None:
        """First every text that is near a link loses the same share, and then only the linked ones.

        The first part takes out an author's habits, which is what helps against unseen texts. The
        second breaks the links that remain, in far fewer words.
        """
        most = self._options.max_change
        limits = {position: draft.most_lost(most) for position, draft in self._drafts.items()}
        step = max(STEP, most / _STEPS)
        near: set[int] = set()
        level = 0.0
        while level < _EVEN_PART * most - 1e-9 and self._can_gain(self.exposure):
            near |= self._near_a_link()
            level = min(level + step, _EVEN_PART * most)
            self._workshop.edit({p: round(level * self._drafts[p].words) for p in near}, limits)
            self.exposure = self._measure("edited", may_be_quick=True)

        for _ in range(_MAX_AIMED_ROUNDS):
            partners = self._partners()
            drafts = {p: self._drafts[p] for p in partners if self._drafts[p].lost < limits[p]}
            if not (drafts and self._can_gain(self.exposure)):
                break
            goals = {p: one.lost + math.ceil(step * one.words) for p, one in drafts.items()}
            self._workshop.edit(goals, limits, partners)
            if all(one.lost == self.losses[-1][p] for p, one in drafts.items()):
                break
            self.exposure = self._measure("edited", may_be_quick=True)
        if self.exposure.is_quick:
            self.exposure = self._find_links(self.released, quick=False)
            self.steps[-1] = replace(self.steps[-1], within=self.exposure.share_within)

    def withhold(self) -> None:
        """Where guessing alone passes the target, no withholding is any use."""
        goal = self._options.max_linked
        size = len(self._corpus.documents)
        allowed = int(self._options.max_withheld * size) - (size - len(self._drafts))
        best = (self.exposure, set(self._withheld), len(self.steps))
        for _ in range(_MAX_WITHHOLDINGS):
            failing = [links for links in self.exposure.both if links.share > goal]
            room = allowed - len(self._withheld)
            if not failing or room <= 0 or any(links.chance > goal for links in failing):
                break
            self._withheld.update(riskiest(failing[0], _WITHHOLDING_AIM * goal, room, size))
            if self._withheld.issuperset(self._drafts):
                break
            self.exposure = self._measure("withheld")
            # Leaving nothing to measure is not the same as meeting the target.
            if len(self.exposure.both) < len(best[0].both):
                break
            if self.exposure.highest < best[0].highest:
                best = (self.exposure, set(self._withheld), len(self.steps))
        self.exposure, self._withheld, steps = best
        del self.steps[steps:]
        del self.losses[steps:]

    def _can_gain(self, exposure: Exposure) -> bool:
        goal = self._options.max_linked
        return any(links.share > max(goal, links.chance) for links in exposure.both)

    def _partners(self) -> dict[int, set[int]]:
        """Both ends of every link, each with its other ends in the release."""
        partners: dict[int, set[int]] = defaultdict(set)
        for links in self.exposure.both:
            for link in links.links:
                if link.linked:
                    partners[link.target].update(link.partners)
                    for partner in link.partners:
                        partners[partner].add(link.target)
        return partners

    def _near_a_link(self) -> set[int]:
        near = set()
        # In a small corpus every text has one by its author among its hundred nearest.
        depth = min(DEPTH, max(LINKED_WITHIN, len(self._drafts) // 10))
        for links in self.exposure.both:
            for link in links.links:
                if link.rank <= depth:
                    near.update([link.target, *link.partners])
        return near

    def _find_links(self, released: Mapping[int, str], *, quick: bool) -> Exposure:
        authors = self._corpus.authors
        public = self._holder.links(released, authors, quick=quick) if self._holder else []
        within = links_within(released, authors, quick=quick)
        return Exposure(within, Links(public) if public else None, quick)

    def _measure(self, stage: str, *, may_be_quick: bool = False) -> Exposure:
        """A quick look serves only where it shows that editing must go on."""
        released = self.released
        exposure = self._find_links(released, quick=may_be_quick)
        if may_be_quick and not self._can_gain(exposure):
            exposure = self._find_links(released, quick=False)
        drafts = [self._drafts[position] for position in released]
        self.steps.append(
            Step(
                stage=stage,
                changed=sum(one.lost for one in drafts) / max(sum(one.words for one in drafts), 1),
                withheld=len(self._corpus.documents) - len(released),
                within=exposure.share_within,
            )
        )
        self.losses.append({position: draft.lost for position, draft in self._drafts.items()})
        self._on_step()
        return exposure
