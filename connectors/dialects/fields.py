"""What the dialects share for reading a few fields of JSON and skipping the rest.

A field of an odd shape should cost only its own label. So a label is declared `Any` (what is not
text is stored as null), and a nested value as `Shape | NotObject` or `list[Shape] | NotList`.
"""

from typing import Any, TypeVar

import msgspec

from provider_journal.schemas.limits import MAX_LABEL_CHARS

NotObject = list[Any] | str | float | bool | None
NotList = dict[str, Any] | str | float | bool | None

ABSENT = msgspec.Raw(b"null")
ERROR = "error"  # every dialect's inner type for an error, so that one filter finds them all

T = TypeVar("T")

_decode_string = msgspec.json.Decoder(str).decode


class Fields(msgspec.Struct, gc=False):
    """The base of every shape. Decoded JSON has no cycles for the collector to find."""


def spelled(value: msgspec.Raw) -> str | None:
    """A string's text, or a number's very digits: 1.10 stays "1.10"."""
    token = bytes(value)
    if token[0] == ord('"'):
        return _decode_string(token)
    return token.decode() if token[0] in b"-0123456789" else None


def first(items: list[Any] | NotList, shape: type[T]) -> T | None:
    return items[0] if isinstance(items, list) and items and isinstance(items[0], shape) else None


class OpenSteps:
    """The names of running steps, by the index or id that their later events refer to them by."""

    _MOST = 1024

    def __init__(self) -> None:
        self._names: dict[object, str] = {}

    def start(self, key: object, name: object) -> None:
        if isinstance(key, int | str | None) and isinstance(name, str) and name:
            if len(self._names) == self._MOST:
                del self._names[next(iter(self._names))]
            self._names[key] = name[:MAX_LABEL_CHARS]

    def get(self, key: object) -> str | None:
        return self._names.get(key) if self._names and isinstance(key, int | str | None) else None
