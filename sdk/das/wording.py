"""Numbers as they stand in a sentence."""


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(share: float) -> str:
    """A small share keeps enough digits not to read as none."""
    if 0 < share < 0.0001:
        return "under 0.01%"
    decimals = 2 if 0 < share < 0.001 else 1
    return f"{share:.{decimals}%}"


def points(difference: float) -> str:
    """A difference of two shares, with its sign."""
    return f"{round(100 * difference, 1) + 0.0:+.1f}"
