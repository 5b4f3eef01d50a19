"""Finds people's names with a Hugging Face token classifier."""

from collections.abc import Sequence

import torch
import transformers

from das_linking import Span
from das_serving.models import loading

DEFAULT_MODEL = "dslim/distilbert-NER"
_BATCH = 32
# A leak is worse than a lost word, so a person need not be the likeliest label.
_MIN_PROBABILITY = 0.35


class NameTagger:
    """Wraps a named-entity model with a label for persons, such as `B-PER`."""

    def __init__(self, model_name: str = DEFAULT_MODEL) -> None:
        self.name = model_name
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        with loading(model_name):
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(
                model_name, trust_remote_code=False
            )
            self._model = transformers.AutoModelForTokenClassification.from_pretrained(
                model_name, trust_remote_code=False
            ).eval()
            self._person_labels = [
                int(index)
                for index, label in self._model.config.id2label.items()
                if label.upper().endswith(("PER", "PERSON"))
            ]
            if not self._person_labels:
                raise ValueError("It has no label for persons, such as B-PER.")

    def find_names(self, passages: Sequence[str]) -> list[list[Span]]:
        """Give the words of each short passage that belong to a person's name."""
        # Passages of like length share a batch, so that little of it is padding.
        distinct = sorted(set(passages), key=lambda passage: (len(passage), passage))
        names: dict[str, list[Span]] = {}
        for start in range(0, len(distinct), _BATCH):
            batch = distinct[start : start + _BATCH]
            names.update(zip(batch, self._tag(batch), strict=True))
        return [names[passage] for passage in passages]

    def _tag(self, passages: list[str]) -> list[list[Span]]:
        tokens = self._tokenizer(passages, padding=True, truncation=True, return_tensors="pt")
        with torch.inference_mode():
            labels = self._model(**tokens).logits.softmax(dim=-1)
        persons = labels[:, :, self._person_labels].sum(dim=-1).tolist()
        return [_names(tokens, row, persons[row]) for row in range(len(passages))]


def _names(tokens: transformers.BatchEncoding, row: int, person: list[float]) -> list[Span]:
    """Judge each word by its first piece, which is the one that such models are trained on."""
    first_pieces: dict[int, int] = {}
    for piece, word in enumerate(tokens.word_ids(row)):
        if word is not None:
            first_pieces.setdefault(word, piece)
    return [
        Span(*tokens.word_to_chars(row, word))
        for word, piece in first_pieces.items()
        if person[piece] >= _MIN_PROBABILITY
    ]
