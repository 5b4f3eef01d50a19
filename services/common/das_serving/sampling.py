"""Shortens a text by sampling across it: a review opens with a summary, not with its author."""

_MAX_WINDOWS = 4
_MIN_WINDOW_CHARACTERS = 300
_GAP = " [\N{HORIZONTAL ELLIPSIS}] "


def windows(length: int, budget: int, min_window: int) -> list[slice]:
    """Return evenly spaced stretches of a sequence, `budget` long at most, the last at its very end."""
    if length <= budget:
        return [slice(0, length)]
    count = max(1, min(_MAX_WINDOWS, budget // min_window))
    size = budget // count
    if count == 1:
        return [slice((length - size) // 2, (length + size) // 2)]
    starts = ((length - size) * index // (count - 1) for index in range(count))
    return [slice(start, start + size) for start in starts]


def abridge(text: str, characters: int) -> str:
    """Return at most `characters` of the text, with a mark where a part is left out."""
    if len(text) <= characters:
        return text
    marks = len(_GAP) * (_MAX_WINDOWS - 1) if characters >= 2 * _MIN_WINDOW_CHARACTERS else 0
    kept = windows(len(text), characters - marks, _MIN_WINDOW_CHARACTERS)
    return _GAP.join(text[window] for window in kept)
