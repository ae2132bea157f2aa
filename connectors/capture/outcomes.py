"""Reads how something ended from its exception. Only the type is ever stored."""

from collections.abc import Iterator

import httpx
import httpx2

from provider_journal.schemas.errors import JournalError
from provider_journal.schemas.records import Ending, Outcome
from provider_journal.schemas.text import safe_label

_TIMEOUTS = (TimeoutError, httpx.TimeoutException, httpx2.TimeoutException)


def outcome_of(error: BaseException | None) -> Outcome:
    if error is None:
        return "SUCCEEDED"
    if not isinstance(error, Exception):
        return "CANCELLED"
    if isinstance(error, JournalError):  # also when it was the journal that took too long
        return "FAILED"
    return "TIMED_OUT" if caused_by(error, _TIMEOUTS) else "FAILED"


def ending_of(error: BaseException) -> Ending:
    if isinstance(error, JournalError):
        return "REFUSED"
    if not isinstance(error, Exception):
        return "CANCELLED"
    return "TIMED_OUT" if isinstance(error, _TIMEOUTS) else "BROKEN"


def type_of(error: BaseException | None) -> str | None:
    return None if error is None else safe_label(type(error).__name__)


def caused_by(error: BaseException, types: type | tuple[type, ...]) -> bool:
    return any(isinstance(link, types) for link in _chain(error))


def _chain(error: BaseException) -> Iterator[BaseException]:
    seen: set[int] = set()
    waiting: list[BaseException | None] = [error]
    while waiting:
        link = waiting.pop()
        if link is None or id(link) in seen:
            continue
        seen.add(id(link))
        yield link
        waiting += (link.__cause__, link.__context__)
        if isinstance(link, BaseExceptionGroup):
            waiting += link.exceptions
