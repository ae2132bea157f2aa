r"""An event's framing: its block with `%s` in place of each data value.

    id: 7\nevent: delta\ndata: %s\n\n

`%`, NUL and bytes above 127 are percent-encoded, so a framing is always storable text and `%s`
is never anything but a slot.
"""

import re
from urllib.parse import unquote_to_bytes

SLOT = b"%s"

_NEEDS_ESCAPE = re.compile(rb"[%\x00\x80-\xff]+")


def escape(piece: bytes) -> bytes:
    return _NEEDS_ESCAPE.sub(_percent_encode, piece)


def _percent_encode(run: re.Match[bytes]) -> bytes:
    return b"%" + run[0].hex("%").upper().encode()


def unescape(piece: str) -> bytes:
    return unquote_to_bytes(piece)


def rebuild(framing: str | None, raw: bytes) -> bytes:
    """The bytes that a record took up in its response body."""
    if framing is None:
        return raw
    first, *after_slots = framing.split("%s")
    body = bytearray(unescape(first))
    for value, piece in zip(raw.split(b"\n"), after_slots, strict=True):
        body += value
        body += unescape(piece)
    return bytes(body)
