"""Holds each call to its caller's scope, and keeps the access log: who, what and which corpus."""

from das import SearchRequest
from das.errors import PermissionDenied
from das.limits import check_corpus_name
from das_serving.access import Action, Caller
from das_serving.context import current_call
from das_serving.logs import log


def caller() -> Caller:
    return current_call.get().caller


def require(corpus: str | None, *actions: Action) -> None:
    """It comes before any look-up, so that a refusal does not tell whether a corpus exists."""
    who = caller()
    if corpus is not None:
        check_corpus_name(corpus)
    allowed = set(actions) <= set(who.actions) and (corpus is None or who.sees(corpus))
    log.info("access", caller=who.name, actions=actions, corpus=corpus, allowed=allowed)
    if not allowed:
        needs = [f"the action {action}" for action in actions]
        if corpus:
            needs.append(f"the corpus {corpus}")
        raise PermissionDenied(f"This needs a token with {' and '.join(needs)}. Ask the operator.")


def require_search(request: SearchRequest) -> None:
    # Between a caller's own texts, an explanation shows nothing that is stored.
    all_own = all(target.text is not None and target.only == () for target in request.targets)
    shows_text = request.options.explain or request.options.excerpt_characters != 0
    require_ranking(request.corpus, quotes=shows_text and not all_own)


def require_ranking(corpus: str, *, quotes: bool) -> None:
    """Results that quote stored text need the right to read it."""
    if quotes:
        require(corpus, Action.SEARCH, Action.READ)
    else:
        require(corpus, Action.SEARCH)
