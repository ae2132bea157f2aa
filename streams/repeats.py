"""Keeps a fault in Kafka from flooding the log: its clients report every retry."""

import logging
import re
import time

QUIET_S = 30.0

_KAFKA_LOGGERS = (
    "aiokafka",
    "faust",
    "provider_journal.kafka",
    "provider_journal.connectors.kafka",
)
_NUMBER = re.compile(r"\d+")
_MAX_REMEMBERED = 1000


class Repeats(logging.Filter):
    """Passes a line once in QUIET_S. Lines that differ only in numbers count as the same."""

    def __init__(self) -> None:
        super().__init__()
        self._seen: dict[str, tuple[float, int]] = {}  # when it last passed, and repeats since

    def filter(self, record: logging.LogRecord) -> bool:
        if not record.name.startswith(_KAFKA_LOGGERS):
            return True
        text, now = record.getMessage(), time.monotonic()
        line = _NUMBER.sub("", text)
        passed_at, repeats = self._seen.get(line, (-QUIET_S, 0))
        if now - passed_at < QUIET_S:
            self._seen[line] = (passed_at, repeats + 1)
            return False
        if len(self._seen) >= _MAX_REMEMBERED:
            self._seen.clear()
        self._seen[line] = (now, 0)
        if repeats:
            record.msg, record.args = f"{text} (and {repeats} times since it was last logged)", ()
        return True
