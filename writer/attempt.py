"""An attempt as a `with` block, and how the requests inside that block find it."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Self

import anyio

from provider_journal.schemas.errors import JournalError
from provider_journal.writer.adapters.manual import ManualExchange
from provider_journal.writer.exchange import RequestInfo
from provider_journal.writer.open_attempt import OpenAttempt, Receipt
from provider_journal.writer.opener import Opener
from provider_journal.writer.waiting import (
    AsyncWaiter,
    BlockingWaiter,
    Waiter,
    is_own_thread,
    run_blocking,
)

_CURRENT: ContextVar[OpenAttempt | None] = ContextVar("provider_journal.attempt", default=None)


def current_attempt() -> OpenAttempt:
    attempt = _CURRENT.get()
    if attempt is None:
        raise JournalError(
            "the request was not sent, as no attempt is open here. Send it inside "
            "`with journal.attempt(...)`; in another thread, inside `with attempt.activate()`."
        )
    return attempt


class Attempt:
    """Made by `Journal.attempt`, and used once, in `with` or `async with`."""

    def __init__(self, opener: Opener) -> None:
        self._opener = opener
        self._is_used = False
        self._entered: OpenAttempt | None = None

    @property
    def receipt(self) -> Receipt:
        """There once the block is left and its evidence is committed, whatever its outcome."""
        if self._entered:
            run_blocking(self._entered.wait_for_the_close(BlockingWaiter()))
            if receipt := self._entered.receipt:
                return receipt
        raise JournalError("the attempt has no receipt: it is still open, or it was refused")

    def final_answer(self, answer: str | bytes) -> None:
        """Record what is about to be handed to the decoder."""
        if not isinstance(answer, str | bytes):
            raise TypeError(f"the final answer must be str or bytes, not {type(answer).__name__}")
        raw = answer.encode(errors="surrogatepass") if isinstance(answer, str) else answer
        self._open.add_final_answer(raw)

    def exchange(self, method: str, url: str) -> ManualExchange:
        """Record a request made without httpx. Call this before sending it."""
        return ManualExchange(self._open.begin_exchange(method, str(url), RequestInfo()))

    @contextmanager
    def activate(self) -> Iterator[None]:
        """Make this the attempt of the requests sent inside, in any thread, task or generator."""
        outer, attempt = _CURRENT.get(), self._open
        _CURRENT.set(attempt)
        try:
            yield
        finally:
            if _CURRENT.get() is attempt is not outer:  # the collector runs this in any context
                _CURRENT.set(outer)

    def __enter__(self) -> Self:
        run_blocking(self._enter(BlockingWaiter()))
        return self

    async def __aenter__(self) -> Self:
        await self._enter(AsyncWaiter())
        return self

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        waiter = BlockingWaiter() if self._may_wait(error) else None
        run_blocking(self._exit(error, waiter))

    async def __aexit__(
        self, _type: object, error: BaseException | None, _traceback: object
    ) -> None:
        if not self._may_wait(error):
            await self._exit(error, None)
            return
        with anyio.CancelScope(shield=True):  # or a cancelled anyio scope would end the wait too
            await self._exit(error, AsyncWaiter())

    @property
    def _open(self) -> OpenAttempt:
        if self._entered is None:
            raise JournalError("the attempt is not open yet: enter it with `with` or `async with`")
        return self._entered

    async def _enter(self, waiter: Waiter) -> None:
        if self._is_used:
            raise JournalError("an attempt is entered once; make another, with the next number")
        if (outer := _CURRENT.get()) and outer.is_open:
            raise JournalError(
                "an attempt is already open here, and attempts do not nest. Leave it first, or "
                "give each its own thread or task, started outside the other's block."
            )
        self._is_used = True
        self._entered = await self._opener.open(waiter)
        _CURRENT.set(self._entered)

    def _may_wait(self, error: BaseException | None) -> bool:
        """An abandoned generator is closed by a bystander, who may have a deadline of its own."""
        is_bystander = isinstance(error, GeneratorExit) and _CURRENT.get() is not self._open
        return not (is_bystander or is_own_thread())

    async def _exit(self, error: BaseException | None, waiter: Waiter | None) -> None:
        # CPython can crash if a finalizer sets a context variable while another is being set.
        if _CURRENT.get() is self._open and not isinstance(error, GeneratorExit):
            _CURRENT.set(None)
        raised = await self._open.close(error, waiter)
        if raised is not None and raised is not error:
            raise raised from error


async def open_without_a_block(attempt: Attempt) -> OpenAttempt:
    """For a server, which holds attempts across requests, and must close each itself."""
    return await attempt._opener.open(AsyncWaiter())
