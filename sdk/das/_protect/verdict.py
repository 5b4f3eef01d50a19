"""Says what a protection achieved, and what it did not. It never calls a release anonymous."""

from das._protect.outcome import Conclusion, Protection, Risk
from das.wording import count, percent

_READ_THEM = (
    "Read the texts for names, places, numbers and facts that only one person could know. Style was "
    "changed, and content was not judged."
)
_ONE_VERSION = (
    "Release one version only, and never a text whose original is public: a search for its words "
    "finds it."
)


def conclude(found: Protection) -> Conclusion:
    sentences = [
        _target(found),
        _within(found),
        _public(found),
        _outside(found),
        _other_rankers(found),
    ]
    return Conclusion(" ".join(filter(None, sentences)), _advice(found))


def _figures(name: str, before: Risk, after: Risk) -> str:
    earlier = getattr(before, name)
    was = "" if earlier is None else f"before: {percent(earlier)}; "
    return f"{percent(getattr(after, name))} ({was}guessing: {percent(after.chance[name])})"


def _target(found: Protection) -> str:
    target = percent(found.max_linked)
    if found.after.within is None and found.after.public is None:
        return f"Whether the target of {target} is met could not be measured."
    if found.met:
        return f"The target of {target} is met."
    if _guessing_links_more(found):
        return f"The target of {target} cannot be met: even guessing links more."
    return f"The target of {target} cannot be met within the limits on change and withholding."


def _guessing_links_more(found: Protection) -> bool:
    chance = found.after.chance
    return max(chance.get("within", 0), chance.get("public", 0)) > found.max_linked


def _within(found: Protection) -> str:
    if found.after.within is None:
        return "No two released texts share an author."
    return (
        "Within the release, the share of texts with one by their author among their ten nearest is "
        f"{_figures('within', found.before, found.after)}."
    )


def _public(found: Protection) -> str:
    if found.after.public is None:
        return ""
    return (
        "The share with one by their author among the ten nearest public texts is "
        f"{_figures('public', found.before, found.after)}."
    )


def _outside(found: Protection) -> str:
    if found.after.outside is None:
        return "What someone could do with other texts by these authors could not be measured."
    return (
        f"Someone who holds {count(found.outside_texts, 'other text')} by each author, which the "
        f"protector never saw, still links {_figures('outside', found.before, found.after)}."
    )


def _other_rankers(found: Protection) -> str:
    rankers = found.after.other_rankers
    if not rankers:
        return ""
    name = max(rankers, key=rankers.__getitem__)
    # Within the interval of the guiding ranker's own figure, it tells nothing new.
    if rankers[name] <= max(found.max_linked, found.after.intervals["within"][1]):
        return ""
    return (
        f"A ranker that did not guide the changes, {name}, links {percent(rankers[name])} within "
        "the release, so take that as the risk there."
    )


def _advice(found: Protection) -> list[str]:
    after = found.after
    advice = []
    if after.outside is None or after.outside > found.max_linked:
        advice.append(
            "Do not promise that the authors cannot be found. Where they have signed texts "
            "elsewhere, give those with --outside, and ask their consent or share under an agreement."
        )
    if not found.met:
        if _guessing_links_more(found):
            advice.append(
                "The corpus is small, or a few authors wrote much of it. Release fewer texts by "
                "each author, or add other authors' texts."
            )
        else:
            advice.append(
                "Raise --max-change or --max-withheld, or release fewer texts by each author."
            )
    return [*advice, _READ_THEM, _ONE_VERSION]
