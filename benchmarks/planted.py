"""Made-up details, and sentences to plant them in.

The real names come from Mimesis, whose lists the finder does not use. The others are invented.
"""

import random
import string
from collections.abc import Iterator
from dataclasses import dataclass

from mimesis import Locale, Person

_LOCALES = "en en-gb de fr es it pt-br pl tr sv nl fi hu cs ru el".split()  # noqa: SIM905
_SYLLABLES = "zim mor pex quo nal vel dru kal fen tor wis bar ro lin ta bek".split()  # noqa: SIM905

_NAME_SENTENCES = (
    "{given} {family} ran the second session.",
    "I raised this with {given} {family} last week.",
    "Ask {given} if you doubt it.",
    "{given} never answered.",
    "According to {family}, nothing was wrong.",
    "Dr. {family} disagreed.",
    "We used {family}'s notes instead.",
    "The talk by {initial}. {family} was better.",
    "My colleague {given} {family} saw it too.",
    "It was {given} who noticed.",
    "I sat between {given} and the window.",
    "{family} marked it unfairly.",
    "(cc {family}, {given})",
)
_SENTENCES = {
    "email": ("Write to {}.", "({})", "有问题请联系{}谢谢。", '<a href="mailto:{}">me</a>'),
    "phone": ("Call me on {}.", "It is {} after six.", "Tel: {}", "打{}找我。"),
    "url": ("See {} for more.", "It is all here ({}).", "资料在{}里。"),
    "handle": ("{} said the same.", "Credit goes to {}."),
    "bank": ("Pay it to {}.", "IBAN: {}"),
    "card": ("They charged {} twice.", "My card is {}."),
    "number": ("My staff number is {}.", "Order {} never came.", "I quoted {} on the form."),
    "ip": ("It came from {}.", "host={}"),
    "orcid": ("My ORCID is {}.", "See https://orcid.org/{} too."),
    "citation": (
        "This repeats our earlier paper, {}.",
        "As I showed in {}, the bound is loose.",
        "Please compare with my own work ({}).",
        "We have previously reported this ({}).",
    ),
    "signature": ("\n\nBest regards,\n{}", "Cheers, {}", "\n-- \n{}", "\n\n{}"),
}
_SHAPES = {
    "phone": (
        "+44 7### ######|(2##) 555-####|06 ## ## ## ##|+49 (0)30 ########|07### ######|2##.555.####"
        "|+91 9####-#####|138########|0## / ### ## ##|+7 (9##) ###-##-##|6## ### ###|9### ####"
    ),
    "bank": "DE## #### #### #### #### ##|GB##NWBK##############|FR## #### #### #### #### #### ###",
    "card": "4### #### #### ####|5###-####-####-####|37## ###### #####|4###############",
    "number": "7######|ORD-#####|E######|11#-#######-#######|s#######|AB-####-#####",
    "ip": "203.0.113.1#|198.51.100.1##|2001:db8::#a#:##",
    "orcid": "0000-0002-####-####|0000-0001-####-###X",
}
_FORMS = {
    "email": "{g}.{f}@example.org|{g}+x@mail.example.co.uk|{f} at example dot org|{g}[at]example[.]com",
    "url": "https://example.org/~{f}/a?b=1|www.{f}.example|{g}{f}.com|{f}.github.io/cv",
    "handle": "@{g}_{f}|u/{f}77|@{f}",
    "citation": "{F} 2021|{F} et al., 2019|{F} and {G} (2020)|{F} 2018, arXiv:1803.04567",
    "signature": "{G} {F}|{g} {f}|{G}|Dr {G} {F}\nSenior Lecturer, School of Chemistry\nUniversity of {F}",
}
_DIGIT_SCRIPTS = (0x30,) * 7 + (0x660, 0x966, 0xFF10)


@dataclass(frozen=True)
class Plant:
    """A text with one detail in it, which is `text[start:end]`."""

    kind: str
    text: str
    start: int
    end: int


def plants(count: int, seed: int) -> Iterator[Plant]:
    """Give `count` details of each kind, and ten times as many names, each in a sentence."""
    chance = random.Random(seed)
    people = [Person(Locale(code), seed=seed) for code in _LOCALES]
    for index in range(10 * count):
        person = people[index % len(people)]
        real = index % 5
        given, family = (person.first_name(), person.last_name()) if real else _invented(chance)
        sentence = chance.choice(_NAME_SENTENCES)
        start = sentence.index("{")
        text = sentence.format(given=given, family=family, initial=given[0])
        yield Plant("name", text, start, len(text) - len(sentence.rpartition("}")[2]))
    for kind, sentences in _SENTENCES.items():
        for _ in range(count):
            detail, (before, after) = _detail(kind, chance), chance.choice(sentences).split("{}")
            yield Plant(kind, before + detail + after, len(before), len(before + detail))


def _invented(chance: random.Random) -> tuple[str, str]:
    given, family = ("".join(chance.sample(_SYLLABLES, length)).title() for length in (2, 3))
    return given, family


def _detail(kind: str, chance: random.Random) -> str:
    if kind in _FORMS:
        given, family = _invented(chance)
        form = chance.choice(_FORMS[kind].split("|"))
        return form.format(G=given, F=family, g=given.lower(), f=family.lower())
    shape = chance.choice(_SHAPES[kind].split("|"))
    detail = "".join(chance.choice(string.digits) if mark == "#" else mark for mark in shape)
    zero = chance.choice(_DIGIT_SCRIPTS) if kind == "phone" else ord("0")
    return detail.translate({ord("0") + digit: zero + digit for digit in range(10)})
