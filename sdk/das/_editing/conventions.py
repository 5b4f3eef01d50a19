"""What evening learns from a whole corpus."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from das._editing.capitals import forms_in, usual_forms
from das._editing.languages import UNKNOWN, identify
from das._editing.verbatim import set_aside
from das._editing.words import Lexicon

# A language with a smaller share of the texts may be a mistake of the model's.
_LEAST_SHARE = 0.05


class Conventions:
    """The languages of a corpus, and the capitals that it gives each word in each of them."""

    def __init__(self, languages: Sequence[str], forms: Mapping[str, Mapping[str, str]]) -> None:
        #: The corpus's main languages, as ISO 639 codes. The commonest comes first.
        self.languages = tuple(languages)
        self._forms = forms
        self._lexicons: dict[str, Lexicon] = {}

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Conventions":
        """Learn from texts. Their order does not matter, and each has one vote for a form."""
        counts: Counter[str] = Counter()
        votes: dict[str, Counter[str]] = defaultdict(Counter)
        for text in texts:
            prose, _ = set_aside(text)
            language = identify(prose)
            counts[language] += 1
            votes[language].update(forms_in(prose))
        del counts[UNKNOWN]
        ranked = sorted(counts, key=lambda language: (-counts[language], language))
        main = [
            language for language in ranked if counts[language] >= _LEAST_SHARE * counts.total()
        ]
        return cls(main, {language: usual_forms(votes[language], language) for language in votes})

    def lexicon(self, prose: str) -> Lexicon:
        """The words of the language that this prose is in."""
        language = identify(prose, self.languages)
        if language not in self._lexicons:
            self._lexicons[language] = Lexicon(language, self._forms.get(language, {}))
        return self._lexicons[language]
