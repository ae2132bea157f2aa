"""The wait for one frame's receipt, and what to tell the caller when none comes."""

import asyncio
import threading
import time
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec.structs import replace

from provider_journal.connectors.kafka.link import Link
from provider_journal.schemas.errors import AttemptExists, JournalError
from provider_journal.schemas.frames import Frame
from provider_journal.schemas.replies import Reply, Verdict

if TYPE_CHECKING:
    from provider_journal.connectors.kafka.channel import Channel

# A worker can die between its commit and its reply. A repeated frame is answered again.
_RESEND_AFTER_S = 1.0
# The worker repeats DATABASE_UNAVAILABLE every second while it holds.
_NOTICE_HOLDS_S = 3.0


class Wait:
    def __init__(self, channel: "Channel", frame: Frame) -> None:
        self.may_still_land = False  # sent, and not refused for good
        self._channel = channel
        self._link = channel.link
        self._frame = frame
        self._answer: Future[None] = Future()
        self._sending = threading.Lock()
        self._sent_at: float | None = None
        self._reached_kafka = False
        self._saw_hole = False
        self._link.waiters[frame.writer_id] = self
        self.nudge()

    def result(self) -> None:
        """Returns once the frame is committed; otherwise raises JournalError."""
        try:
            self._answer.result(self._link.timeout_s)
        except TimeoutError:
            raise self._explain_silence() from None
        finally:
            self._withdraw()

    async def aresult(self) -> None:
        try:
            async with asyncio.timeout(self._link.timeout_s):
                await asyncio.wrap_future(self._answer)
        except TimeoutError:
            raise self._explain_silence() from None
        finally:
            self._withdraw()

    def nudge(self) -> None:
        """Send the frame when the link is ready, and again while no reply comes."""
        link, channel = self._link, self._channel
        with self._sending:
            is_ready = link.reply_partition is not None and not link.failure
            if is_ready and not self._answer.done() and self._is_due():
                self._sent_at, self.may_still_land = time.monotonic(), True
                channel.send(replace(self._frame, reply_partition=link.reply_partition))
        if channel.failure or link.failure:
            self._settle(channel.failure or JournalError(link.failure))

    def hear(self, reply: Reply) -> None:
        if reply.number != self._frame.number:
            return
        if reply.verdict == "COMMITTED":
            self._settle(None)
        elif reply.verdict == "HOLE":  # the missing frame may be on a partition that is behind
            self._saw_hole = True
        else:
            self.may_still_land = False
            self._settle(self._refusal(reply.verdict))

    def _is_due(self) -> bool:
        if self._sent_at is None:
            return True
        delivered = self._channel.all_delivered
        self._reached_kafka |= delivered
        return delivered and time.monotonic() - self._sent_at > _RESEND_AFTER_S

    def _settle(self, error: JournalError | None) -> None:
        with suppress(InvalidStateError):  # settled already, or withdrawn
            if error:
                self._answer.set_exception(error)
            else:
                self._answer.set_result(None)

    def _withdraw(self) -> None:
        with self._sending:
            self._answer.cancel()
            self._link.waiters.pop(self._frame.writer_id, None)

    def _explain_silence(self) -> JournalError:
        link = self._link
        waited = f"no receipt came within {link.timeout_s:g} s"
        if time.monotonic() - link.database_unavailable_at < _NOTICE_HOLDS_S:
            return JournalError(
                f"{waited}: the worker cannot write to Postgres. Check the database."
            )
        if not self._reached_kafka:
            return kafka_is_silent(link)
        if self._saw_hole:
            return JournalError(
                f"{waited}: an earlier frame of the attempt is missing from the journal. "
                "Look at `provider-journal quarantine list`."
            )
        return JournalError(
            f"{waited}: Kafka took the frame, but no worker answered. Check that "
            "`provider-journal worker` is running and keeping up."
        )

    def _refusal(self, verdict: Verdict) -> JournalError:
        who = self._frame.identity
        if verdict == "ATTEMPT_EXISTS":
            return AttemptExists(
                f"attempt {who.attempt} of execution {who.execution_id!r} is already in the "
                "journal; use the next attempt number"
            )
        if verdict == "RUN_CONFLICT":
            return JournalError(
                f"run {who.processing_run_id!r} is in the journal with another source_message_id "
                "or replay_id, or its replay_id belongs to another run; check the ids"
            )
        if verdict == "EXPIRED":
            return JournalError(
                f"the retention of run {who.processing_run_id!r} has passed; start a new run"
            )
        return JournalError(
            "the worker could not store the frame; `provider-journal quarantine list` says why"
        )


def kafka_is_silent(link: Link) -> JournalError:
    complaint = f" (last error: {link.kafka_complaint})" if link.kafka_complaint else ""
    return JournalError(
        f"the Kafka broker at {link.address} did not answer within {link.timeout_s:g} s"
        f"{complaint}. Check that it is running, and the journal URL."
    )
