"""Attempts that a caller opens and closes itself, with any number of requests between."""

import asyncio
import secrets
import time
from collections import OrderedDict
from dataclasses import dataclass

from provider_journal.proxy.attempts import Interrupt, close_attempt, confirm, open_attempt
from provider_journal.proxy.capacity import Capacity, Share
from provider_journal.proxy.errors import Conflict, NoReceipt, NotFound, ProxyError, for_the_caller
from provider_journal.proxy.metrics import Metrics
from provider_journal.proxy.outcomes import AttemptClosed
from provider_journal.schemas.errors import DeadlineExceeded, JournalError
from provider_journal.schemas.identity import Identity
from provider_journal.writer.attempt import Attempt
from provider_journal.writer.core.outcomes import outcome_of
from provider_journal.writer.open_attempt import OpenAttempt

REMEMBERED_CLOSES = 10_000

_NO_REQUEST = "it had no request, so it has no evidence. Send its id in Journal-Attempt-Id."


@dataclass(frozen=True)
class Closed:
    """What is remembered, so that a close can be asked for again."""

    identity: Identity
    result: dict[str, object] | ProxyError


class WholeAttempt:
    def __init__(self, attempt: OpenAttempt, metrics: Metrics) -> None:
        self.attempt, self.identity, self.metrics = attempt, attempt.identity, metrics
        self.failure: BaseException | None = None  # as its caller posted it
        self.closing: asyncio.Task[Closed] | None = None
        self.parts: set[Part] = set()
        self.has_had_a_request = False

    def check_is_open(self) -> None:
        if self.closing:
            raise Conflict("the attempt is being closed. Open another.")

    async def add_final_answer(self, answer: bytes) -> None:
        self.check_is_open()
        self.attempt.add_final_answer(answer)
        await confirm(self.attempt, self.metrics)

    async def close(self, cut_by: BaseException | None) -> Closed:
        """`cut_by` is given when it is not the caller who closes it."""
        for part in (parts := list(self.parts)):
            part.interrupt(cut_by or AttemptClosed())
        for part in parts:
            await part.has_ended.wait()
        error, deadline = self.failure or cut_by, self.attempt.deadline
        if not error and deadline and deadline.has_expired:
            error = cut_by = deadline.expire()
        try:
            receipt = await close_attempt(self.attempt, error, self.metrics)
        except JournalError as failure:
            why = failure if error or self.has_had_a_request else _NO_REQUEST
            return Closed(self.identity, NoReceipt(f"the attempt has failed: {why}"))
        if isinstance(cut_by, DeadlineExceeded) and not self.failure:
            return Closed(self.identity, for_the_caller(cut_by))
        if cut_by and not self.failure:
            return Closed(self.identity, Conflict("the proxy shut down. Open another attempt."))
        result = {"digest": receipt.digest, "record_count": receipt.record_count}
        return Closed(self.identity, {"outcome": outcome_of(error), **result})


class Part:
    """One request's `Recording` in a whole attempt."""

    interrupt: Interrupt

    def __init__(self, whole: WholeAttempt) -> None:
        self.has_ended = asyncio.Event()
        self._whole = whole

    async def begin(self, interrupt: Interrupt) -> OpenAttempt:
        self.interrupt = interrupt
        self._whole.check_is_open()
        self._whole.parts.add(self)
        self._whole.has_had_a_request = True
        return self._whole.attempt

    async def end(self, error: BaseException | None) -> None:
        try:
            await confirm(self._whole.attempt, self._whole.metrics)
        finally:
            self._whole.parts.discard(self)
            self.has_ended.set()


class WholeAttempts:
    """Those of one process. An id starts with that process's number."""

    def __init__(self, process: int, capacity: Capacity, metrics: Metrics) -> None:
        self.open: dict[str, WholeAttempt] = {}
        self.count = 0  # with those that are being opened
        self._process, self._capacity, self._metrics = process, capacity, metrics
        self._resources: dict[str, tuple[Share, asyncio.TimerHandle]] = {}
        self._closed: OrderedDict[str, Closed] = OrderedDict()

    async def add(self, unopened: Attempt) -> str:
        """Opens it, and returns its id."""
        share = self._capacity.for_an_attempt()
        self.count += 1
        try:
            attempt = await open_attempt(unopened, self._metrics)
        except BaseException:
            self.count -= 1
            share.release()
            raise
        attempt_id, deadline = f"{self._process}-{secrets.token_hex(16)}", attempt.deadline
        assert deadline
        timer = asyncio.get_running_loop().call_later(
            deadline.at - time.monotonic(), lambda: self.close(attempt_id, deadline.expire())
        )
        self.open[attempt_id] = WholeAttempt(attempt, self._metrics)
        self._resources[attempt_id] = share, timer
        return attempt_id

    def find(self, attempt_id: str) -> WholeAttempt | Closed:
        if found := self.open.get(attempt_id) or self._closed.get(attempt_id):
            return found
        raise NotFound(
            "this proxy has no attempt with that id. Every request of an attempt must reach the "
            "replica that opened it, and a restart ends it. Open another."
        )

    def close(self, attempt_id: str, cut_by: BaseException | None = None) -> asyncio.Task[Closed]:
        """Of an open attempt. Whoever comes second gets the first one's close."""
        whole = self.open[attempt_id]
        whole.closing = whole.closing or asyncio.create_task(self._close(attempt_id, cut_by))
        return whole.closing

    async def _close(self, attempt_id: str, cut_by: BaseException | None) -> Closed:
        share, timer = self._resources.pop(attempt_id)
        timer.cancel()
        try:
            self._closed[attempt_id] = closed = await self.open[attempt_id].close(cut_by)
        finally:
            del self.open[attempt_id]
            self.count -= 1
            share.release()
        if len(self._closed) > REMEMBERED_CLOSES:
            self._closed.popitem(last=False)
        return closed


def still_open(found: WholeAttempt | Closed) -> WholeAttempt:
    if isinstance(found, WholeAttempt):
        found.check_is_open()
        return found
    if isinstance(found.result, ProxyError):
        raise type(found.result)(*found.result.args)
    raise Conflict("the attempt is closed. Open another.")
