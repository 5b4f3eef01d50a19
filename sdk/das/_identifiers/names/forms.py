"""The ways in which an author's label may be written in a text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from das._identifiers.gazetteer import folded, short_forms
from das._identifiers.lexicon import Lexicon, Sort
from das._identifiers.lexicon import lexicon as lexicon_of
from das._identifiers.vocabulary import PARTICLES, ROLES, TITLES, WORD

#: A user name: letters and digits, perhaps joined by marks.
TOKEN = re.compile(rf"(?:{WORD.pattern}|[0-9]+)++(?:[_.-](?:{WORD.pattern}|[0-9]+)++){{0,4}}")
#: A run of letters from the scripts without capitals.
CASELESS = re.compile("[\u05d0-\u1cff\u3041-\ud7a3]{2,}")
#: Shorter labels, such as "R2" and "S1", are also the names of figures and statistics.
MIN_HANDLE = 4
_PIECE = re.compile(r"[0-9]+|[^\W\d_]+")
# A Chinese or Korean name of three characters, of which the last two are the given name.
_SURNAME_AND_GIVEN = re.compile("[\u4e00-\u9fff\uac00-\ud7a3]{3}")
_UMLAUTS_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_CAMEL_HUMP = re.compile(r"(?<=[a-z]{3})(?=[A-Z][a-z])")


@dataclass(repr=False)
class Forms:
    """The ways in which some authors' labels may be written, folded."""

    #: Words that can only be a name: "brack".
    words: set[str] = field(default_factory=set)
    #: Words of a name that are ordinary too: "stone".
    plain_words: set[str] = field(default_factory=set)
    #: Two words of one name, in either order, by the first.
    pairs: dict[str, set[str]] = field(default_factory=dict)
    #: User names: "obrack", "night_owl77".
    handles: set[str] = field(default_factory=set)
    #: The longest piece of each user name. A text without it cannot hold the whole.
    handle_pieces: set[str] = field(default_factory=set)
    #: User names of ordinary words, as they are written in prose: "Dark Owl".
    phrases: set[str] = field(default_factory=set)
    #: What the given names may be shortened to: "rob".
    short_forms: set[str] = field(default_factory=set)
    initials: set[str] = field(default_factory=set)
    #: The small words inside a name: "van", "der".
    particles: set[str] = field(default_factory=set)
    #: Names in scripts without capitals, which are sought inside words too.
    caseless: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, labels: Iterable[str]) -> "Forms":
        """Work out the forms of some labels. A label that is an ordinary word or a number has none."""
        forms = cls()
        for label in labels:
            name = label.strip().lstrip("@").removeprefix("u/").partition("@")[0]
            for spelling in {
                name,
                name.translate(_UMLAUTS_SPELT_OUT),
                re.sub("['\u2019]", "", name),
            }:
                forms._add(spelling, lexicon_of("en"))
        forms.handle_pieces = {max(_PIECE.findall(handle), key=len) for handle in forms.handles}
        return forms

    def _add(self, label: str, lexicon: Lexicon) -> None:
        self.caseless.update(CASELESS.findall(label), CASELESS.findall(label.replace(" ", "")))
        if _SURNAME_AND_GIVEN.fullmatch(label):
            self.caseless.add(label[1:])
        self.particles.update(PARTICLES.intersection(WORD.findall(label.lower())))
        parts = [
            part
            for part in WORD.findall(_CAMEL_HUMP.sub(" ", label))
            if len(part) > 1 and part.lower() not in TITLES | PARTICLES | ROLES
        ]
        is_word = label.isalpha() and len(parts) < 2 and lexicon[label].ordinary
        is_token = TOKEN.fullmatch(label) and not label.isdigit() and not is_word
        if is_token and len(label) >= MIN_HANDLE and not (label.istitle() and label.isalpha()):
            self.handles.add(folded(label))
        if len(parts) > 5 or re.fullmatch(r"[0-9a-fA-F-]{8,}|(?:\D{0,4}\d){3,}\D{0,4}", label):
            return  # An opaque id, whose letters spell no name.
        for part in parts:
            entry = lexicon[part]
            if entry.namelike and len(part) > 2:
                self.words.add(folded(part))
                self.plain_words.update(_beside_an_initial(part, lexicon))
            elif entry.sort is not Sort.WORD:
                self.plain_words.add(folded(part))
        if len(parts) > 1 and any(lexicon[part].sort is not Sort.WORD for part in parts):
            self._add_full_name([folded(part) for part in parts], lexicon)
        elif len(parts) > 1 and is_token:  # Made of ordinary words, as "dark_owl42" is.
            self.phrases.add(" ".join(part.capitalize() for part in parts))
            if lexicon[joined := folded("".join(parts))].frequency < 2.5:
                self.handles.add(joined)

    def _add_full_name(self, parts: list[str], lexicon: Lexicon) -> None:
        self.plain_words.update(parts)
        for part in parts:
            self.short_forms.update(short_forms(part))
        for one, other in ((parts[0], parts[-1]), (parts[-1], parts[0])):
            self.pairs.setdefault(one, set()).add(other)
            self.initials.add(one[0] + other[0])
            joined = (one + other, one[0] + other, one + other[0])
            self.handles.update(
                form for form in joined if len(form) > MIN_HANDLE and lexicon[form].frequency < 2.5
            )


def _beside_an_initial(part: str, lexicon: Lexicon) -> list[str]:
    """Give the name that is also a word in a user name such as "jbaker" or "markt"."""
    if lexicon[part].sort is not Sort.RARE:
        return []
    return [
        folded(rest)
        for rest in (part[1:], part[:-1])
        if lexicon[rest].sort is Sort.WORD_OR_NAME and lexicon[rest].familiar
    ]
