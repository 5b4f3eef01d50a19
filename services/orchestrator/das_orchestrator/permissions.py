"""Holds each call to its caller's scope, and keeps the access log: who, what and which corpus."""

from das import SearchRequest
from das.limits import check_corpus_name
from das_serving.auth.access import Action, Caller, Right
from das_serving.server.context import current_call
from das_serving.server.logs import log


def caller() -> Caller:
    return current_call.get().permit.caller


def require(corpus: str | None, *needs: Action | Right) -> None:
    """Refuse a caller that lacks one of these needs, and log the access.

    It comes before any look-up, so that a refusal does not tell whether a corpus exists.
    """
    if corpus is not None:
        check_corpus_name(corpus)
    allowed = False
    try:
        current_call.get().permit.require(corpus, *needs)
        allowed = True
    finally:
        log.info("access", caller=caller().name, actions=needs, corpus=corpus, allowed=allowed)


def require_search(request: SearchRequest) -> None:
    targets = request.targets
    needs: list[Action | Right] = [Action.SEARCH]
    # Between a caller's own texts, an explanation shows nothing that is stored.
    all_own = all(target.text is not None and target.only == () for target in targets)
    if (request.options.explain or request.options.excerpt_characters) and not all_own:
        needs.append(Action.READ)
    # An extra candidate's score probes a stored target, just as a target's probes stored candidates.
    if request.extra_candidates or any(target.text is not None for target in targets):
        needs.append(Right.OUTSIDE_TEXTS)
    if any(target.exclude_metadata for target in targets):
        needs.append(Right.METADATA_FILTERS)
    require(request.corpus, *needs)


def require_rewriting() -> None:
    """Rewriting touches no corpus, but has the judge work on the caller's own texts."""
    require(None, Action.SEARCH, Right.OUTSIDE_TEXTS)


def require_ranking(corpus: str, *, quotes: bool) -> None:
    """Refuse a caller that may not see these results.

    Results that quote stored text need the right to read it.
    """
    if quotes:
        require(corpus, Action.SEARCH, Action.READ)
    else:
        require(corpus, Action.SEARCH)
