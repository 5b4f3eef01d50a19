"""The cures side by side, each checked by an outsider who holds texts that DAS never saw.

`python -m benchmarks.protect CORPUS [CURE...]`, `within` or `task` runs a part.
"""

import json
import random
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import das
from benchmarks.common import DAS, Run, data, dataset, report, timed
from benchmarks.outsider import Labelled, name_authors
from das._protect.corpus import Row, prepare
from das._protect.cures.passage_set import plain_passages

CORPORA = ("blog_dev", "email", "product_reviews")
AUTHORS = 300
TEXTS = 10
GIVEN = 6
BARE = ("--name-model", "none", "--meaning-model", "none")
ACCEPT = [word for name in ("within", "outside", "unmeasured") for word in ("--accept", name)]


@dataclass(frozen=True)
class Cure:
    options: tuple[str, ...]
    #: On `blog_dev`: the most that may be named, with 70% of the words kept.
    target: float | None = None


CURES = {
    "masks": Cure(()),
    "passages": Cure(("--passages",), 0.1),
    "masked-passages": Cure(("--passages", "--max-change", "0.15", "--max-named", "0.06"), 0.06),
    "goal": Cure(("--passages", "--max-change", "0.15", "--max-named", "0.03")),
}


def split(name: str, authors: int = AUTHORS) -> tuple[Labelled, Labelled]:
    """Draw authors with seven texts or more. Six in ten of them are given, and the others held."""
    corpus = dataset(name)
    by_author = defaultdict(list)
    for document in random.Random(0).sample(corpus.documents, len(corpus)):
        author = min(corpus.authors[document.id])
        by_author[author].append((document.text, author))
    able = [
        by_author[author][:TEXTS] for author in sorted(by_author) if len(by_author[author]) >= 7
    ]
    given: list[tuple[str, str]] = []
    held: list[tuple[str, str]] = []
    for own in random.Random(0).sample(able, min(authors, len(able))):
        cut = round(len(own) * GIVEN / TEXTS)
        given += own[:cut]
        held += own[cut:]
    return given, held


def write_corpus(texts: Labelled, folder: str) -> Path:
    path = Path(folder, "corpus.jsonl")
    rows = ({"id": n, "text": text, "author": author} for n, (text, author) in enumerate(texts))
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def protect(texts: Labelled, *options: str) -> tuple[Run, Labelled]:
    """Run the command, and read the release as it was written, with its authors."""
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "release.jsonl")
        key = Path(folder, "key.csv")
        files = (write_corpus(texts, folder), "--out", out, "--key", key)
        run = timed(*DAS, "protect", *files, "--format", "json", *BARE, *ACCEPT, *options)
        originals = dict(line.split(",")[:2] for line in key.read_text().splitlines())
        return run, [(one.text, texts[int(originals[one.id])][1]) for one in das.read_corpus(out)]


def prepared(texts: Labelled, form: str) -> Labelled:
    """Prepare texts as an adversary would who has DAS: "scrubbed", "evened" or "cut"."""
    documents = [das.Document(str(n), text) for n, (text, _) in enumerate(texts)]
    labels = {str(n): frozenset([author]) for n, (_, author) in enumerate(texts)}
    rows = prepare(das.Dataset(documents, labels), None, [], allow=(), name_model=None, seed=0).rows
    forms: dict[str, Callable[[Row], Sequence[str]]] = {
        "scrubbed": lambda row: row.scrubbed,
        "evened": lambda row: row.draft.texts,
        "cut": lambda row: [passage.text for passage in plain_passages([row], 25)],
    }
    return [(text, texts[int(row.id)][1]) for row in rows for text in forms[form](row)]


def measure(name: str, cures: list[str]) -> None:
    given, held = split(name)
    report(name, f"{len(given):,} texts given, and {len(held):,} that only the outsider holds")
    if not cures:
        for title, one in (
            ("As written", name_authors(given, held)),
            (
                "Identifiers removed",
                name_authors(prepared(given, "scrubbed"), prepared(held, "scrubbed")),
            ),
        ):
            report(
                f"  {title}", f"scikit-learn names {one.named:.1%}, and exposes {one.exposed:.1%}"
            )
    for cure in cures or CURES:
        run, released = protect(given, *CURES[cure].options)
        found = json.loads(run.output)
        report(f"  {cure}", _figures(found, run))
        unmasked = [(text.replace("[\u2026]", ""), author) for text, author in released]
        real = name_authors(unmasked, prepared(held, "cut" if found["passage_words"] else "evened"))
        report(
            "    scikit-learn",
            f"names {real.named:.1%}, or {real.rejoined:.1%} by rejoining, and exposes {real.exposed:.1%}",
            "within the reported interval",
            real.named <= found["after"]["intervals"]["named"][1],
        )
        if (target := CURES[cure].target) and name.startswith("blog"):
            met = real.named <= target and real.exposed <= 0.1 and found["words_kept"] >= 0.7
            report(
                "    Risk and words", "as above", f"{target:.0%} named, 10% exposed, 70% kept", met
            )


def _figures(found: dict[str, Any], run: Run) -> str:
    before = found["before"]
    after = found["after"]
    low, high = after["intervals"]["named"]
    return (
        f"named {before['named']:.1%} to {after['named']:.1%} ({low:.1%} to {high:.1%}; chance "
        f"{after['chance']['named']:.1%}), exposed {before['exposed']:.1%} to {after['exposed']:.1%}, "
        f"within {before['within']:.1%} to {after['within']:.1%}, rejoined {found['rejoined'] or 0:.1%}, "
        f"words kept {found['words_kept']:.1%}, masked {found['changed']:.1%}, withheld "
        f"{found['withheld']:,} of {found['withheld'] + found['released']:,}, worst tenth keeps "
        f"{found['usefulness']['worst_tenth']:.1%}, unmet {found['unmet']}, {run.seconds:.0f} s, "
        f"{run.peak_gigabytes:.1f} GB"
    )


def measure_within() -> None:
    """Mask all ten posts of each blogger, where linking within the release is hardest to end."""
    given, held = split("blog_dev")
    run, _ = protect([*given, *held])
    found = json.loads(run.output)
    report(
        "blog_dev, ten posts each",
        _figures(found, run),
        "15% within",
        found["after"]["within"] <= 0.15,
    )


def measure_task() -> None:
    """Release the table of reviews as passages, and see whether its ratings can still be learned."""
    table = data("product_reviews").with_name("review_table.csv.gz")
    with tempfile.TemporaryDirectory() as folder:
        options = ("--out", f"{folder}/release.csv", "--keep-field", "rating", "--task", "rating")
        run = timed(
            *DAS, "protect", table, *options, "--passages", "--format", "json", *BARE, *ACCEPT
        )
    found = json.loads(run.output)
    use = found["usefulness"]
    report("review_table", _figures(found, run))
    report("  Usefulness", str(use), "nine tenths of the gain", use["task"]["kept"] >= 0.9)


if __name__ == "__main__":
    parts = {"within": measure_within, "task": measure_task}
    for part in sys.argv[1:2] or [*CORPORA, *parts]:
        if part in parts:
            parts[part]()
        else:
            measure(part, sys.argv[2:])
