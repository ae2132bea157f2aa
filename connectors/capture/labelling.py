"""Finds a response's dialect, and makes whatever that returns safe to store."""

from asyncio import CancelledError
from collections.abc import Sequence
from contextlib import suppress
from typing import get_args

from provider_journal.connectors.dialects.base import (
    BodyKind,
    Dialect,
    Labeller,
    Labels,
    ResponseHead,
)
from provider_journal.schemas.text import safe_label

# A stream may open with a ping or two that say nothing of its provider.
_EVENTS_TO_RECOGNISE_BY = 8
_NO_LABELS = Labels()
_DIALECT_FAULTS = (Exception, CancelledError)


class Labelling:
    def __init__(self, dialects: Sequence[Dialect], head: ResponseHead, known: Labels) -> None:
        self._dialects = dialects
        self._head = head
        self._labeller: Labeller | None = None
        self._tries_left = _EVENTS_TO_RECOGNISE_BY
        self._given = _NO_LABELS
        self._asked_route = False
        self.latest = known

    def read(self, event_type: str | None, raw: bytes) -> Labels:
        if self._labeller is None and self._tries_left:
            self._recognise(event_type, raw)
        try:
            given = self._labeller(event_type, raw) if self._labeller else _NO_LABELS
            if given != self._given:  # most events repeat their neighbour's
                self._accept(given)
        except _DIALECT_FAULTS:
            self._accept(_NO_LABELS)
        return self.latest

    def ids(self) -> Labels:
        """For a fragment. Before the first event, the route alone may name the session and run."""
        if not self._asked_route and self._labeller is None:
            self._asked_route = True
            self.latest = Labelling(self._dialects, self._head, self.latest).read(None, b"")
        return Labels(session_id=self.latest.session_id, run_id=self.latest.run_id)

    def _recognise(self, event_type: str | None, raw: bytes) -> None:
        self._tries_left -= 1
        for dialect in self._dialects:
            with suppress(*_DIALECT_FAULTS):
                self._labeller = dialect.labeller(self._head, event_type, raw)
            if self._labeller:
                return

    def _accept(self, given: Labels) -> None:
        self.latest = Labels(
            safe_label(given.inner_event_type),
            safe_label(given.step),
            safe_label(given.provider_time),
            safe_label(given.session_id) or self.latest.session_id,
            safe_label(given.run_id) or self.latest.run_id,
            given.body_kind if given.body_kind in get_args(BodyKind) else "HTTP_RESPONSE",
        )
        self._given = given
