"""What each kind of endpoint accepts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import urlsplit

from das_judge.prompting import Messages


@dataclass(frozen=True, kw_only=True)
class Profile:
    """The request fields and the limits of one kind of endpoint."""

    url: str = ""
    #: A hosted API needs a model's name.
    hosted: bool = False
    json: Literal["schema", "object", "none"] = "schema"
    #: Whether its schemas can list whole arrays, which rules out a repeated label.
    array_enums: bool = False
    seed: bool = True
    temperature: bool = True
    limit_field: str = "max_tokens"
    #: Tokens allowed on top of the verdict, where hidden reasoning counts against the limit.
    thinking_tokens: int = 0
    context_tokens: int = 32_768
    concurrency: int = 8
    #: Whether it shortens a long prompt without a word.
    cuts_silently: bool = False
    extra: Mapping[str, object] = field(default_factory=dict)

    def request(self, model: str, messages: Messages, limit: int, attempt: int) -> dict[str, Any]:
        """Build the body of a request for a reply of at most `limit` tokens."""
        body = {"messages": messages, self.limit_field: limit, **self.extra}
        if model:
            body["model"] = model
        if self.temperature:
            body["temperature"] = 0.7 if attempt else 0  # At zero, a retry would repeat the reply.
        if self.seed:
            body["seed"] = attempt
        return body


_NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False}}

PROFILES = {
    "generic": Profile(),
    "vllm": Profile(url="http://127.0.0.1:8000/v1", concurrency=32, extra=_NO_THINKING),
    "llama.cpp": Profile(
        url="http://127.0.0.1:8080/v1",
        array_enums=True,
        context_tokens=8192,
        concurrency=4,
        extra=_NO_THINKING,
    ),
    "ollama": Profile(
        url="http://127.0.0.1:11434/v1",
        context_tokens=4096,
        concurrency=2,
        cuts_silently=True,
        extra={"reasoning_effort": "none"},
    ),
    "openai": Profile(
        url="https://api.openai.com/v1",
        hosted=True,
        temperature=False,
        limit_field="max_completion_tokens",
        thinking_tokens=8000,
        context_tokens=128_000,
        extra={"store": False},
    ),
    "gemini": Profile(
        url="https://generativelanguage.googleapis.com/v1beta/openai",
        hosted=True,
        seed=False,
        # Below its default temperature, Gemini 3 may loop or reason worse.
        temperature=False,
        thinking_tokens=8000,
        context_tokens=128_000,
    ),
    "deepseek": Profile(
        url="https://api.deepseek.com/v1",
        hosted=True,
        json="object",
        seed=False,
        thinking_tokens=4000,
        context_tokens=64_000,
        extra={"thinking": {"type": "disabled"}},
    ),
    "anthropic": Profile(
        url="https://api.anthropic.com/v1",
        hosted=True,
        json="none",
        seed=False,
        temperature=False,
        thinking_tokens=4000,
        context_tokens=128_000,
    ),
}


def recognise(url: str) -> str:
    """A hosted API is known by its host, and Ollama by its port."""
    address = urlsplit(url)
    hosts = {
        urlsplit(profile.url).hostname: name for name, profile in PROFILES.items() if profile.hosted
    }
    return hosts.get(address.hostname, "ollama" if address.port == 11434 else "generic")
