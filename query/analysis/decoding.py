"""A record's content as JSON events. A body may be a stream that was stored as one record."""

import json
import re
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec

from provider_journal.query.analysis.aws_events import messages_in
from provider_journal.writer.core.splitters.sse import ServerSentEvents

DONE = object()  # stands for the data `[DONE]`

_SSE = re.compile(r"\s*(?:data|event|id|retry)?:")
_LINE = re.compile(r"[^\n]+")
_SEPARATOR = re.compile(r"[\s,]*")
_PIECE_CHARS = 64 * 1024
_decode = msgspec.json.Decoder().decode
_decode_next = json.JSONDecoder().raw_decode


def parse(text: str) -> Any:
    """None unless `text` is JSON, or `[DONE]`."""
    if text == "[DONE]":
        return DONE
    try:
        return _decode(text)
    except (ValueError, RecursionError):
        pass
    try:  # msgspec refuses half a surrogate pair, which JavaScript servers do send
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def events_in_body(text: str) -> Iterator[tuple[str, Any]]:
    """Each with its SSE type: those of an event stream, a JSON array, JSON lines, or one value."""
    if _SSE.match(text):
        splitter = ServerSentEvents()
        for start in range(0, len(text), _PIECE_CHARS):
            for block in splitter.feed(text[start : start + _PIECE_CHARS].encode()):
                if block.framing:
                    yield block.event_type or "", parse(block.raw.decode(errors="replace"))
    elif (text := text.lstrip()).startswith("["):
        yield from (("", element) for element in _elements(text))
    elif (whole := parse(text)) is not None:
        yield "", whole
    elif text.startswith('{"'):
        yield from (("", parse(line[0])) for line in _LINE.finditer(text))


def events_in_binary(encoded: str) -> Iterator[tuple[str, Any]]:
    """Those of an AWS event stream, from a record's base64. Anything else has none."""
    with suppress(ValueError):
        for headers, payload in messages_in(b64decode(encoded)):
            name = headers.get(b":event-type", b"error").decode()
            data = parse(payload.decode())
            if name == "chunk" and isinstance(data, dict):  # InvokeModel wraps its model's events
                name, data = "", parse(b64decode(str(data.get("bytes"))).decode())
            yield name, data


def _elements(array: str) -> Iterator[Any]:
    """As many as came whole, as the array may have been cut short."""
    position = 1
    while separator := _SEPARATOR.match(array, position):
        try:
            element, position = _decode_next(array, separator.end())
        except (ValueError, RecursionError):
            return
        yield element
