"""A request's place in an attempt, and the three waits for a receipt."""

from collections.abc import Callable
from typing import Protocol

from provider_journal.proxy.metrics import Metrics
from provider_journal.schemas.errors import JournalError
from provider_journal.writer.attempt import Attempt, open_without_a_block
from provider_journal.writer.open_attempt import OpenAttempt, Receipt
from provider_journal.writer.waiting import AsyncWaiter

Interrupt = Callable[[BaseException], None]  # stops the request, for that reason


class Recording(Protocol):
    """One request's part in an attempt. Its methods raise JournalError when no receipt comes."""

    async def begin(self, interrupt: Interrupt) -> OpenAttempt: ...

    async def end(self, error: BaseException | None) -> str | None:
        """Returns once a receipt covers the ended exchange, with the digest if there is one."""


class OwnAttempt:
    def __init__(self, attempt: Attempt, metrics: Metrics) -> None:
        self._attempt, self._metrics = attempt, metrics

    async def begin(self, interrupt: Interrupt) -> OpenAttempt:
        self._open = await open_attempt(self._attempt, self._metrics)
        return self._open

    async def end(self, error: BaseException | None) -> str:
        return (await close_attempt(self._open, error, self._metrics)).digest


async def open_attempt(attempt: Attempt, metrics: Metrics) -> OpenAttempt:
    with metrics.receipt_seconds.labels("open").time():
        return await open_without_a_block(attempt)


async def confirm(attempt: OpenAttempt, metrics: Metrics) -> None:
    with metrics.receipt_seconds.labels("hold").time():
        await attempt.confirm(AsyncWaiter())


async def close_attempt(
    attempt: OpenAttempt, error: BaseException | None, metrics: Metrics
) -> Receipt:
    with metrics.receipt_seconds.labels("close").time():
        await attempt.close(error, AsyncWaiter())
    if attempt.receipt is None:
        raise attempt.failure or JournalError("the attempt has no receipt")
    return attempt.receipt
