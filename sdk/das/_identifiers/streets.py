"""The recogniser of street addresses and postcodes."""

import re
from collections.abc import Iterator

from das._identifiers.draft import Draft, Stretch
from das._identifiers.vocabulary import words

_WORD = r"[A-ZÀ-ÞŁŚŻ\u0410-\u042f][\w'-]{1,24}+"
_ADDRESS = re.compile(
    rf"""\b\d{{1,5}}[a-zA-Z]?,?[ ](?:
        (?:(?:[NSEW]\.?|\d{{1,3}}(?:st|nd|rd|th)|{_WORD})[ ]){{1,3}}
        (?:Street|St|Avenue|Ave|Road|Rd|Lane|Ln|Boulevard|Blvd|Drive|Court|Close|Crescent|Terrace|Parkway
          |Grove|Gardens|Place|Square|Way|Mews|Highway)
        \b(?:,?[ ](?:Apt|Suite|Flat|Unit)\.?[ ]\w{{1,5}})?
      | (?:[Rr]ue|avenue|boulevard|chemin|allée)[ ](?:(?:de|du|des|la)[ ]){{0,2}}{_WORD}(?:[ ]{_WORD})?
    )
    | \b(?:[A-ZÄÖÜ][\w-]{{1,24}}(?:straße|strasse|str\.|weg|gasse|allee|straat|gatan|vägen)
        | (?:Calle|Avenida|Rua|Viale|Via|Piazza|ul\.|ulica|ул\.|улица)[ ](?:de[ ])?
          {_WORD}(?:[ ]{_WORD})?,?)[ ]\d{{1,3}}[a-z]?\b
    | \bP\.?[ ]?O\.?[ ]Box[ ]\d{{1,6}}
    | \b[A-Z]{{1,2}}\d[A-Z\d]?[ ]\d(?!GB|TB|XL|ST|ND|RD|TH)[ABD-HJLNP-UW-Z]{{2}}\b
    | (?<=,[ ])[A-Z]{{2}}[ ]{{1,2}}\d{{5}}(?:-\d{{4}})?\b""",
    re.VERBOSE,
)


_STREET_WORDS = words("""
    street st avenue ave road rd lane ln boulevard blvd drive court close crescent terrace parkway rue
    grove gardens place square way mews highway via viale piazza ul ulica ул улица
    chemin allée calle avenida rua box""")
_COMPOUND_STREETS = (
    "straße",
    "strasse",
    "str.",
    "weg ",
    "gasse",
    "allee",
    "straat",
    "gatan",
    "vägen",
)
_POSTCODE_END = re.compile(r" [0-9](?:[A-Z]{2}|[0-9]{4})")


def street_addresses(draft: Draft) -> Iterator[Stretch]:
    """Find a street with its house number, and British and American postcodes."""
    if draft.most_digits and (
        draft.words & _STREET_WORDS
        or any(ending in draft.text for ending in _COMPOUND_STREETS)
        or _POSTCODE_END.search(draft.text)
    ):
        yield from (match.span() for match in _ADDRESS.finditer(draft.text))
