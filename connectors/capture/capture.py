"""An open attempt as its requests see it, and how a request finds it."""

import os
from contextvars import ContextVar

from provider_journal.connectors.capture.deadline import Deadline, Timer
from provider_journal.connectors.capture.exchange import Exchange, Hints, whole_record
from provider_journal.connectors.capture.recorder import FRAME_INTERVAL_US, Recorder
from provider_journal.connectors.capture.redaction import path_of
from provider_journal.connectors.dialects.base import Labels
from provider_journal.schemas.errors import JournalError
from provider_journal.schemas.limits import MAX_EXCHANGES_PER_ATTEMPT
from provider_journal.schemas.records import Fact
from provider_journal.schemas.text import safe_label

# A little over the frame interval, so that a flowing stream sends its own frames.
_SILENT_FOR_US = FRAME_INTERVAL_US * 5 // 4


class Capture:
    def __init__(self, recorder: Recorder, deadline: Deadline | None) -> None:
        self.recorder = recorder
        self.deadline = deadline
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
            if len(recorder.exchanges) == MAX_EXCHANGES_PER_ATTEMPT:
                recorder.refuse(
                    f"the attempt is past the limit of {MAX_EXCHANGES_PER_ATTEMPT:,} requests; "
                    "split the work into several"
                )
            sent = Fact(
                "REQUEST_SENT",
                recorder.now(),
                len(recorder.exchanges) + 1,
                method=safe_label(method),
                path=path_of(url),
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
            source = labels or recorder.last_record or Labels()
            ids = Labels(session_id=safe_label(source.session_id), run_id=safe_label(source.run_id))
            recorder.add_record(whole_record("FINAL_ANSWER", None, recorder.now(), answer, ids))

    def sweep(self) -> None:
        """What a silent stream cannot do for itself. Runs on the journal's thread."""
        recorder = self.recorder
        recorder.channel.fail_if_stuck()
        if recorder.lock.acquire(blocking=False):  # if it is held, the stream is not silent
            try:
                if not recorder.sealed:
                    self.settle()
                    recorder.send_entries_older_than(recorder.now() - _SILENT_FOR_US)
            finally:
                recorder.lock.release()

    def settle(self, *, sealing: bool = False) -> None:
        self._exchanges = [each for each in self._exchanges if not each.settle(sealing=sealing)]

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
