"""What evening learns from a whole corpus."""

from collections.abc import Sequence


class Conventions:
    """The languages of a corpus, and the capitals that it gives each word."""

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Conventions":
        return cls()
