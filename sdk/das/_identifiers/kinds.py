"""The kinds of direct identifier, one finding, and how findings are replaced."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from das_linking import Span

#: The kinds that reach a person, or single one out, with no further knowledge.
CONTACT_KINDS = ("email", "phone", "handle", "bank", "card", "number", "ip", "orcid", "signature")
KINDS: tuple[str, ...] = (*CONTACT_KINDS, "url", "address", "name", "citation")

#: What a release may still hold, in words for a report.
NOT_FOUND: tuple[str, ...] = (
    "people who are described and not named, such as 'the only nurse on the night shift'",
    "employers, places, job titles and dates, outside a signature or a street address",
    "names that are ordinary words, or are written in lower case or in capitals, with no cue",
    "most names in scripts without capitals, unless a cue or an author label points to them",
    "user names with no mark or cue, and numbers of under seven digits with no cue",
    "a writer's own work where it is cited as if it were someone else's (the names in it go)",
    "anything in images, attachments, or encodings such as base64",
)


@dataclass(frozen=True)
class Identifier:
    """A direct identifier in a text. Its repr leaves the text out, so that it is safe to log."""

    kind: str
    span: Span
    text: str = field(repr=False)


def replace_identifiers(text: str, identifiers: Iterable[Identifier]) -> str:
    """Put each identifier's kind in its place, such as `[email]`."""
    pieces, done = [], 0
    for identifier in sorted(identifiers, key=lambda found: found.span.start):
        pieces += [text[done : identifier.span.start], f"[{identifier.kind}]"]
        done = identifier.span.end
    return "".join([*pieces, text[done:]])
