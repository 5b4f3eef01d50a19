"""A draft while it is being revised, with a guide to what in it points to the writer."""

from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, pairwise

import numpy as np

from das._check.equivalents import Equivalent
from das._check.outcome import Change, Giveaway, Passage
from das._check.substitutions import commoner_forms, places, substitute
from das._editing.conventions import Conventions
from das._editing.evening import pieces_and_language, to_pieces
from das._editing.pieces import Kind, count_words, render
from das._editing.sentences import split_sentences
from das_linking import Span
from das_linking.explaining.word_scores import Guide
from das_linking.features.counts import Spans

_WORDS_SHOWN = 4
# A rewrite changes about this share of its sentence's words.
_USUAL_REWRITE = 0.5


class Revision:
    """Changes a draft that is evened out, by no more than `max_change` of its words.

    Its guide knows `mine` and `others`, which are evened out too, and no other text.
    """

    def __init__(
        self,
        draft: str,
        mine: Sequence[str],
        others: Sequence[str],
        conventions: Conventions,
        max_change: float,
    ) -> None:
        pieces, self._language = pieces_and_language(draft, conventions)
        self.text = render(pieces).text
        self.words = count_words(pieces)
        self.lost = 0
        self.changes: list[Change] = []
        #: The substitutions that were made, which an adapting adversary makes in every text.
        self.equivalents: list[Equivalent] = []
        self._most_lost = int(max_change * self.words + 1e-9)
        self._conventions = conventions
        self._others = others
        self._tried: set[str] = set()
        authors = [[0]] * (1 + len(mine)) + [[]] * len(others)
        self._guide = Guide([self.text, *mine, *others], authors)

    def use_commoner_forms(self) -> None:
        """Replace each revealing form that has a commoner equivalent, in all of its places or in none."""
        if self._language != "en":
            return
        found = commoner_forms(self.text, self._others)
        strengths = {one: float(np.mean(self._scores(places(one, self.text)))) for one in found}
        for one in sorted(found, key=lambda one: -strengths[one]):
            times = len(places(one, self.text))
            cost = times * len(one.old.split())
            revised = substitute(self.text, [one])
            if strengths[one] > 0 and revised and 0 < cost <= self._most_lost - self.lost:
                self.text = revised
                self.lost += cost
                self.equivalents.append(one)
                self.changes.append(Change(one.old, one.new, times))

    def rewrite_some(
        self,
        rewrite: Callable[[Sequence[str]], Sequence[str]],
        passages: Sequence[Passage],
        most_words: int,
    ) -> bool:
        """Have the most revealing untried sentences rewritten, and say whether there were any."""
        room = min(most_words, (self._most_lost - self.lost) / _USUAL_REWRITE)
        chosen: list[Span] = []
        for span in self._revealing_sentences(passages):
            sentence = self.text[span.start : span.end]
            words = count_words(to_pieces(sentence, self._conventions))
            fits = _USUAL_REWRITE * words <= self._most_lost - self.lost
            if room > 0 and fits and sentence not in self._tried:
                chosen.append(span)
                room -= words
        sentences = [self.text[span.start : span.end] for span in chosen]
        accepted = []
        for span, old, answer in zip(chosen, sentences, rewrite(sentences), strict=True):
            new = substitute(answer, self.equivalents)
            self._tried |= {old, new}
            if new and (lost := self.lost + self._words_changed(old, new)) <= self._most_lost:
                self.lost = lost
                self.changes.append(Change(old, new))
                accepted.append((span, new))
        for span, new in sorted(accepted, key=lambda pair: -pair[0].start):
            self.text = self.text[: span.start] + new + self.text[span.end :]
        return bool(chosen)

    def giveaways(self, passages: Sequence[Passage], most: int) -> list[Giveaway]:
        """List the sentences that still point to the writer most, each with its most revealing words."""
        pieces = to_pieces(self.text, self._conventions)
        rendered = render(pieces)
        bounds = zip(pieces, rendered.starts, rendered.ends, strict=True)
        words = [Span(start, end) for piece, start, end in bounds if piece.kind is Kind.WORD]
        scored = sorted(zip(self._scores(words), words, strict=True), key=lambda pair: -pair[0])
        found = []
        for sentence in self._revealing_sentences(passages)[:most]:
            own = (
                self.text[word.start : word.end]
                for score, word in scored
                if score > 0 and sentence.start <= word.start < sentence.end
            )
            text = self.text[sentence.start : sentence.end]
            found.append(Giveaway(text, list(dict.fromkeys(own))[:_WORDS_SHOWN]))
        return found

    def even_out(self) -> None:
        """Even the text out anew. An edit can leave it uneven, and the sentences are found in that form."""
        self.text = render(to_pieces(self.text, self._conventions)).text

    def _revealing_sentences(self, passages: Sequence[Passage]) -> list[Span]:
        """Order the sentences that point to the writer. Those with a shared passage come first."""
        sentences = sentences_of(self.text, self._conventions)
        shared = [passage.span for passage in passages]
        keys = {
            span: (any(span.start < one.end and one.start < span.end for one in shared), score)
            for span, score in zip(sentences, self._scores(sentences), strict=True)
        }
        revealing = [span for span, key in keys.items() if key > (False, 0)]
        return sorted(revealing, key=keys.__getitem__, reverse=True)

    def _scores(self, spans: Sequence[Span]) -> list[float]:
        starts = np.array([span.start for span in spans], int)
        ends = np.array([span.end for span in spans], int)
        return list(self._guide.score({0: self.text}, {0: Spans(starts, ends)}, {})[0].tolist())

    def _words_changed(self, old: str, new: str) -> int:
        before, after = (
            [piece.text.casefold() for piece in to_pieces(text, self._conventions) if piece.words]
            for text in (old, new)
        )
        blocks = SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
        return max(len(before), len(after)) - sum(block.size for block in blocks)


def sentences_of(evened: str, conventions: Conventions) -> list[Span]:
    """Find the sentences that have a word, in a text that is evened out."""
    pieces = to_pieces(evened, conventions)
    rendered = render(pieces)
    spans = []
    for first, end in pairwise(accumulate(map(len, split_sentences(pieces)), initial=0)):
        own = [p for p in range(first, end) if pieces[p].kind is not Kind.BREAK]
        if count_words(pieces[first:end]):
            spans.append(Span(rendered.starts[own[0]], rendered.ends[own[-1]]))
    return spans
