"""How sure a paired difference between two rankings is."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

# An imagined author with hundreds of targets would drown the evidence of the real ones.
_MAX_IMAGINED_TARGETS = 5


def paired_interval(differences: ArrayLike, authors: ArrayLike) -> tuple[float, float]:
    """Return a 95% interval for the mean of `differences`, which run from -1 to 1.

    One author's targets succeed or fail together, so authors are the units. As in Bonett and Price's
    interval for paired shares, two imagined authors are added, one who gains and one who loses: among
    few targets, seeing no loss is no proof that there is none.
    """
    values = np.asarray(differences, float)
    _, author, counts = np.unique(np.asarray(authors), return_inverse=True, return_counts=True)
    usual_size = min(len(values) / len(counts), _MAX_IMAGINED_TARGETS)
    sizes = np.append(counts, [usual_size, usual_size])
    sums = np.append(np.bincount(author, values), [usual_size, -usual_size])
    centre = sums.sum() / sizes.sum()
    freedom = len(sizes) - 1
    variance = ((sums - centre * sizes) ** 2).sum() / sizes.sum() ** 2 * len(sizes) / freedom
    reach = stdtrit(freedom, 0.975) * np.sqrt(variance)
    low = min(centre - reach, values.mean())
    high = max(centre + reach, values.mean())
    return float(max(low, -1)), float(min(high, 1))
