"""`das inspect` shows what would be read from some files."""

from collections.abc import Iterator
from dataclasses import asdict

import das
from das.wording import count
from das_cli import flags
from das_cli.terminal import print_json, say


def inspect(
    paths: flags.Paths, reading: flags.Reading, output: flags.OutputFormat = flags.Format.TABLE
) -> None:
    """Show what would be read: columns, counts, openings and skipped files. Nothing is stored."""
    found = das.inspect_corpus(*paths, options=reading.options())
    if output == flags.Format.JSON:
        print_json(asdict(found))
        return
    authors = f" by {count(found.authors, 'author')}" if found.authors else ""
    say(f"{count(found.documents, 'document')}{authors}, from {count(found.files, 'file')}.")
    sections = {
        "Read": _choices(found),
        "First texts": (f"{one.id}: {_opening(one.text)}" for one in found.openings),
        "Labels": _labels(found),
        "Encodings guessed": (f"{path}: {name}" for path, name in found.encodings.items()),
        "Skipped": _skipped(found),
    }
    for title, section in sections.items():
        if lines := list(section):
            say("")
            say(title)
            for line in lines:
                say(f"  {line}")


def _choices(found: "das.Inspection") -> Iterator[str]:
    yield found.sentence()
    if found.columns:
        yield f"Columns: {', '.join(filter(None, found.columns))}."
    if found.unread_prose:
        yield f"Not read, though it holds prose: {', '.join(found.unread_prose)}."
    length = found.characters
    short = f" Too short to link with confidence: {found.short:,}." if found.short else ""
    yield f"Characters in a text: {length.least:,} to {length.most:,}, median {length.median:,}.{short}"


def _opening(text: str) -> str:
    words = " ".join(text.split())
    return words if len(words) <= 80 else f"{words[:79]}…"


def _labels(found: "das.Inspection") -> Iterator[str]:
    if shape := found.labels:
        texts = shape.texts_per_author
        yield f"Texts by an author: {texts.least:,} to {texts.most:,}, median {texts.median:,}."
        if shape.authors_with_one_text:
            yield f"Authors with one text, whom no audit can test: {shape.authors_with_one_text:,}."
        if shape.with_several_authors:
            yield f"Documents with several authors: {shape.with_several_authors:,}."
    if found.refusal:
        yield f"An audit would be refused. {found.refusal}"
    for warning in found.warnings:
        yield f"Warning: {warning}"


def _skipped(found: "das.Inspection") -> Iterator[str]:
    unlisted = dict(found.skipped_counts)
    for file in found.skipped:
        unlisted[file.reason] -= 1
        yield f"{file.path}: {file.reason}"
    for reason, number in unlisted.items():
        if number:
            yield f"{number:,} ({reason})"
