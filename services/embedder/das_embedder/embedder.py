"""Embeds texts: style features always, and a dense vector where an encoder is asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from das import Recipe
from das.errors import SetupError
from das_linking.batching import batched
from das_linking.features.counts import Embeddings
from das_linking.features.views import FEATURE_VERSION
from das_serving.extras import require_extra
from das_serving.fairness.processor import FairThreads, paced
from das_serving.models import ModelThread
from das_serving.wire.messages import Embedded

if TYPE_CHECKING:
    from das_embedder.encoder import Encoder

_PIECE_CHARACTERS = 50_000
_PIECE_TEXTS = 64


@dataclass(frozen=True)
class EmbedderSettings:
    """Holds the operator's settings for an embedder."""

    #: A sentence-transformers model, by name or folder.
    encoder: str = ""
    #: Whether to load whichever encoder a corpus records. Only for a private socket, where the
    #: caller is the operator: on a network, a request must never choose a model to load.
    any_encoder: bool = False


class Embedder:
    """Embeds batches of texts off the event loop, and loads each encoder once."""

    def __init__(self, settings: EmbedderSettings) -> None:
        if settings.encoder:
            require_extra("models", "An encoder")
        self.settings = settings
        self._encoders: dict[str, Encoder] = {}
        self._thread = ModelThread()
        self.threads = FairThreads()

    async def prepare(self) -> None:
        if (name := self.settings.encoder) and name not in self._encoders:
            await self._thread.run(lambda: self._encoder(name))

    async def embed(self, texts: Sequence[str], encoder: str) -> Embedded:
        if encoder:
            return await self._thread.run(lambda: self._embed_densely(texts, encoder))
        embeddings = await self.threads.run(lambda: _count_in_pieces(texts))
        return Embedded(embeddings, Recipe(FEATURE_VERSION))

    def _embed_densely(self, texts: Sequence[str], name: str) -> Embedded:
        encoder = self._encoder(name)
        embeddings = Embeddings.of(texts, encoder.encode(texts))
        return Embedded(embeddings, Recipe(FEATURE_VERSION, name, encoder.fingerprint))

    def _encoder(self, name: str) -> "Encoder":
        if name != self.settings.encoder and not self.settings.any_encoder:
            raise SetupError(
                f"The corpus was indexed with the encoder {name}, and this embedder has "
                f"{self.settings.encoder or 'none'}. Start it with that --encoder, or index the "
                "corpus again with --replace."
            )
        if name not in self._encoders:
            require_extra("models", "A corpus with an encoder")
            from das_embedder.encoder import Encoder  # It imports torch.

            self._encoders[name] = Encoder(name)
        return self._encoders[name]


def _count_in_pieces(texts: Sequence[str]) -> Embeddings:
    pieces = list(batched(texts, len, _PIECE_CHARACTERS, _PIECE_TEXTS)) or [[]]
    return Embeddings.concatenate([Embeddings.of(piece) for piece in paced(pieces)])
