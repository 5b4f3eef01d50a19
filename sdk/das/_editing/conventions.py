"""What evening learns from a whole corpus."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from das._editing.capitals import forms_in, usual_forms
from das._editing.characters import clean
from das._editing.languages import UNKNOWN, identify
from das._editing.names import Pair, names_among, pairs_in
from das._editing.verbatim import set_aside
from das._editing.words import Lexicon
from das.processes import in_batches, map_in_processes

# A language with a smaller share of the texts may be a mistake of the model's.
_LEAST_SHARE = 0.05
# In a corpus of fewer texts, a name cannot be expected to come twice.
_FEW_TEXTS = 50


class Conventions:
    """The languages of a corpus, and the capitals that it gives each word in each of them."""

    def __init__(self, languages: Sequence[str], lexicons: Iterable[Lexicon]) -> None:
        #: The corpus's main languages, as ISO 639 codes. The commonest comes first.
        self.languages = tuple(languages)
        self._lexicons = {lexicon.language: lexicon for lexicon in lexicons}

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Conventions":
        """Learn from texts. Their order does not matter, and each has one vote for a form."""
        counts: Counter[str] = Counter()
        votes: dict[str, Counter[str]] = defaultdict(Counter)
        pairs: dict[str, Counter[Pair]] = defaultdict(Counter)
        for batch in map_in_processes(_read, in_batches(texts)):
            for language, forms, own_pairs in batch:
                counts[language] += 1
                votes[language].update(forms)
                pairs[language].update(own_pairs)
        del counts[UNKNOWN]
        ranked = sorted(counts, key=lambda language: (-counts[language], language))
        main = [
            language for language in ranked if counts[language] >= _LEAST_SHARE * counts.total()
        ]
        lexicons = []
        for language in votes:
            usual = usual_forms(votes[language], language)
            least = 1 if len(texts) < _FEW_TEXTS else 2
            repeated = [pair for pair, count in pairs[language].items() if count >= least]
            lexicons.append(Lexicon(language, usual, names_among(repeated, usual, language)))
        return cls(main, lexicons)

    def lexicon(self, prose: str) -> Lexicon:
        """The words of the language that this prose is in."""
        language = identify(prose, self.languages)
        if language not in self._lexicons:
            self._lexicons[language] = Lexicon(language, {}, ())
        return self._lexicons[language]


def _read(texts: Sequence[str]) -> list[tuple[str, Iterable[str], Iterable[Pair]]]:
    """Find each text's language, the forms that it gives its words, and its capitalised pairs."""
    all_prose = [clean(set_aside(text)[0]) for text in texts]
    return [(identify(prose), forms_in(prose), pairs_in(prose)) for prose in all_prose]
