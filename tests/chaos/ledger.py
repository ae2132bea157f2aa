"""Reads the writers' ledgers as they grow. Imports nothing of the product."""

import json
from dataclasses import dataclass, field


@dataclass
class Entry:
    """What one attempt's provider sent, and what its caller was told. Times are in seconds."""

    name: str  # its invocation id
    begun: float
    ids: dict[str, str]  # its tenant, source message, run and execution
    opened: float | None = None
    closing: float | None = None
    ended: float | None = None  # stays None if its writer is killed
    marks: list[str] = field(default_factory=list)  # a short hash for each record
    outcome: str | None = None
    digest: str | None = None
    count: int | None = None
    error: str | None = None

    @property
    def writer(self):
        return self.name.rpartition("-")[0]

    @property
    def longest_wait(self):
        """Of an attempt that has ended, for its opening or its close."""
        return max((self.opened or self.ended) - self.begun, self.ended - (self.closing or 1e18))


class Ledgers:
    def __init__(self, directory):
        self._directory = directory
        self._entries = {}
        self._positions = {}

    def read(self):
        """Every attempt so far, by name."""
        for path in self._directory.glob("*.ledger"):
            with path.open("rb") as ledger:
                ledger.seek(self._positions.get(path, 0))
                *lines, unfinished = ledger.read().split(b"\n")
                self._positions[path] = ledger.tell() - len(unfinished)
            for line in lines:
                self._take(**json.loads(line))
        return self._entries

    def _take(self, attempt, what, at, **details):
        if what == "begun":
            self._entries[attempt] = Entry(attempt, at, details["ids"])
        elif what == "sent":
            self._entries[attempt].marks += details["marks"]
        else:
            vars(self._entries[attempt]).update({what: at}, **details)
