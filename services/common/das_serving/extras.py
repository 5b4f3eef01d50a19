"""Checks that an optional part of the installation is there."""

from importlib.util import find_spec

from das.errors import SetupError

_MODULES = {
    "models": ("torch", "transformers", "sentence_transformers"),
    "cluster": ("qdrant_client", "psycopg"),
    "study": ("fastapi", "uvicorn"),
}


def has_extra(extra: str) -> bool:
    return all(find_spec(module) for module in _MODULES[extra])


def require_extra(extra: str, purpose: str) -> None:
    if not has_extra(extra):
        raise SetupError(f"{purpose} needs the `{extra}` extra. {install_hint(extra)}")


def install_hint(extra: str) -> str:
    return f'In a clone of DAS, run: pip install ".[{extra}]"'
