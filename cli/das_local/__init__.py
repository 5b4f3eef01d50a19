"""Runs the four services inside this process. `__all__` is public, and the submodules are not."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from das import Client
from das_embedder.embedder import EmbedderSettings
from das_judge.choice import JudgeOptions, choose_judges
from das_judge.spec import JudgeSpec
from das_local._fitting import Fit, FitPart, HeldBack, fit
from das_local.stack import connected
from das_orchestrator.app import OrchestratorSettings
from das_retriever.app import RetrieverSettings
from das_serving.folders import default_home
from das_serving.models import model_name

__all__ = ["Fit", "FitPart", "HeldBack", "JudgeSpec", "fit", "start"]


@contextmanager
def start(
    home: str | os.PathLike[str] | None = None,
    *,
    encoder: str = "",
    style_model: str | os.PathLike[str] | None = None,
    judge: str = "",
    judge_model: str = "",
    judge_url: str = "",
    judges: Sequence[JudgeSpec] | None = None,
) -> Iterator[Client]:
    """Start the services on a private socket, and yield a client of them.

    `home` defaults to `DAS_HOME`, and serves one process at a time. New corpora get `encoder`, a
    sentence-transformers model, and `style_model`, a folder from `fit`. `judge` is a kind of judge,
    and `judges` describes several, or one in full. Without either, searches are by retrieval alone
    unless they ask for the judge "likelihood". No language model loads before it is needed.
    """
    folder = Path(home).expanduser() if home else default_home()
    specs = choose_judges(judge, judges, JudgeOptions(model=judge_model, url=judge_url))
    with connected(
        EmbedderSettings(model_name(encoder), any_encoder=True),
        RetrieverSettings(folder, style_model=Path(style_model) if style_model else None),
        specs,
        OrchestratorSettings(home=folder),
    ) as client:
        yield client
