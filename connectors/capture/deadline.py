"""The attempt's deadline, and how each exchange keeps it."""

import time
from collections.abc import Callable

from provider_journal.schemas.errors import DeadlineExceeded

_SLACK_S = 0.002  # some event loops keep time in whole milliseconds


class Deadline:
    def __init__(self, seconds: float) -> None:
        self.at = time.monotonic() + seconds
        self.struck = False  # it has cut something short, so the attempt cannot succeed
        self._seconds = seconds

    def strike(self) -> DeadlineExceeded:
        self.struck = True
        return DeadlineExceeded(f"the attempt's deadline of {self._seconds:g} s has passed")


class Timer:
    """When one exchange must be over."""

    def __init__(self, deadline: Deadline | None, grace_s: float) -> None:
        self.wake_reader: Callable[[], None] | None = None
        self._ends_at = deadline.at + grace_s if deadline else None
        self._make_error: Callable[[], TimeoutError] = deadline.strike if deadline else TimeoutError

    def shorten(self, seconds: float, reason: str) -> None:
        ends_at = time.monotonic() + seconds
        if self._ends_at is None or ends_at < self._ends_at:
            self._ends_at, self._make_error = ends_at, lambda: TimeoutError(reason)

    def time_left(self) -> float | None:
        """As a timeout for I/O: never zero, and never firing before the timer is due."""
        if self._ends_at is None:
            return None
        return max(self._ends_at - time.monotonic(), 0.0) + _SLACK_S

    def is_due(self) -> bool:
        return self._ends_at is not None and time.monotonic() >= self._ends_at

    def check(self) -> None:
        if self.is_due():
            raise self._make_error()

    def explain(self, error: BaseException) -> BaseException:
        """The timer's own error in place of whatever its interruption caused."""
        if not self.is_due() or not isinstance(error, Exception):
            return error
        own = self._make_error()
        if type(own) is type(error) and own.args == error.args:
            return error
        own.__cause__ = error
        return own

    def wake_reader_if_due(self) -> None:
        if self.wake_reader and self.is_due():
            wake, self.wake_reader = self.wake_reader, None
            wake()
