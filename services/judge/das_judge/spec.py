"""What an operator says about a judge."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from das._types import NO_JUDGE
from das.errors import InvalidInput

DEFAULT_MODELS = {"likelihood": "HuggingFaceTB/SmolLM2-135M"}


@dataclass(frozen=True, kw_only=True)
class JudgeSpec:
    name: str
    kind: str
    #: A Hugging Face name or a folder.
    model: str = ""
    #: How much of each text the likelihood judge reads.
    target_tokens: int = 384
    candidate_tokens: int = 64

    def __post_init__(self) -> None:
        if self.kind not in DEFAULT_MODELS:
            raise InvalidInput(f"There is no judge {self.kind!r}. Choose likelihood or none.")
        if self.name in ("", NO_JUDGE):
            raise InvalidInput(f"A judge cannot be named {self.name!r}.")

    @property
    def model_name(self) -> str:
        return self.model or DEFAULT_MODELS[self.kind]


def fingerprint(spec: JudgeSpec, *more: object) -> str:
    """A hash of what a judge's answers depend on. A folder's files may change under its name."""
    folder = Path(spec.model_name)
    files = sorted(folder.iterdir()) if folder.is_dir() else []
    stamps = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    parts = [spec.kind, spec.model_name, stamps, *more]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]
