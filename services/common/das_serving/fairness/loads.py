"""Tracks how much of something each party has been using lately, like a Unix load average."""

import math
import time
from dataclasses import dataclass

# Use that lies this far back counts for about a third.
_MEMORY_SECONDS = 5.0


@dataclass
class _Account:
    updated: float
    load: float = 0.0
    held: int = 0

    def load_at(self, now: float) -> float:
        fading = math.exp((self.updated - now) / _MEMORY_SECONDS)
        return self.held + (self.load - self.held) * fading

    def away_seconds(self, now: float) -> float:
        return 0.0 if self.held else now - self.updated


class Loads:
    """Keeps, for each party, a moving average of how many places it holds."""

    def __init__(self, *, margin: float, forget_seconds: float) -> None:
        """Start with no accounts.

        Loads within `margin` count as equal. A party that is away for `forget_seconds` is gone.
        """
        self._forget_seconds = forget_seconds
        self._margin = margin
        self._accounts: dict[str, _Account] = {}

    def take(self, party: str) -> None:
        self._updated(party).held += 1

    def give_back(self, party: str) -> None:
        self._updated(party).held -= 1

    def charge(self, party: str, seconds: float) -> None:
        """Add to a party's load, as if it had just held one place for this long."""
        self._updated(party).load += seconds / _MEMORY_SECONDS

    def held(self, party: str) -> int:
        return self._accounts[party].held if party in self._accounts else 0

    def load(self, party: str) -> float:
        account = self._accounts.get(party)
        return account.load_at(time.monotonic()) if account else 0.0

    def away_seconds(self, party: str) -> float:
        """Return how long ago the party last held or asked for anything."""
        account = self._accounts.get(party)
        return account.away_seconds(time.monotonic()) if account else math.inf

    def lighter_than(self, party: str) -> list[str]:
        """Return the parties that have been here lately, and have used clearly less."""
        now = time.monotonic()
        threshold = self.load(party) - self._margin
        return [
            other
            for other, account in self._accounts.items()
            if account.away_seconds(now) < self._forget_seconds and account.load_at(now) < threshold
        ]

    def _updated(self, party: str) -> _Account:
        now = time.monotonic()
        if party not in self._accounts:
            self._accounts = {
                other: account
                for other, account in self._accounts.items()
                if account.away_seconds(now) < self._forget_seconds
            }
        account = self._accounts.setdefault(party, _Account(now))
        account.load = account.load_at(now)
        account.updated = now
        return account
