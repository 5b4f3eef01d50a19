"""From the judge options to the judges that a service offers."""

from das._types import NO_JUDGE
from das.errors import InvalidInput
from das_judge.spec import JudgeSpec
from das_local._stack import model_name
from das_serving.extras import has_extra


def choose_judges(judge: str, model: str) -> list[JudgeSpec]:
    if judge == NO_JUDGE and model:
        raise InvalidInput("--judge-model has no use with --judge none.")
    if judge == NO_JUDGE or not (judge or model or has_extra("models")):
        return []
    kind = judge or "likelihood"
    return [JudgeSpec(name=kind, kind=kind, model=model_name(model))]
