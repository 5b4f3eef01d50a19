"""How often `das check` links a writer, a stranger, and a stranger among another kind of text."""

import random
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean

import das
import das_local
from benchmarks.common import dataset, report

#: Each kind, and the other one whose background it is tried against.
KINDS = {"blog_dev": "product_reviews", "product_reviews": "blog_dev", "email": "blog_dev"}
WRITERS = 40
MINE = 5
BACKGROUND = 400

Works = Sequence[Sequence[das.Document]]


def split(name: str) -> tuple[Works, list[das.Document]]:
    """Writers with enough texts, and a background of whole other authors."""
    corpus = dataset(name)
    by_author = defaultdict(list)
    for document in random.Random(1).sample(corpus.documents, len(corpus)):
        by_author[min(corpus.authors[document.id])].append(document)
    works = [by_author[author] for author in sorted(by_author)]
    random.Random(1).shuffle(works)
    writers = [own for own in works if len(own) > MINE][:WRITERS]
    others = [document for own in works if own not in writers for document in own[:20]]
    return writers, others[:BACKGROUND]


def measure(client: das.Client, corpus: str, writers: Works, shift: int) -> list[das.Check]:
    """With a `shift`, each draft is another writer's."""
    return [
        das.check(client, corpus, writers[number - shift][0].text, own[1 : MINE + 1])
        for number, own in enumerate(writers)
    ]


def describe(checks: Sequence[das.Check]) -> str:
    in_top = sum((one.mine[0].rank or 1001) <= (one.within or 0) for one in checks)
    verdicts = dict(Counter(one.verdict for one in checks))
    return (
        f"{verdicts}; {in_top} in the top ten, {sum(bool(c.passages) for c in checks)} by a passage"
    )


def main() -> None:
    kinds = {name: split(name) for name in KINDS}
    with tempfile.TemporaryDirectory() as home, das_local.start(home, judge="none") as client:
        for name, (_, background) in kinds.items():
            client.index(name, background)
        for name, (writers, _) in kinds.items():
            report(f"{name}, own drafts", describe(measure(client, name, writers, 0)))
            strangers = [*measure(client, name, writers, 1), *measure(client, name, writers, 2)]
            chance = fmean(one.chance or 0 for one in strangers)
            flagged = fmean(one.verdict == "linked" for one in strangers)
            report(f"{name}, strangers", describe(strangers), f"{chance:.1%}", flagged <= chance)
            unlike = measure(client, KINDS[name], writers, 1)
            flagged = fmean(one.verdict == "linked" for one in unlike)
            title = f"{name}, strangers among {KINDS[name]}"
            report(title, describe(unlike), f"{chance:.1%}", flagged <= chance)


if __name__ == "__main__":
    main()
