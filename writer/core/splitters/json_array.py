"""Splits a JSON array that is sent one object at a time, as Google's REST streams are.

An event ends at its closing brace, and the `[` or the comma before it is its framing. The
splitter only counts braces outside strings. From the array's `]` on, or from anything else that is
not an object, the rest is the tail.
"""

import re

from provider_journal.writer.core.splitters.base import Block, event_between

_NOT_A_SEPARATOR = re.compile(rb"[^\s,]")
_NOT_AN_OPENING = re.compile(rb"[^\s\[\xef\xbb\xbf]")
_QUOTE_OR_BRACE = re.compile(rb'["{}]')
_QUOTE_OR_ESCAPE = re.compile(rb'["\\]')


class JsonArray:
    def __init__(self) -> None:
        self._held = bytearray()
        self._searched = 0
        self._object_at = 0
        self._depth = 0
        self._wanted: re.Pattern[bytes] | None = _NOT_AN_OPENING  # None in the tail

    @property
    def held_bytes(self) -> int:
        return len(self._held)

    def feed(self, chunk: bytes) -> list[Block]:
        held, blocks = self._held, []
        held += chunk
        while self._wanted and (found := self._wanted.search(held, self._searched)):
            self._searched = found.end()
            if self._ends_an_object(found[0]):
                before, raw = held[: self._object_at], held[self._object_at : self._searched]
                blocks.append(event_between(bytes(before), bytes(raw), b""))
                del held[: self._searched]
                self._searched = 0
        self._searched = max(self._searched, len(held))
        return blocks

    def finish(self) -> Block:
        return Block(bytes(self._held))

    def _ends_an_object(self, byte: bytes) -> bool:
        """Takes the byte that was searched for, and chooses what to search for next."""
        if not self._depth:
            self._object_at, self._depth = self._searched - 1, 1
            self._wanted = _QUOTE_OR_BRACE if byte == b"{" else None
        elif byte == b'"':
            is_in_string = self._wanted is _QUOTE_OR_ESCAPE
            self._wanted = _QUOTE_OR_BRACE if is_in_string else _QUOTE_OR_ESCAPE
        elif byte == b"\\":
            self._searched += 1  # the escaped byte, which may be in the next read
        else:
            self._depth += 1 if byte == b"{" else -1
            if not self._depth:
                self._wanted = _NOT_A_SEPARATOR
        return not self._depth
