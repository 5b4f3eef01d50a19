"""What an operator says about a judge."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from das import NO_JUDGE, JudgeInfo
from das.errors import InvalidInput
from das.limits import check_range
from das_judge.prompting import LAYOUT_VERSION, control_tokens
from das_judge.remote.profiles import PROFILES, Profile, recognise
from das_judge.rewriting import rewrite_messages

DEFAULT_MODELS = {
    "likelihood": "HuggingFaceTB/SmolLM2-135M",
    "chat": "Qwen/Qwen3-4B-Instruct-2507",
    "remote": "",
}
DEFAULT_TIMEOUT_SECONDS = 300.0
_FRAME_TOKENS = 110
_TURN_TOKENS = 6
# A local model reads its weights once for a whole batch. An endpoint gets one passage at a time, so
# that each answer reaches the cache as soon as it is paid for.
_REWRITE_BATCHES = {"chat": 16, "remote": 1}


@dataclass(frozen=True, kw_only=True)
class JudgeSpec:
    """A judge for the services to offer. Where a number is zero, the kind's default applies."""

    name: str
    #: "likelihood", "chat" or "remote".
    kind: str
    #: A Hugging Face name or a folder, or the name by which an endpoint knows the model.
    model: str = ""
    #: How much of each text the likelihood judge reads.
    target_tokens: int = 384
    candidate_tokens: int = 64
    #: A folder of DOMAIN.txt files that replace the built-in instructions.
    prompts: str = ""
    context_tokens: int = 0
    url: str = ""
    profile: str = ""
    #: The variable that holds the endpoint's key. The key itself is never in a setting.
    api_key_env: str = "DAS_JUDGE_API_KEY"
    concurrency: int = 0
    #: For one verdict, with all its retries.
    timeout_seconds: float = DEFAULT_TIMEOUT_SECONDS
    #: Of a million tokens.
    input_price: float | None = None
    output_price: float | None = None
    #: Whether it serves only searches that name it, or that cannot run without a judge.
    on_request: bool = False

    def __post_init__(self) -> None:
        if self.kind not in DEFAULT_MODELS:
            raise InvalidInput(
                f"There is no judge {self.kind!r}. Choose from: none, {', '.join(DEFAULT_MODELS)}."
            )
        if self.name in ("", NO_JUDGE):
            raise InvalidInput(f"A judge cannot be named {self.name!r}.")
        check_range("The judge's target_tokens", self.target_tokens, 1, 100_000)
        check_range("The judge's candidate_tokens", self.candidate_tokens, 1, 100_000)
        check_range("The judge's context", self.context_tokens, 0, 10_000_000)
        check_range("The judge's concurrency", self.concurrency, 0, 1000)
        if not 0 < self.timeout_seconds <= 3000:
            raise InvalidInput("The judge's timeout must be above 0 and at most 3,000 seconds.")
        if not all(0 <= (price or 0) < 1e9 for price in (self.input_price, self.output_price)):
            raise InvalidInput("A price is a number from zero up.")
        if self.kind == "remote":
            self._check_endpoint()
        elif self.url or self.profile:
            raise InvalidInput(f"A URL or a profile is for the remote judge, not for {self.kind}.")

    @property
    def model_name(self) -> str:
        return self.model or DEFAULT_MODELS[self.kind]

    @property
    def endpoint_profile(self) -> Profile:
        return PROFILES[self.profile or recognise(self.url)]

    @property
    def base_url(self) -> str:
        return (self.url or self.endpoint_profile.url).rstrip("/").removesuffix("/chat/completions")

    def _check_endpoint(self) -> None:
        if self.profile and self.profile not in PROFILES:
            raise InvalidInput(
                f"There is no profile {self.profile!r}. Choose from: {', '.join(PROFILES)}."
            )
        try:
            url = urlsplit(self.base_url)
            usable = url.scheme in ("http", "https") and url.hostname and url.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise InvalidInput(
                "The remote judge needs --judge-url, such as http://127.0.0.1:8000/v1, or --judge-profile."
            )
        if "@" in url.netloc or url.query:
            raise InvalidInput(
                f"The judge's URL is shown in messages, so it takes no key or query. Set {self.api_key_env}."
            )
        if self.endpoint_profile.hosted and not self.model:
            raise InvalidInput(
                "A hosted API needs the model's name. DAS names none, since providers retire theirs. "
                "Pick one from your provider's list, and give it as --judge-model or DAS_JUDGE_MODEL."
            )


def describe_prompted(
    spec: JudgeSpec, instructions: Mapping[str, str], context: int, concurrency: int
) -> JudgeInfo:
    endpoint = (spec.base_url, spec.profile) if spec.kind == "remote" else ()
    rewriting = [message["content"] for message in rewrite_messages("", control_tokens())]
    return JudgeInfo(
        name=spec.name,
        kind=spec.kind,
        model=spec.model_name,
        fingerprint=fingerprint(
            spec, LAYOUT_VERSION, sorted(instructions.items()), context, endpoint
        ),
        concurrency=concurrency,
        context_tokens=context,
        instruction_tokens=_FRAME_TOKENS + max(map(len, instructions.values())) // 5,
        input_price=spec.input_price,
        output_price=spec.output_price,
        domains=sorted(instructions),
        rewrite_batch=_REWRITE_BATCHES[spec.kind],
        rewrite_fingerprint=fingerprint(spec, rewriting),
        rewrite_instruction_tokens=sum(_TURN_TOKENS + len(turn) // 4 for turn in rewriting),
    )


def fingerprint(spec: JudgeSpec, *more: object) -> str:
    """A hash of what a judge's answers depend on. A folder's files may change under its name."""
    folder = Path(spec.model_name)
    files = sorted(folder.iterdir()) if spec.kind != "remote" and folder.is_dir() else []
    stamps = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    parts = [spec.kind, spec.model_name, stamps, *more]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]
