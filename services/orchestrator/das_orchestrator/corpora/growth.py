"""Decides how much of a corpus an addition rewrites.

A corpus is a list of parts. The first was indexed whole, and its statistics are frozen. Each later
one holds additions, measured by those statistics. A part never changes, so a search that began
earlier keeps seeing its own list.
"""

from collections.abc import Sequence

#: Statistics are fitted anew once the additions reach this share of the first part.
REFIT_SHARE = 0.1
# Small parts are merged, so that a search has few to ask. The limit bounds the cost of one addition.
_MERGE_SHARE = 0.01
_MERGE_DOCUMENTS = 64


def parts_to_keep(sizes: Sequence[int], added: int) -> int:
    """Return how many of the parts, by their `sizes`, stay as they are. Zero means a refit.

    The documents of the others go into the new part, with the `added` ones.
    """
    fitted, *additions = sizes
    if sum(additions) + added >= REFIT_SHARE * fitted:
        return 0
    largest = max(_MERGE_SHARE * fitted, _MERGE_DOCUMENTS)
    merged = added
    # A part is rewritten only into one that is half as large again, and so just a few times.
    while additions and additions[-1] <= 2 * merged and additions[-1] + merged <= largest:
        merged += additions.pop()
    return 1 + len(additions)
