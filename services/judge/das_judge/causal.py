"""A causal language model through transformers, on the best hardware at hand."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
import transformers
from transformers.cache_utils import LinearAttentionCacheLayerMixin

from das_serving.models import loading
from das_serving.server.logs import log

# Logits are made this many positions at a time: a large vocabulary would take gigabytes at once.
_LOGIT_ROWS = 128
# Models with recurrent layers that go on from a cache by several tokens at once, each tested.
# Others, such as Mamba and Jamba, forget their state then, and give wrong scores without a word.
_CONTINUING_TYPES = (
    "falcon_h1",
    "granitemoehybrid",
    "lfm2",
    "mamba2",
    "qwen3_5_text",
    "qwen3_next",
)


@dataclass(frozen=True)
class Prefix:
    """The start of a document: the model's state after it, or else its tokens, to read again."""

    cache: Any = None
    unread: Sequence[int] = ()


def choose_hardware() -> tuple[str, torch.dtype]:
    """A GPU where there is one. Emulated bfloat16 is slower than float32, so it must be native."""
    if torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return "cuda", torch.bfloat16 if native else torch.float32
    if torch.backends.mps.is_available():
        return "mps", torch.float32
    return "cpu", torch.bfloat16 if _cpu_has_bfloat16() else torch.float32


def _cpu_has_bfloat16() -> bool:
    # An older torch has no public way to ask, and float32 works everywhere.
    if not hasattr(torch.cpu, "get_capabilities"):
        return False
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


class CausalModel:
    """A language model and its tokenizer, which give the log-probabilities of a text's tokens."""

    def __init__(self, name: str) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.device, dtype = choose_hardware()
        with loading(name):
            self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(
                name, trust_remote_code=False
            )
            model: Any = transformers.AutoModelForCausalLM.from_pretrained(
                name, dtype=dtype, trust_remote_code=False, use_safetensors=True
            )
            self.model = model.to(self.device).eval()
        log.info("model loaded", model=name, device=self.device, dtype=str(dtype))

    @property
    def context_tokens(self) -> int:
        return int(getattr(self.model.config.get_text_config(), "max_position_embeddings", 4096))

    def tokens(self, text: str) -> list[int]:
        """Plain text: what looks like a control token in it is not one."""
        return list(
            self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True)
        )

    @torch.inference_mode()
    def read(self, tokens: Sequence[int]) -> Prefix:
        """Read the start of a document once, so that many continuations can share the work."""
        start = [] if self.tokenizer.bos_token_id is None else [self.tokenizer.bos_token_id]
        if not self._can_continue:
            return Prefix(unread=[*start, *tokens])
        cache = transformers.DynamicCache(config=self.model.config)
        self.model.base_model(self._tensor([[*start, *tokens]]), cache=cache, use_cache=True)
        return Prefix(cache)

    @torch.inference_mode()
    def log_probabilities(self, prefix: Prefix, rows: Sequence[Sequence[int]]) -> list[list[float]]:
        """For each row, after the prefix, the log-probability of every token but its first."""
        # Padding on the right needs no mask: no real token can see it.
        width = max(map(len, rows))
        tokens = self._tensor([[*row, *[0] * (width - len(row))] for row in rows])
        states = self._states_after(prefix, tokens[:, :-1])
        lengths = [len(row) - 1 for row in rows]
        real = torch.arange(width - 1, device=self.device) < self._tensor(lengths)[:, None]
        parts = zip(
            states[real].split(_LOGIT_ROWS), tokens[:, 1:][real].split(_LOGIT_ROWS), strict=True
        )
        losses = [
            torch.nn.functional.cross_entropy(self._logits(part), wanted, reduction="none")
            for part, wanted in parts
        ]
        return [row.tolist() for row in (-torch.cat(losses)).split(lengths)]

    @cached_property
    def _can_continue(self) -> bool:
        """Whether rows can share a cached prefix. They always can where every layer is attention."""
        if self.model.config.get_text_config().model_type in _CONTINUING_TYPES:
            return True
        output = self.model.base_model(self._tensor([[0, 0]]), use_cache=True)
        cache = getattr(output, "cache", None)
        if type(cache) is not transformers.DynamicCache:
            return False
        is_recurrent = any(isinstance(one, LinearAttentionCacheLayerMixin) for one in cache.layers)
        return not is_recurrent and bool(cache.get_seq_length() == 2)

    def _states_after(self, prefix: Prefix, tokens: torch.Tensor) -> Any:
        if prefix.cache is None:
            unread = self._tensor([prefix.unread] * len(tokens))
            states = self.model.base_model(torch.cat([unread, tokens], 1), use_cache=False)[0]
            return states[:, len(prefix.unread) :]
        cache = copy.deepcopy(prefix.cache)
        # Recurrent layers cannot repeat their state, but every layer can pick one row many times.
        cache.reorder_cache(self._tensor([0] * len(tokens)))
        return self.model.base_model(tokens, cache=cache, use_cache=True)[0]

    def _logits(self, states: torch.Tensor) -> torch.Tensor:
        logits: torch.Tensor = self.model.get_output_embeddings()(states).float()
        # Gemma, Cohere and Granite adjust their logits after the last layer.
        config = self.model.config.get_text_config()
        scale = (getattr(config, "logit_scale", None) or 1) / (
            getattr(config, "logits_scaling", None) or 1
        )
        if scale != 1:
            logits *= scale
        cap = getattr(config, "final_logit_softcapping", None)
        return torch.tanh(logits / cap) * cap if cap else logits

    def _tensor(self, values: Sequence[Any]) -> torch.Tensor:
        return torch.tensor(values, device=self.device)
