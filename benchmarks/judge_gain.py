"""What small likelihood judges add to retrieval's Rank@5, on the same targets.

Only targets whose Rank@5 is in doubt are judged. The others are taken to stay as they are, which can
hide a loss but no gain. Name other models as arguments. Each gets an hour, and its figure is for
the targets that it reached, which come in random order. Scores are cached in WORK.
"""

import random
import sys
import time
from statistics import fmean, pstdev

import das
import das_local
from benchmarks.common import WORK, dataset, report
from das_linking.evaluation.intervals import paired_interval
from das_orchestrator.search.plan import PAIR_POOL

MODELS = ("HuggingFaceTB/SmolLM2-135M", "distilbert/distilgpt2")
TARGETS = 500
SECONDS = 3600
CUTOFF = 5
# To undo a lead of this many of the pool's deviations, the judge needs twice as many of its own.
SAFE_LEAD = 1


def is_in_doubt(result: das.SearchResult, hits: list[bool]) -> bool:
    scores = [match.score for match in result.matches]
    strangers = [score for score, hit in zip(scores, hits, strict=True) if not hit]
    if not any(hits) or len(strangers) < CUTOFF:
        return False
    return scores[hits.index(True)] - strangers[CUTOFF - 1] < SAFE_LEAD * pstdev(scores)


def main() -> None:
    blogs = dataset("blog_dev")
    targets = random.Random(0).sample(sorted(blogs.authors), TARGETS)

    def hits(result: das.SearchResult) -> list[bool]:
        return [blogs.authors[one.id] == blogs.authors[result.target] for one in result.matches]

    with das_local.start(WORK / "judge", judge="none") as client:
        client.index("blog", blogs, replace=True)
        retrieved = list(client.search_many("blog", targets, das.SearchOptions(top_k=PAIR_POOL)))
    before = {result.target: any(hits(result)[:CUTOFF]) for result in retrieved}
    doubtful = [result.target for result in retrieved if is_in_doubt(result, hits(result))]
    report("Retrieval", f"{fmean(before.values()):.1%}, with {len(doubtful)} targets in doubt")
    for model in sys.argv[1:] or MODELS:
        after = {}
        ends = time.monotonic() + SECONDS
        with das_local.start(WORK / "judge", judge_model=model) as client:
            for target in targets:
                after[target] = before[target]
                if target in doubtful:
                    (judged,) = client.search_many(
                        "blog", [target], das.SearchOptions(top_k=CUTOFF)
                    )
                    after[target] = any(hits(judged))
                if time.monotonic() > ends:
                    break
        gains = [int(after[target]) - before[target] for target in after]
        low, high = paired_interval(gains, [min(blogs.authors[target]) for target in after])
        report(
            f"{model}, Rank@{CUTOFF} of {len(after)} targets, {len(after.keys() & doubtful)} judged",
            f"{fmean(after.values()):.1%}, {100 * fmean(gains):+.1f} ({100 * low:+.1f} to {100 * high:+.1f})",
            "a point, with an interval above zero, to be the default",
            fmean(gains) >= 0.01 and low > 0,
        )


if __name__ == "__main__":
    main()
