"""Lists of given names, family names and places, gathered from Faker's locales and `nicknames`."""

import importlib
import pkgutil
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from das._identifiers.vocabulary import PLACES

_FAMILIAR_LOCALES = ("en_US", "en_GB")
_NO_ACCENTS = {
    **dict.fromkeys(range(0x300, 0x370)),
    **str.maketrans({"ø": "o", "ł": "l", "đ": "d", "\u0131": "i"}),
}


@dataclass(frozen=True, repr=False)
class Gazetteer:
    """Sets of single words, each as `folded` gives it."""

    given: frozenset[str]
    family: frozenset[str]
    #: The names of both sorts that are common where English is spoken.
    familiar: frozenset[str]
    places: frozenset[str]


def folded(word: str) -> str:
    """Drop a word's case and accents, so that "Müller" and "MULLER" are one."""
    if word.isascii():
        return word.lower()
    bare = unicodedata.normalize("NFD", word.casefold()).translate(_NO_ACCENTS)
    return unicodedata.normalize("NFC", bare)


@cache
def gazetteer() -> Gazetteer:
    """Load the lists, which takes about a second."""
    import faker.providers.person

    locales = [module.name for module in pkgutil.iter_modules(faker.providers.person.__path__)]
    given = _names(locales, "first_")
    usual = _names(_FAMILIAR_LOCALES, "first_")
    nicknames = frozenset(short for name in usual for short in short_forms(name))
    familiar = usual | _names(_FAMILIAR_LOCALES, "last_") | (nicknames & given)
    return Gazetteer(given | nicknames, _names(locales, "last_"), familiar, _single(_places()))


def short_forms(name: str) -> set[str]:
    """Give the nicknames of a given name in lower case."""
    return _nicknames().get(name, set())


@cache
def _nicknames() -> dict[str, set[str]]:
    from nicknames import NickNamer

    return dict(NickNamer().nickname_lookup)


def _names(locales: Iterable[str], prefix: str) -> frozenset[str]:
    names: list[object] = []
    for locale in locales:
        provider = importlib.import_module(f"faker.providers.person.{locale}").Provider
        for attribute, listing in vars(provider).items():
            if prefix in attribute and isinstance(listing, tuple | list | dict):
                names += listing
    return _single(names)


def _places() -> Iterator[str]:
    from faker.providers.address import en_AU, en_CA, en_GB, en_US
    from faker.providers.date_time import Provider as Dates
    from faker.providers.geo import Provider as Towns
    from faker.providers.person import Provider as People

    yield from (*en_US.Provider.states, *en_US.Provider.countries, *en_GB.Provider.counties)
    yield from PLACES
    yield from People.language_names  # No places, but like them they have a capital and are no one.
    yield from (*en_CA.Provider.provinces, *en_AU.Provider.states)
    yield from (town for _, _, town, _, _ in Towns.land_coords)
    for country in Dates.countries:
        yield country.capital
        yield from (zone.rpartition("/")[2] for zone in country.timezones)


def _single(entries: Iterable[object]) -> frozenset[str]:
    return frozenset(
        folded(entry) for entry in entries if isinstance(entry, str) and " " not in entry
    )
