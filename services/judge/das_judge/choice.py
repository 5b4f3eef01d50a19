"""From the judge options to the judges that a service offers."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from das import NO_JUDGE
from das.errors import InvalidInput
from das_judge.spec import JudgeSpec
from das_serving.extras import has_extra
from das_serving.models import model_name
from das_serving.settings_files import read_named_tables


def choose_judges(
    judge: str, listed: Path | Sequence[JudgeSpec] | None = None, **settings: Any
) -> list[JudgeSpec]:
    """The `listed` judges with `judge` first, or else one judge of that kind, with `settings`."""
    given = {name: value for name, value in settings.items() if value not in (None, "")}
    if judge == NO_JUDGE:
        return []
    if listed is not None:
        if given:
            raise InvalidInput(
                f"With a list of judges, set {min(given)} in the list, not beside it."
            )
        specs = (
            read_named_tables(listed, "judges", JudgeSpec) if isinstance(listed, Path) else listed
        )
        if judge and judge not in (names := [spec.name for spec in specs]):
            raise InvalidInput(
                f"There is no judge {judge!r}. Choose from: none, {', '.join(names)}."
            )
        return sorted(map(_resolved, specs), key=lambda spec: spec.name != judge)
    if not (judge or given or has_extra("models")):
        return []
    kind = judge or ("remote" if given.keys() & {"url", "profile"} else "likelihood")
    return [_resolved(JudgeSpec(name=kind, kind=kind, **given))]


def _resolved(spec: JudgeSpec) -> JudgeSpec:
    return spec if spec.kind == "remote" else replace(spec, model=model_name(spec.model))
