"""An attempt: entering and leaving both wait until Postgres has the evidence."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self

from msgspec.structs import replace

from provider_journal.connectors.capture.capture import CURRENT, Capture
from provider_journal.connectors.capture.deadline import Deadline
from provider_journal.connectors.capture.exchange import NO_RESPONSE, Hints
from provider_journal.connectors.capture.manual import ManualExchange
from provider_journal.connectors.capture.outcomes import caused_by, outcome_of, type_of
from provider_journal.connectors.capture.recorder import Clock, Recorder
from provider_journal.connectors.kafka.channel import Channel
from provider_journal.connectors.kafka.link import Link
from provider_journal.connectors.kafka.waiting import Wait
from provider_journal.schemas.errors import JournalError
from provider_journal.schemas.identity import Identity
from provider_journal.schemas.records import Fact


@dataclass(frozen=True)
class Receipt:
    """Proof that the whole attempt is committed. Keep `digest` with the business result."""

    digest: str
    record_count: int


class Attempt:
    """Made by `Journal.attempt`, and used once, in `with` or `async with`."""

    def __init__(
        self, identity: Identity, connect: Callable[[], Link], deadline_s: float | None
    ) -> None:
        self._identity = identity
        self._connect = connect
        self._deadline_s = deadline_s
        self._entered: Capture | None = None
        self._receipt: Receipt | None = None
        self._digest = ""

    @property
    def receipt(self) -> Receipt:
        """There once the block is left and its evidence is committed, whatever its outcome."""
        if self._receipt is None:
            raise JournalError("the attempt has no receipt: it is still open, or it was refused")
        return self._receipt

    def final_answer(self, answer: str | bytes) -> None:
        """Record what is about to be handed to the decoder."""
        if not isinstance(answer, str | bytes):
            raise TypeError(f"the final answer must be str or bytes, not {type(answer).__name__}")
        raw = answer.encode(errors="surrogatepass") if isinstance(answer, str) else answer
        self._capture.add_final_answer(raw)

    def exchange(self, method: str, url: str) -> ManualExchange:
        """Record a request made without httpx. Call this before sending it."""
        exchange = self._capture.begin_exchange(method, str(url), Hints(), resuming=False)
        return ManualExchange(exchange)

    @contextmanager
    def activate(self) -> Iterator[None]:
        """Make this the attempt of the requests sent inside, in any thread, task or generator."""
        outer = CURRENT.get()
        CURRENT.set(self._capture)
        try:
            yield
        finally:
            CURRENT.set(outer)

    def __enter__(self) -> Self:
        with self._opening() as wait:
            wait.result()
        return self

    async def __aenter__(self) -> Self:
        with self._opening() as wait:
            await wait.aresult()
        return self

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        with self._closing(error) as wait:
            if wait:
                wait.result()

    async def __aexit__(
        self, _type: object, error: BaseException | None, _traceback: object
    ) -> None:
        with self._closing(error) as wait:
            if wait:
                await wait.aresult()

    @property
    def _capture(self) -> Capture:
        if self._entered is None:
            raise JournalError("the attempt is not open yet: enter it with `with` or `async with`")
        return self._entered

    @contextmanager
    def _opening(self) -> Iterator[Wait]:
        if self._entered:
            raise JournalError("an attempt is entered once; make another, with the next number")
        if (outer := CURRENT.get()) and outer.is_open:
            raise JournalError(
                "an attempt is already open here, and attempts do not nest. Leave it first, or "
                "give each its own thread or task, started outside the other's block."
            )
        link, clock = self._connect(), Clock()
        identity = replace(self._identity, opened_at=clock.now())
        recorder = Recorder(identity, clock, Channel(link, identity))
        deadline = None if self._deadline_s is None else Deadline(self._deadline_s)
        self._entered = capture = Capture(recorder, deadline)
        wait = recorder.channel.ask(recorder.take_frame())
        try:
            yield wait
        except BaseException as error:
            close, _ = recorder.seal(outcome_of(error), type_of(error))
            if wait.may_still_land:
                recorder.channel.send(close)
                self._note_refusal()
            raise
        link.sweeps.add(capture.sweep)
        CURRENT.set(capture)

    @contextmanager
    def _closing(self, error: BaseException | None) -> Iterator[Wait | None]:
        capture, recorder = self._capture, self._capture.recorder
        if CURRENT.get() is capture:
            CURRENT.set(None)
        if not capture.is_open:  # a forked child is leaving its parent's block
            yield None
            raise JournalError("the attempt belongs to the process that opened it") from error
        if recorder.channel.link.is_current_thread():
            # The garbage collector is closing an abandoned generator. The thread that it has
            # borrowed may hold the lock, and is the one that would read the receipt.
            capture.abandon(error)
            yield None
            return
        raised, wait = self._seal(error)
        failure = recorder.failure
        try:
            yield wait
        except JournalError as refusal:
            failure = failure or refusal
        except BaseException as interruption:
            self._note_refusal()
            interruption.add_note("provider-journal: interrupted before the attempt's receipt came")
            raise
        if failure is None:
            self._receipt = Receipt(self._digest, recorder.record_count)
        else:
            self._note_refusal()
            raised = _with_failure(raised, failure)
        if raised is not None and raised is not error:
            raise raised from error

    def _seal(self, error: BaseException | None) -> tuple[BaseException | None, Wait | None]:
        """Send the close. Returns what the block ends with, and the wait for its receipt."""
        capture, recorder = self._capture, self._capture.recorder
        recorder.channel.link.sweeps.discard(capture.sweep)
        with recorder.lock:
            if error is None and capture.has_only_unanswered_exchanges():
                recorder.refusal = recorder.refusal or JournalError(NO_RESPONSE)
            capture.settle(sealing=True)
            error = self._true_ending(error)
            close, self._digest = recorder.seal(outcome_of(error), type_of(error))
        if recorder.channel.failure:  # the caller has waited for Kafka once already
            recorder.channel.send(close)
            return error, None
        return error, recorder.channel.ask(close)

    def _true_ending(self, error: BaseException | None) -> BaseException | None:
        """Brings back an error of ours that the caller swallowed, or that an SDK wrapped."""
        recorder, deadline = self._capture.recorder, self._capture.deadline
        if recorder.failure and _hides(error, JournalError):
            return recorder.failure
        if deadline and deadline.struck and _hides(error, TimeoutError):
            return deadline.strike()
        if error is None and not self._capture.exchange_count:
            recorder.refusal = JournalError(
                "the attempt ended without one HTTP exchange, so it has no evidence. "
                "Pass the client through instrument()."
            )
            return recorder.refusal
        return error

    def _note_refusal(self) -> None:
        """The close may be in the journal; say there that the caller was told otherwise."""
        recorder = self._capture.recorder
        recorder.channel.send(recorder.take_frame(Fact("REFUSED", recorder.now())))


def _hides(error: BaseException | None, own: type[Exception]) -> bool:
    if error is None:
        return True
    return isinstance(error, Exception) and not isinstance(error, own) and caused_by(error, own)


def _with_failure(error: BaseException | None, failure: JournalError) -> BaseException:
    if error is None:
        return failure
    if not isinstance(error, JournalError):
        error.add_note(f"provider-journal: the attempt has no receipt: {failure}")
    return error
