"""Checks a draft with no background. It can find a link, and can never rule one out."""

from collections.abc import Iterable
from dataclasses import dataclass

from das._check.outcome import CANNOT_TELL, LINKED, Check, Passage, Placing
from das._check.rare_words import WordList
from das._check.typing_habits import shared_typing
from das._check.verdict import Decision, by_identifiers, by_passages, worst
from das._check.writer import Writer
from das._editing.languages import identify
from das._identifiers import NameModel, find_identifiers
from das._types import Document
from das_linking import Habit
from das_linking.explaining.passages import words_of

#: The points that link a draft. `python -m benchmarks.check_alone` measures its false alarms.
LINKING_POINTS = 9.0
_HABITS = 20
# A shorter passage of everyday words may be a saying.
_SAYING_WORDS = 12


@dataclass(frozen=True, repr=False)
class Evidence:
    """What a draft shares with the writer's earlier texts."""

    passages: list[Passage]
    habits: list[Habit]
    points: float
    #: Whether a list says which words are rare in the draft's language.
    has_word_list: bool


def check_alone(
    draft: str,
    mine: Iterable[Document | str],
    *,
    ignore_versions: bool = False,
    name_model: NameModel | None = None,
) -> Check:
    writer = Writer.of(draft, mine, ignore_versions=ignore_versions)
    found = gather_evidence(writer)
    (identifiers,) = find_identifiers([draft], name_model=name_model)
    verdict, reason = worst(
        by_passages(found.passages), _by_points(found.points), by_identifiers(identifiers)
    )
    warnings = writer.warnings()
    if not found.has_word_list:
        warnings.append(
            "DAS has no word frequencies for the draft's language, or could not tell which it is, so "
            "it did not look for rare words."
        )
    return Check(
        verdict=verdict,
        reason=reason,
        passages=found.passages,
        identifiers=identifiers,
        mine=[Placing(document.id, None) for document in writer.mine],
        habits=sorted(found.habits, key=lambda habit: -habit.weight)[:_HABITS],
        points=found.points,
        linking_points=LINKING_POINTS,
        warnings=warnings,
    )


def gather_evidence(writer: Writer) -> Evidence:
    draft = writer.draft
    language = identify(draft) or identify(f"{draft[:200]} {writer.texts[0]}")
    word_list = WordList(language)
    words = word_list.shared(draft, writer.texts)
    typing = shared_typing(draft, writer.texts, language)

    versions = {writer.mine[number].id for number in writer.versions}
    passages = []
    sayings = {}
    for one in writer.passages(background=()):
        is_saying = len(words_of(one.text)) < _SAYING_WORDS and word_list.is_everyday(one.text)
        if is_saying and one.id not in versions:
            sayings[one.span] = Habit("phrase", one.text, one.text, 1.0, [one.span])
        else:
            passages.append(one)
    return Evidence(
        passages,
        [*words.habits, *typing.habits, *sayings.values()],
        words.points + typing.points + len(sayings),
        bool(word_list),
    )


def _by_points(points: float) -> Decision:
    if points >= LINKING_POINTS:
        return LINKED, (
            "It shares rare words or habits with your texts, as a stranger's draft seldom does."
        )
    return CANNOT_TELL, (
        "Without other people's texts to compare with, DAS misses most links, so this is no pass."
    )
