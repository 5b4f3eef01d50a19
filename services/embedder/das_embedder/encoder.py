"""Makes dense vectors with a sentence-transformers model."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
import transformers
import xxhash
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer

from das_serving.models import loading

# Room for the special tokens, and for a word that is cut differently at a chunk's edge.
_SPARE_TOKENS = 8
# Static embedding models have no limit of their own.
_MAX_CHUNK_TOKENS = 8192


class Encoder:
    """Wraps a sentence-transformers model, known by its name and by a hash of its weights."""

    def __init__(self, model: str) -> None:
        self.name = model
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        with loading(model):
            self._model = SentenceTransformer(model, trust_remote_code=False)
        limit = min(self._model.max_seq_length or _MAX_CHUNK_TOKENS, _MAX_CHUNK_TOKENS)
        self._chunk_tokens = int(limit) - _SPARE_TOKENS
        weights = xxhash.xxh3_128()
        for parameter in self._model.parameters():
            weights.update(parameter.detach().to("cpu", torch.float32).contiguous().numpy().data)
        self.fingerprint = weights.hexdigest()

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return a unit vector for each text: the mean of its chunks' vectors, so all of it counts."""
        if not texts:
            return np.zeros((0, 0), np.float32)
        chunked = [self._chunks(text) for text in texts]
        chunks = [chunk for text_chunks in chunked for chunk in text_chunks]
        vectors = np.asarray(
            self._model.encode(chunks, normalize_embeddings=True, show_progress_bar=False)
        )
        bounds = np.cumsum([0, *map(len, chunked)])
        pooled = [vectors[start:end].sum(axis=0) for start, end in pairwise(bounds)]
        return np.array([vector / (np.linalg.norm(vector) or 1) for vector in pooled], np.float32)

    def _chunks(self, text: str) -> list[str]:
        """Cut a text into the fewest pieces that fit the model, all of about one length."""
        starts = self._token_starts(text)
        count = -(-len(starts) // self._chunk_tokens)
        cuts = [starts[len(starts) * index // count] for index in range(1, count)]
        return [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]

    def _token_starts(self, text: str) -> list[int]:
        tokenizer = self._model.tokenizer
        if not isinstance(tokenizer, transformers.PreTrainedTokenizerBase):
            return []  # A static model reads a text of any length whole.
        tokens = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)
        return [start for start, _ in tokens["offset_mapping"]]
