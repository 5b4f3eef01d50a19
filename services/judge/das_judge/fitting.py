"""Fits a group into a model's context, taking from the longest texts first."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from string import ascii_lowercase

from das.errors import InvalidInput
from das_judge.prompting import Messages, Question
from das_serving.sampling import abridge

# With less of each text, a verdict would be a guess.
_MIN_SHARE_TOKENS = 24
_LOWER_CASE = ascii_lowercase.encode()


@dataclass(frozen=True)
class Fitted:
    """A prompt that fits the context, and the number of texts that were shortened for it."""

    messages: Messages
    texts_cut: int


def fit(
    question: Question,
    budget: int,
    text_tokens: Callable[[str], int],
    prompt_tokens: Callable[[Messages], int],
    *,
    remind: bool = False,
) -> Fitted:
    """The prompt, within `budget` tokens. Texts that are cut all get the same share."""
    texts = list(question.texts)
    messages = question.messages(texts, remind=remind)
    while (excess := prompt_tokens(messages) - budget) > 0:
        sizes = [text_tokens(text) for text in texts]
        share = even_share(sizes, sum(sizes) - excess)
        if share < _MIN_SHARE_TOKENS:
            raise InvalidInput(
                f"A group of {len(texts) - 1} does not fit in the judge's context of about "
                f"{budget:,} tokens. Use smaller groups, or a larger context."
            )
        texts = [
            abridge(whole, len(text) * share // size) if size > share else text
            for whole, text, size in zip(question.texts, texts, sizes, strict=True)
        ]
        messages = question.messages(texts, remind=remind)
    return Fitted(
        messages, sum(text != whole for text, whole in zip(texts, question.texts, strict=True))
    )


def even_share(sizes: Sequence[int], budget: int) -> int:
    """The largest cap under which the sizes add up to no more than the budget."""
    for done, size in enumerate(sorted(sizes)):
        share = budget // (len(sizes) - done)
        if size > share:
            return share
        budget -= size
    return max(sizes)


def most_tokens(text: str) -> int:
    """A high guess for an unknown tokenizer: four small letters, two spaces, or any other byte."""
    data = text.encode()
    others = data.translate(None, _LOWER_CASE)
    return (len(data) - len(others)) // 4 + len(others) - others.count(b" ") // 2


def fewest_tokens(text: str) -> int:
    """A low guess: no tokenizer makes fewer tokens than there are words."""
    return len(text.split())
