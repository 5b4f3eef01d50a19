"""A causal language model through transformers, on the best hardware at hand."""

import copy
import gc
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import torch
import transformers
from transformers.cache_utils import LinearAttentionCacheLayerMixin

from das.errors import SetupError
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
# A GPU without native bfloat16 has no flash attention either. One pass over a long prompt would
# take memory by the square of its length there, so it is read this many tokens at a time.
_PIECE_TOKENS = 512

_Model = TypeVar("_Model", bound="CausalModel")
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Prefix:
    """The start of a document, and the model's state after it where the model can go on from one."""

    tokens: Sequence[int]
    cache: Any = None
    #: The number type of the cache, which is of no use to the model in any other.
    dtype: torch.dtype | None = None


class _NotFinite(SetupError):
    """The model's numbers have left the range of their type."""


def choose_hardware() -> tuple[str, torch.dtype]:
    """Choose the device and the number type. bfloat16 only where it is native: emulated, it is slow."""
    if torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return "cuda", torch.bfloat16 if native else torch.float16
    if torch.backends.mps.is_available():
        return "mps", torch.float32
    return "cpu", torch.bfloat16 if _cpu_has_bfloat16() else torch.float32


def _cpu_has_bfloat16() -> bool:
    # An older torch has no public way to ask, and float32 works everywhere.
    if not hasattr(torch.cpu, "get_capabilities"):
        return False
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def inference(
    method: Callable[Concatenate[_Model, _Arguments], _Result],
) -> Callable[Concatenate[_Model, _Arguments], _Result]:
    """Run a model's method without gradients. If float16 overflows, run it again in bfloat16.

    bfloat16 has the range of float32, and needs no more memory than the model had.
    """

    @wraps(method)
    def run(self: _Model, /, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        try:
            if self.dtype == torch.float16:
                with suppress(_NotFinite), torch.inference_mode():
                    return method(self, *args, **kwargs)
                log.warning("float16 overflowed, so the model goes on in the slower bfloat16")
                self._load(torch.bfloat16)
            with torch.inference_mode():
                return method(self, *args, **kwargs)
        except torch.OutOfMemoryError:
            raise SetupError(
                "The GPU ran out of memory. Lower --judge-context, or choose a smaller --judge-model."
            ) from None

    return run


def _check_finite(module: torch.nn.Module, inputs: object, output: Any) -> None:
    numbers = output if isinstance(output, torch.Tensor) else output[0]
    if not numbers.isfinite().all():
        raise _NotFinite(
            "The judge's model gives numbers that are not finite, so its weights may be damaged. "
            "Download it again, or choose another --judge-model."
        )


class CausalModel:
    """A language model and its tokenizer, which give the log-probabilities of a text's tokens."""

    def __init__(self, name: str) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self._name = name
        self.device, dtype = choose_hardware()
        self._is_old_gpu = dtype == torch.float16
        with loading(name):
            self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(
                name, trust_remote_code=False
            )
        self._load(dtype)

    def _load(self, dtype: torch.dtype) -> None:
        with loading(self._name):
            self.model: Any = transformers.AutoModelForCausalLM.from_pretrained(
                self._name, dtype=dtype, trust_remote_code=False, use_safetensors=True
            )
            self.dtype = dtype
            # The GPU may have no room for this model beside the one that it replaces.
            gc.collect()
            self.model.to(self.device).eval()
        # An overflow in any layer reaches one of these as infinity or NaN.
        for part in (self.model.base_model, self.model.get_output_embeddings()):
            part.register_forward_hook(_check_finite)
        log.info("model loaded", model=self._name, device=self.device, dtype=str(dtype))

    @property
    def context_tokens(self) -> int:
        return int(getattr(self.model.config.get_text_config(), "max_position_embeddings", 4096))

    def tokens(self, text: str) -> list[int]:
        """Plain text: what looks like a control token in it is not one."""
        return list(
            self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True)
        )

    @inference
    def read(self, tokens: Sequence[int]) -> Prefix:
        """Read the start of a document once, so that many continuations can share the work."""
        start = [] if self.tokenizer.bos_token_id is None else [self.tokenizer.bos_token_id]
        return self._prefix([*start, *tokens])

    @inference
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

    @property
    def _piece_tokens(self) -> int | None:
        """How many tokens one pass may read, where that is limited."""
        return _PIECE_TOKENS if self._is_old_gpu and self._can_continue else None

    def _new_cache(self) -> Any:
        return transformers.DynamicCache(config=self.model.config)

    def _last_state(self, tokens: Sequence[int], cache: Any) -> Any:
        """Read the tokens, into the cache if there is one, and give the last one's state."""
        for piece in self._tensor([tokens]).split(self._piece_tokens or len(tokens), dim=1):
            states = self.model.base_model(piece, cache=cache, use_cache=cache is not None)[0]
        return states[0, -1]

    def _prefix(self, tokens: Sequence[int]) -> Prefix:
        if not self._can_continue:
            return Prefix(tokens)
        cache = self._new_cache()
        self._last_state(tokens, cache)
        return Prefix(tokens, cache, self.dtype)

    def _states_after(self, prefix: Prefix, tokens: torch.Tensor) -> Any:
        if prefix.dtype != self.dtype:
            unread = self._tensor([prefix.tokens] * len(tokens))
            states = self.model.base_model(torch.cat([unread, tokens], 1), use_cache=False)[0]
            return states[:, len(prefix.tokens) :]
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
