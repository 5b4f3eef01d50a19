"""Find direct identifiers, such as names and contact details, and replace each by its kind."""

from das._identifiers.finding import find_identifiers
from das._identifiers.kinds import CONTACT_KINDS, KINDS, NOT_FOUND, Identifier, replace_identifiers
from das._identifiers.names.model import NameModel

__all__ = [
    "CONTACT_KINDS",
    "KINDS",
    "NOT_FOUND",
    "Identifier",
    "NameModel",
    "find_identifiers",
    "replace_identifiers",
]
