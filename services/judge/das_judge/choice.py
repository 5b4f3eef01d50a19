"""From the judge options to the judges that a service offers."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path

from das import NO_JUDGE
from das.errors import InvalidInput
from das_judge.spec import DEFAULT_TIMEOUT_SECONDS, JudgeSpec
from das_serving.extras import has_extra
from das_serving.models import model_name
from das_serving.settings_files import read_named_tables


@dataclass(frozen=True, kw_only=True)
class JudgeOptions:
    """What a user says about a single judge. Each field means what it does in `JudgeSpec`.

    An empty string or None stands for an option that was not given.
    """

    model: str = ""
    url: str = ""
    profile: str = ""
    prompts: str = ""
    context_tokens: int | None = None
    concurrency: int | None = None
    timeout_seconds: float | None = None
    input_price: float | None = None
    output_price: float | None = None

    def given(self) -> list[str]:
        """The names of the options that were given."""
        return [field.name for field in fields(self) if getattr(self, field.name) not in (None, "")]

    def spec(self, kind: str) -> JudgeSpec:
        timeout = DEFAULT_TIMEOUT_SECONDS if self.timeout_seconds is None else self.timeout_seconds
        return JudgeSpec(
            name=kind,
            kind=kind,
            model=self.model,
            url=self.url,
            profile=self.profile,
            prompts=self.prompts,
            context_tokens=self.context_tokens or 0,
            concurrency=self.concurrency or 0,
            timeout_seconds=timeout,
            input_price=self.input_price,
            output_price=self.output_price,
        )


def choose_judges(
    judge: str, listed: Path | Sequence[JudgeSpec] | None, options: JudgeOptions
) -> list[JudgeSpec]:
    """The `listed` judges with `judge` first, or else one judge of that kind, with `options`."""
    if judge == NO_JUDGE:
        return []
    given = options.given()
    if listed is not None:
        if given:
            raise InvalidInput(
                f"With a list of judges, set {min(given)} in the list, not beside it."
            )
        return _from_list(judge, listed)
    if not (judge or given):
        # It gains too little to be the default, but a search may still ask for it.
        offered = JudgeSpec(name="likelihood", kind="likelihood", on_request=True)
        return [offered] if has_extra("models") else []
    kind = judge or ("remote" if options.url or options.profile else "likelihood")
    return [_resolved(options.spec(kind))]


def _from_list(first: str, listed: Path | Sequence[JudgeSpec]) -> list[JudgeSpec]:
    specs = read_named_tables(listed, "judges", JudgeSpec) if isinstance(listed, Path) else listed
    names = [spec.name for spec in specs]
    if first and first not in names:
        raise InvalidInput(f"There is no judge {first!r}. Choose from: none, {', '.join(names)}.")
    return sorted(map(_resolved, specs), key=lambda spec: spec.name != first)


def _resolved(spec: JudgeSpec) -> JudgeSpec:
    return spec if spec.kind == "remote" else replace(spec, model=model_name(spec.model))
