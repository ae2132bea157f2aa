"""Keeps everything that an LLM or agent provider returns. These names are public."""

from provider_journal.connectors.capture.attempt import Attempt, Receipt
from provider_journal.connectors.capture.journal import Journal
from provider_journal.connectors.capture.transport import instrument
from provider_journal.connectors.dialects.base import Dialect, Labels, ResponseHead
from provider_journal.schemas.errors import AttemptExists, DeadlineExceeded, JournalError
from provider_journal.schemas.identity import Run

__all__ = [
    "Attempt",
    "AttemptExists",
    "DeadlineExceeded",
    "Dialect",
    "Journal",
    "JournalError",
    "Labels",
    "Receipt",
    "ResponseHead",
    "Run",
    "instrument",
]
