"""An open attempt as its requests see it, and how a request finds it."""

import os
from contextvars import ContextVar

from provider_journal.connectors.capture.arrivals import Arrival
from provider_journal.connectors.capture.deadline import Deadline, Timer
from provider_journal.connectors.capture.exchange import Exchange, Hints
from provider_journal.connectors.capture.outcomes import outcome_of, type_of
from provider_journal.connectors.capture.recorder import Recorder
from provider_journal.connectors.capture.redaction import request_path
from provider_journal.connectors.capture.sse import Block
from provider_journal.connectors.dialects.base import Labels
from provider_journal.schemas.errors import JournalError
from provider_journal.schemas.limits import MAX_EXCHANGES_PER_ATTEMPT
from provider_journal.schemas.records import Fact
from provider_journal.schemas.text import safe_label

# An entry this old leaves at the link's next tick, so a killed writer loses some 150 ms.
# Shorter costs the writer and the worker more for each record.
FRAME_INTERVAL_US = 100_000


class Capture:
    def __init__(self, recorder: Recorder, deadline: Deadline | None) -> None:
        self.recorder = recorder
        self.deadline = deadline
        self.exchange_count = 0
        self._abandoned_with: BaseException | None = None
        self._pid = os.getpid()
        self._exchanges: list[Exchange] = []  # those that have not ended

    @property
    def is_open(self) -> bool:
        """False too in a forked child, which has the attempt but not its connections."""
        return not self.recorder.sealed and self._pid == os.getpid()

    def begin_exchange(self, method: str, url: str, hints: Hints, *, resuming: bool) -> Exchange:
        """Raises, so that the request is not sent, unless its response can be kept."""
        self._check_process()
        recorder, timer = self.recorder, Timer(self.deadline, hints.grace_s)
        with recorder.lock:
            recorder.check()
            timer.check()
            self.settle()
            if self.exchange_count == MAX_EXCHANGES_PER_ATTEMPT:
                recorder.refuse(
                    f"the attempt is past the limit of {MAX_EXCHANGES_PER_ATTEMPT:,} requests; "
                    "split the work into several"
                )
            self.exchange_count += 1
            sent = Fact(
                "REQUEST_SENT",
                recorder.now(),
                self.exchange_count,
                method=safe_label(method),
                path=request_path(url),
                resumed_after=recorder.last_event_sequence if resuming else None,
            )
            recorder.add_fact(sent)
            self._exchanges.append(Exchange(recorder, sent, hints, timer))
            return self._exchanges[-1]

    def add_final_answer(self, answer: bytes, labels: Labels | None = None) -> None:
        """Without labels, it gets the session and run of the record before it."""
        self._check_process()
        recorder = self.recorder
        with recorder.lock:
            recorder.check()
            self.settle()
            recorder.add(Arrival("FINAL_ANSWER", None, recorder.now(), Block(answer), labels))

    def sweep(self) -> None:
        """Send the frame if it is due. Runs on the journal's thread, for all attempts in a row.

        Their frames thus share requests to Kafka, and a silent stream's leave too.
        """
        recorder = self.recorder
        recorder.channel.fail_if_stuck()
        if recorder.lock.acquire(blocking=False):  # or at the next tick
            try:
                if not recorder.sealed:
                    self._send_what_is_due()
            except BaseException as error:  # the thread serves the other attempts too
                reason = f"a frame could not be made ({type(error).__name__})"
                recorder.refusal = recorder.refusal or JournalError(reason)
            finally:
                recorder.lock.release()

    def abandon(self, error: BaseException | None) -> None:
        """Have the next sweep close the attempt. Takes no lock."""
        self._abandoned_with = error or GeneratorExit()

    def settle(self, *, sealing: bool = False) -> None:
        self._exchanges = [each for each in self._exchanges if not each.settle(sealing=sealing)]

    def has_only_unanswered_exchanges(self) -> bool:
        """Those have neither a response nor a failure to show."""
        waiting = sum(not (each.has_response or each.has_ended) for each in self._exchanges)
        return 0 < waiting == self.exchange_count

    def _send_what_is_due(self) -> None:
        recorder, link, error = self.recorder, self.recorder.channel.link, self._abandoned_with
        self.settle(sealing=error is not None)
        if error is not None:
            link.sweeps.discard(self.sweep)
            recorder.channel.send(recorder.seal(outcome_of(error), type_of(error))[0])
        else:
            interval_us = 0 if link.failure else FRAME_INTERVAL_US  # its last tick
            recorder.send_entries_older_than(recorder.now() - interval_us)

    def _check_process(self) -> None:
        if self._pid != os.getpid():
            raise JournalError("the attempt was opened before this process forked; open its own")


CURRENT: ContextVar[Capture | None] = ContextVar("provider_journal.attempt", default=None)


def current_capture() -> Capture:
    capture = CURRENT.get()
    if capture is None:
        raise JournalError(
            "the request was not sent, as no attempt is open here. Send it inside "
            "`with journal.attempt(...)`; in another thread, inside `with attempt.activate()`."
        )
    return capture
