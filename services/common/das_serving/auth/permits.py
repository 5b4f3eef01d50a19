"""Records what one call or job has been allowed, so that it stops when its token no longer allows that."""

import asyncio
from collections.abc import AsyncIterator, Callable, Collection, Coroutine
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from typing import Any

import tenacity

from das.errors import PermissionDenied, Unavailable
from das_serving.auth.access import Action, Caller, Right

_CHECK_SECONDS = 0.1
# An editor empties the tokens file before it writes it.
_UNREADABLE_SECONDS = 2.0

_RIGHTS = {
    Right.OUTSIDE_TEXTS: "to search with a text that is not in the corpus, as `das check` does",
    Right.METADATA_FILTERS: "to exclude candidates by their metadata, as an audit may",
}


class Permit:
    """Holds a caller, and all that the caller has needed so far."""

    def __init__(self, caller: Caller, look_up: Callable[[], Caller] | None = None) -> None:
        """Start a permit with no needs yet.

        `look_up` gives the caller as the tokens file has it now, and raises if it does not.
        """
        self.caller = caller
        self._look_up = look_up
        self._granted: set[tuple[str | None, tuple[Action | Right, ...]]] = set()

    def require(self, corpus: str | None, *needs: Action | Right) -> None:
        _check(self.caller, corpus, needs)
        self._granted.add((corpus, needs))

    async def confirm(self) -> None:
        """Raise if the token has been revoked, or has lost something that was required."""
        if self._look_up is None:
            return
        try:
            self.caller = self._look_up()
        except Unavailable:
            self.caller = await _once_readable(self._look_up)
        for corpus, needs in self._granted:
            _check(self.caller, corpus, needs)

    def enforced(self, seconds: float = _CHECK_SECONDS) -> AbstractAsyncContextManager[None]:
        """Run `confirm` every `seconds` during a block, and end the block with its error."""
        return _alongside(self._keep_confirming(seconds)) if self._look_up else nullcontext()

    async def _keep_confirming(self, seconds: float) -> None:
        while True:
            await asyncio.sleep(seconds)
            await self.confirm()


def _check(caller: Caller, corpus: str | None, needs: Collection[Action | Right]) -> None:
    lacking = [
        f"the right {need} ({_RIGHTS[need]})" if isinstance(need, Right) else f"the action {need}"
        for need in needs
        if not caller.may(need)
    ]
    if corpus is not None and not caller.sees(corpus):
        lacking.append(f"the corpus {corpus}")
    if lacking:
        raise PermissionDenied(
            f"This needs a token with {' and '.join(lacking)}. Ask the operator."
        )


@tenacity.retry(
    retry=tenacity.retry_if_exception_type(Unavailable),
    wait=tenacity.wait_fixed(_CHECK_SECONDS),
    stop=tenacity.stop_after_delay(_UNREADABLE_SECONDS),
    reraise=True,
)
async def _once_readable(look_up: Callable[[], Caller]) -> Caller:
    return look_up()


@asynccontextmanager
async def _alongside(watch: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
    async with asyncio.TaskGroup() as tasks:
        watching = tasks.create_task(watch)
        yield
        watching.cancel()
