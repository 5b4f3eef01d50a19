"""Recall and precision of the identifier finder, and what it costs in words and time.

python -m benchmarks.identifiers [planted] [email] [blogs] [--name-model MODEL|none]
"""

import argparse
import gzip
import json
import re
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from benchmarks.common import WORK, data, report
from benchmarks.planted import plants
from das._identifiers import Identifier, NameModel, find_identifiers
from das_linking import Span

#: Labels the names in the mails. It is not the default tagger, though it had the same training data.
REFERENCE_MODEL = "dslim/bert-base-NER"
_MAILS = 300
_POSTS_WITH_MODEL = 1000
_RECALL_TARGETS = {"name": 0.95}


@dataclass(frozen=True)
class Sample:
    """A text, and the details that are known to be in it."""

    text: str
    details: list[tuple[str, Span]]


def rows(name: str) -> list[tuple[str, list[str]]]:
    with gzip.open(data(name), "rt", encoding="utf-8") as lines:
        return [(row["text"], row["authors"]) for row in map(json.loads, lines)]


def planted(seed: int = 1) -> list[Sample]:
    """Put each detail after a plain sentence. The rules were tuned with the seed 0."""
    lead = "The second part was much harder than the first. "
    return [
        Sample(
            lead + plant.text, [(plant.kind, Span(len(lead) + plant.start, len(lead) + plant.end))]
        )
        for plant in plants(100, seed)
    ]


def mails() -> list[Sample]:
    """Label mails by the odd-numbered authors, on whom nothing was tuned, with other tools."""
    import phonenumbers
    from linkify_it import LinkifyIt

    texts = [text for text, authors in rows("email") if int(authors[0][1:]) % 2][:_MAILS]
    samples, linkify = [], LinkifyIt()
    for text, names in zip(texts, _model_labelled_names(texts), strict=True):
        details = [
            ("email" if link.schema == "mailto:" else "url", Span(link.index, link.last_index))
            for link in linkify.match(text) or ()
        ]
        calls = phonenumbers.PhoneNumberMatcher(text, "US")
        details += [("phone", Span(call.start, call.end)) for call in calls]
        details += [
            ("name", name) for name in names if re.match(r"\w\w", text[name.start : name.end])
        ]
        samples.append(Sample(text, details))
    return samples


def _model_labelled_names(texts: Sequence[str]) -> list[list[Span]]:
    saved = WORK / f"email-names-{len(texts)}.json"
    if not saved.exists():
        from das_embedder.names import NameTagger

        pieces = [list(re.finditer(r"(?:\S+\s*){1,120}", text)) for text in texts]
        tags = iter(NameTagger(REFERENCE_MODEL).find_names([p[0] for row in pieces for p in row]))
        spans = [
            [(p.start() + name.start, p.start() + name.end) for p in row for name in next(tags)]
            for row in pieces
        ]
        WORK.mkdir(parents=True, exist_ok=True)
        saved.write_text(json.dumps(spans))
    return [[Span(*span) for span in row] for row in json.loads(saved.read_text())]


def is_gone(text: str, detail: Span, found: Iterable[Identifier]) -> bool:
    """Say whether every letter and digit of a detail is replaced, under whatever kind."""
    covered = {place for one in found for place in range(one.span.start, one.span.end)}
    return all(
        place in covered or not text[place].isalnum() for place in range(detail.start, detail.end)
    )


def score(what: str, samples: Sequence[Sample], model: NameModel | None) -> None:
    """Report by kind how many details went, and how many findings touch a known detail."""
    known, gone, made, right = (Counter[str]() for _ in range(4))
    everything = find_identifiers([sample.text for sample in samples], name_model=model)
    for sample, found in zip(samples, everything, strict=True):
        for kind, detail in sample.details:
            known[kind] += 1
            gone[kind] += is_gone(sample.text, detail, found)
        for one in found:
            made[one.kind] += 1
            right[one.kind] += any(
                detail.start < one.span.end and one.span.start < detail.end
                for _, detail in sample.details
            )
    for kind in sorted(known):
        recall, target = gone[kind] / known[kind], _RECALL_TARGETS.get(kind, 1.0)
        figures = f"recall {recall:.1%} of {known[kind]}, precision {right[kind]} of {made[kind]}"
        report(f"{what}, {kind}", figures, f"{target:.0%}", recall >= target)


def blogs(model: NameModel | None) -> None:
    """Report the share of words that go, and the processor time, loading of word lists included."""
    posts = rows("blog_dev")[: _POSTS_WITH_MODEL if model else None]
    texts = [text for text, _ in posts]
    started = time.process_time()
    found = find_identifiers(texts, [authors for _, authors in posts], name_model=model)
    seconds = time.process_time() - started
    lost = sum(len(one.text.split()) for row in found for one in row)
    share = lost / sum(len(text.split()) for text in texts)
    what = f"blog_dev, {len(texts)} posts"
    report(f"{what}, words lost", f"{share:.2%}", "about 3%", share <= 0.033)
    report(f"{what}, processor time", f"{seconds:.0f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["planted", "email", "blogs"])
    parser.add_argument("--name-model", default="none")
    arguments = parser.parse_args()
    model = None
    if arguments.name_model != "none":
        from das_embedder.names import NameTagger

        model = NameTagger(arguments.name_model)
    if "planted" in arguments.parts:
        score("planted", planted(), model)
    if "email" in arguments.parts:
        score("email", mails(), model)
    if "blogs" in arguments.parts:
        blogs(model)


if __name__ == "__main__":
    main()
