"""Retrieval's Rank@5/10/20 on every corpus, without labels and with a style model from blog_train."""

import tempfile
from pathlib import Path

import das
import das_local
from benchmarks.common import DAS, WORK, data, dataset, percentages, report, timed

CORPORA = ("blog_dev", "email", "product_reviews", "paper_abstracts", "novels_fr")
CUTOFFS = (5, 10, 20)


def rank_at(client: das.Client, name: str) -> list[float]:
    # A novel's characters would give its other passages away.
    same = ["topic"] if name == "novels_fr" else []
    corpus = das.read_corpus(data(name), options=das.ReadOptions(metadata_fields=same))
    found = das.audit(client, corpus, das.AuditOptions(queries=None, exclude_same=same))
    return [found.retrieval.rank_at[k] for k in CUTOFFS]


def madison(client: das.Client) -> int:
    """For how many disputed Federalist essays the nearest one by a single author is Madison's."""
    essays = dataset("federalist")
    single = [name for name, authors in essays.authors.items() if len(authors) == 1]
    client.index("federalist", essays)
    disputed = [
        das.Target(id=essay.id, only=single) for essay in essays if essay.id not in essays.authors
    ]
    return sum(
        essays.authors[r.matches[0].id] == {"Madison"}
        for r in client.search_many("federalist", disputed)
    )


def measure(title: str, style_model: Path | None, blog_target: tuple[int, int, int]) -> None:
    with (
        tempfile.TemporaryDirectory() as home,
        das_local.start(home, style_model=style_model, judge="none") as client,
    ):
        for name in CORPORA:
            shares = rank_at(client, name)
            target = "/".join(map(str, blog_target)) if name == "blog_dev" else ""
            met = all(
                100 * share >= least for share, least in zip(shares, blog_target, strict=True)
            )
            report(f"{title}, {name}, Rank@5/10/20", percentages(shares), target, met)
        found = madison(client)
        report(f"{title}, Federalist", f"Madison for {found} of 12", "11", found >= 11)


def main() -> None:
    measure("No labels", None, (67, 73, 78))
    run = timed(*DAS, "fit", data("blog_train"), "--out", WORK / "style-model")
    report(
        "Fitting blog_train",
        f"{run.seconds:.0f} s, {run.peak_gigabytes:.1f} GB",
        "1,200 s",
        run.seconds <= 1200,
    )
    measure("Style model", WORK / "style-model", (71, 77, 82))


if __name__ == "__main__":
    main()
