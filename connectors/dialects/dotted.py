"""Reads JSON fields that a setting names by a dotted path, such as `messages.-1.content`."""

import json
from decimal import Decimal
from typing import Any

import msgspec

_DECODER = msgspec.json.Decoder(float_hook=Decimal)
_FLOAT_DECODER = msgspec.json.Decoder()


def parse(raw: bytes | str, *, keeps_digits: bool = True) -> Any:
    """None unless `raw` is JSON. With `keeps_digits`, an amount such as 1.10 is a Decimal."""
    try:
        return (_DECODER if keeps_digits else _FLOAT_DECODER).decode(raw)
    except (ValueError, RecursionError, ArithmeticError):
        pass
    try:  # msgspec refuses half a surrogate pair, which JavaScript servers do send
        return json.loads(raw, parse_float=Decimal if keeps_digits else float)
    except (ValueError, RecursionError, ArithmeticError):
        return None


def value_at(document: Any, path: str) -> Any:
    """None if there is nothing at `path`. The empty path is the whole document."""
    for name in path.split(".") if path else ():
        if isinstance(document, dict):
            document = document.get(name)
        elif isinstance(document, list):
            try:
                document = document[int(name)]
            except (ValueError, IndexError):
                return None
        else:
            return None
    return document


def text_at(document: Any, path: str) -> str | None:
    """A string, or a number as text: ids and times come as either."""
    value = value_at(document, path)
    return str(value) if type(value) in (str, int, Decimal) else None


def nest(fields: dict[str, Any]) -> dict[str, Any]:
    """The object that has each value at its path."""
    document: dict[str, Any] = {}
    for path, value in fields.items():
        *parents, name = path.split(".")
        holder = document
        for parent in parents:
            holder = holder.setdefault(parent, {})
        holder[name] = value
    return document
