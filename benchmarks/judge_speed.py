"""The likelihood judge against a plain float32 loop, on the same model and the same texts."""

import random
import tempfile
import time

from scipy.stats import spearmanr

import das
import das_local
from benchmarks.common import dataset, report
from benchmarks.plain_judge import PlainJudge
from das_orchestrator.search.plan import PAIR_POOL

TARGETS = 4
SPEC = das_local.JudgeSpec(name="likelihood", kind="likelihood")


def main() -> None:
    plain = PlainJudge(SPEC.model_name)

    def cut(text: str, tokens: int) -> str:
        """To what the judge reads, so that the plain loop reads no more."""
        return str(plain.tokenizer.decode(plain.tokenizer.encode(text)[: tokens - 1]))

    posts = random.Random(0).sample(dataset("blog_dev").documents, PAIR_POOL + 2 * TARGETS + 1)
    candidates = [
        das.Document(post.id, cut(post.text, SPEC.candidate_tokens)) for post in posts[:PAIR_POOL]
    ]
    first, *targets = (cut(post.text, SPEC.target_tokens) for post in posts[PAIR_POOL:])
    with tempfile.TemporaryDirectory() as home, das_local.start(home, judges=[SPEC]) as client:
        client.index("pool", candidates)
        client.search("pool", das.Target(text=first))
        plain.score(first, candidates[0].text)
        for cached, some in ((False, targets[:TARGETS]), (True, targets[TARGETS:])):
            ours = 0.0
            theirs = 0.0
            scores: list[tuple[float | None, float]] = []
            for target in some:
                started = time.perf_counter()
                matches = client.search(
                    "pool", das.Target(text=target), das.SearchOptions(no_cache=not cached)
                ).matches
                between = time.perf_counter()
                expected = {one.id: plain.score(target, one.text) for one in candidates}
                ours += between - started
                theirs += time.perf_counter() - between
                scores += [(match.judge_score, expected[match.id]) for match in matches]
            agreement = spearmanr(scores).statistic
            report(
                f"Likelihood judge, baselines {'cached' if cached else 'not cached'}",
                f"{len(scores) / ours:.1f} pairs a second against {len(scores) / theirs:.2f}, "
                f"{theirs / ours:.1f} times, rank correlation {agreement:.3f}",
                "4 times and 0.98",
                theirs >= 4 * ours and agreement >= 0.98,
            )


if __name__ == "__main__":
    main()
