"""What a ranking in random order would find."""


def chance_in_top(cutoff: int, *, candidates: int, same_author: int) -> float:
    """Measure how often a random order puts a text by the target's author in the top `cutoff`.

    It is the paper's equation 3, 1 - C(N - m, k) / C(N, k).
    """
    all_miss = 1.0
    for left in range(candidates, max(candidates - cutoff, 0), -1):
        all_miss *= max(left - same_author, 0) / left
    return 1 - all_miss
