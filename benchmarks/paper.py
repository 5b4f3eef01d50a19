"""The paper's two settings, and what `normalise` does, by the first stage alone on 2,000 targets."""

import tempfile
from dataclasses import replace

import das
import das_local
from benchmarks.common import dataset, percentages, report

FIRST_STAGE = das.AuditOptions(
    search=das.SearchOptions(rerank=das.Rerank.NONE), adversaries=["text"]
)


def main() -> None:
    with tempfile.TemporaryDirectory() as home, das_local.start(home, judge="none") as client:
        for name in ("blog_dev", "email", "product_reviews", "paper_abstracts"):
            corpus = dataset(name)
            wild = das.audit(client, corpus, replace(FIRST_STAGE, defence="normalise"))
            report(
                f"{name}, in the wild, Rank@5/10/15/20",
                percentages([wild.retrieval.rank_at[k] for k in (5, 10, 15, 20)]),
            )
            assert wild.defence
            defended = wild.defence.retrieval
            stages = (defended.before, defended.target_only.stage, defended.whole_corpus.stage)
            kept = f", {wild.defence.words_kept:.1%} of words kept"
            report(
                f"{name}, Rank@10 plain/target normalised/all normalised",
                percentages([s.rank_at[10] for s in stages]) + kept,
            )
            few = das.audit(client, corpus, replace(FIRST_STAGE, one_to_many=(2, 5))).one_to_many
            report(
                f"{name}, Rank@1 among 2/5 authors",
                percentages([one.retrieval.rank_at[1] for one in few.values()]),
            )


if __name__ == "__main__":
    main()
