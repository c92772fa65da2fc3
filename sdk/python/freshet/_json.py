"""JSON in which a number keeps its digits."""

import dataclasses
import datetime
import json
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, TypeVar

Json = dict[str, Any]
Record = TypeVar("Record")

_encode = json.JSONEncoder(allow_nan=False, ensure_ascii=False, separators=(",", ":")).encode
_decode = json.JSONDecoder(parse_float=Decimal).decode


def loads(data: bytes) -> Any:
    return _decode(data.decode())


def dumps(value: object) -> bytes:
    try:
        return _encode(value).encode()
    except TypeError:
        # The standard encoder has no way to write a Decimal as a number.
        return _exact(value).encode()


def _exact(value: object) -> str:
    if isinstance(value, Decimal):
        if not value.is_finite():
            raise ValueError(f"a number must be finite, not {value}")
        return str(value)
    if isinstance(value, datetime.date):
        return _encode(value.isoformat())
    if isinstance(value, Mapping):
        members = (f"{_encode(str(key))}:{_exact(item)}" for key, item in value.items())
        return "{" + ",".join(members) + "}"
    if isinstance(value, (list, tuple)):
        return "[" + ",".join(map(_exact, value)) + "]"
    return _encode(value)


def record(kind: type[Record], document: Json) -> Record:
    """A dataclass from the members that it knows, since a later server may send more."""
    return kind(**{field.name: document[field.name]
                   for field in dataclasses.fields(kind) if field.name in document})
