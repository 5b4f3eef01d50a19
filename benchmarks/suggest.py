"""How often `das check --suggest` frees a blogger's linked draft, without a judge.

python -m benchmarks.suggest [WRITERS]
"""

import sys
from collections import Counter
from statistics import fmean

import das
from benchmarks.checks import MINE, split
from benchmarks.common import report

BACKGROUND = 300


def main(count: int = 20) -> None:
    writers, background = split("blog_dev")
    background = background[:BACKGROUND]
    moves: Counter[tuple[str, str]] = Counter()
    changed = []
    hidden_links: Counter[str] = Counter()
    for draft, *own in writers[:count]:
        mine = own[:MINE]
        hidden = own[MINE : 2 * MINE]
        found = das.suggest(background, draft.text, mine)
        moves[das.check_against(background, draft.text, mine).verdict, found.verdict] += 1
        changed.append(found.changed)
        if hidden and found.verdict == "not linked":
            hidden_links[das.check_against(background, found.text, hidden).verdict] += 1
    for (before, after), writers_moved in sorted(moves.items()):
        report(f"From {before} to {after}", str(writers_moved))
    report("Words changed", f"{fmean(changed):.1%} on average, and at most {max(changed):.1%}")
    report("The successes, checked against posts that DAS was not given", str(dict(hidden_links)))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
