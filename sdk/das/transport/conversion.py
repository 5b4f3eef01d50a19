"""Converts between protobuf messages and the dataclasses that mirror them by field name."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from google.protobuf.message import Message

from das.errors import InvalidInput

M = TypeVar("M", bound=Message)
T = TypeVar("T")

# A list that may be absent travels in this wrapper.
_ID_SET = "IdSet"


def encode(value: object, message_type: type[M]) -> M:
    """Build a message from a dataclass, or from a dict of its fields."""
    try:
        return message_type(**_arguments(value, message_type.DESCRIPTOR))
    except (TypeError, ValueError) as error:
        # Protobuf's own words could quote a text.
        raise InvalidInput(
            f"A value for {message_type.__name__} has the wrong type, is out of range, "
            "or is not valid Unicode."
        ) from error


def decode(message: Message, into: type[T]) -> T:
    readers = _readers(into, message.DESCRIPTOR)  # type: ignore[arg-type]
    return into(**{name: read(message) for name, read in readers})


def _arguments(value: object, descriptor: Any) -> dict[str, Any]:
    if descriptor.name == _ID_SET:
        return {"ids": value}
    fields = value if isinstance(value, dict) else vars(value)
    return {
        name: _argument(item, descriptor.fields_by_name[name])
        for name, item in fields.items()
        if item is not None
    }


def _argument(value: Any, field: Any) -> Any:
    if field.enum_type:
        return _enum_prefix(field) + value.upper().replace("-", "_")
    if not field.message_type or isinstance(value, Mapping):
        return value
    if field.is_repeated:
        return [_arguments(item, field.message_type) for item in value]
    return _arguments(value, field.message_type)


@cache
def _readers(cls: Any, descriptor: Any) -> list[tuple[str, Callable[[Message], Any]]]:
    hints = get_type_hints(cls)
    return [
        (field.name, _reader(hints[field.name], descriptor.fields_by_name[field.name]))
        for field in dataclasses.fields(cls)
    ]


def _reader(hint: Any, field: Any) -> Callable[[Message], Any]:
    name = field.name
    optional = isinstance(hint, UnionType)
    if optional:
        (hint,) = (member for member in get_args(hint) if member is not NoneType)
    convert = _converter(hint, field)
    if optional and field.has_presence:
        return lambda message: convert(getattr(message, name)) if message.HasField(name) else None
    return lambda message: convert(getattr(message, name))


def _converter(hint: Any, field: Any) -> Callable[[Any], Any]:
    if field.message_type and field.message_type.name == _ID_SET:
        return lambda wrapper: tuple(wrapper.ids)
    if get_origin(hint) is Mapping:
        return lambda items: dict(sorted(items.items()))
    if get_origin(hint) is Sequence:
        convert = _converter(get_args(hint)[0], field)
        return lambda items: tuple(map(convert, items))
    if field.message_type:
        return lambda message: decode(message, hint)
    if field.enum_type:
        return lambda number: _member(hint, field, number)
    return lambda value: value


def _member(enum: type[Enum], field: Any, number: int) -> Enum | None:
    if number not in field.enum_type.values_by_number:
        raise InvalidInput(f"{number} is no known value for {field.name}.")
    name = field.enum_type.values_by_number[number].name
    return enum[name.removeprefix(_enum_prefix(field))] if number else None


def _enum_prefix(field: Any) -> str:
    return str(field.enum_type.values[0].name).removesuffix("UNSPECIFIED")
