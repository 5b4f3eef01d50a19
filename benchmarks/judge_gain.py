"""What the likelihood judge adds to retrieval, on the same targets. Its scores are cached in WORK."""

import das
import das_local
from benchmarks.common import WORK, dataset, report

TARGETS = 300


def main() -> None:
    with das_local.start(WORK / "judge") as client:
        found = das.audit(
            client, dataset("blog_dev"), das.AuditOptions(queries=TARGETS, judged=TARGETS)
        )
    assert found.judge_gain
    for k in (1, 3, 5, 10):
        low, high = found.judge_gain.intervals.rank_at[k]
        gain = f"{100 * found.judge_gain.rank_at[k]:+.1f} ({100 * low:+.1f} to {100 * high:+.1f})"
        report(
            f"Likelihood judge, Rank@{k}",
            f"{found.final.rank_at[k]:.1%} against {found.retrieval.rank_at[k]:.1%}, {gain}",
        )
    low, high = found.judge_gain.intervals.mrr
    report("Likelihood judge, MRR", f"{found.judge_gain.mrr:+.3f} ({low:+.3f} to {high:+.3f})")


if __name__ == "__main__":
    main()
