"""One HTTP request of an attempt: its status and bytes in, records and facts out."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from provider_journal.connectors import dialects
from provider_journal.connectors.capture.arrivals import Arrival
from provider_journal.connectors.capture.deadline import Timer
from provider_journal.connectors.capture.labelling import Labelling
from provider_journal.connectors.capture.outcomes import ending_of, type_of
from provider_journal.connectors.capture.recorder import Recorder
from provider_journal.connectors.capture.redaction import stored_headers
from provider_journal.connectors.capture.sse import Block, Splitter
from provider_journal.connectors.dialects.base import BodyKind, Dialect, Labels, ResponseHead
from provider_journal.schemas.errors import JournalError
from provider_journal.schemas.limits import MAX_RECORD_BYTES
from provider_journal.schemas.records import Ending, Fact, RecordKind
from provider_journal.schemas.text import safe_label

HINTS = "provider_journal"  # in extensions: a request's Hints, and a response's Exchange

NO_RESPONSE = (
    "the exchange ended without a response, so it has no evidence. "
    "Give it the status with respond(), and the body with feed()."
)

_SLICE_BYTES = 64 * 1024  # bounds the blocks that are split and not yet framed


@dataclass(frozen=True, kw_only=True)
class Hints:
    """What the sender of a request knows, and its response may not say."""

    body_kind: BodyKind | None = None
    session_id: str | None = None
    run_id: str | None = None
    dialects: Sequence[Dialect] = ()  # tried before the built-in ones
    grace_s: float = 0.0  # time allowed past the attempt's deadline, for a last snapshot


class Exchange:
    def __init__(self, recorder: Recorder, sent: Fact, hints: Hints, timer: Timer) -> None:
        self.timer = timer
        self.check = recorder.check  # raises if the journal has failed, or the attempt is closed
        self._recorder = recorder
        self._sent = sent
        self._hints = hints
        self._labelling: Labelling | None = None
        self._is_error = False
        self._splitter: Splitter | None = None
        self._body = bytearray()
        self._undecodable = b""
        self._last_read_at: int | None = None
        self._dropped_at: int | None = None
        self.has_ended = False

    @property
    def has_response(self) -> bool:
        return self._labelling is not None

    def respond(self, status: int, headers: Mapping[str, str]) -> None:
        kept = stored_headers(headers)
        head = ResponseHead(self._sent.method or "", self._sent.path or "", int(status), kept)
        hints, recorder = self._hints, self._recorder
        known = Labels(session_id=safe_label(hints.session_id), run_id=safe_label(hints.run_id))
        media_type = kept.get("content-type", "").partition(";")[0].strip().lower()
        with recorder.lock:
            recorder.check()
            if self._labelling or self.has_ended:
                raise RuntimeError("an exchange has one response; start another exchange")
            self._labelling = Labelling((*hints.dialects, *dialects.BUILT_IN), head, known)
            self._is_error = not 200 <= status < 300
            if media_type == "text/event-stream" and not self._is_error:
                self._splitter = Splitter()
            number, now = self._sent.exchange, recorder.now()
            recorder.add_fact(
                Fact("RESPONSE_STARTED", now, number, status=head.status, headers=kept)
            )

    def feed(self, chunk: bytes) -> None:
        if self.add(chunk):
            self._recorder.channel.wait_for_room()
            self._recorder.check()
        self.timer.check()

    async def afeed(self, chunk: bytes) -> None:
        if self.add(chunk):
            await self.await_room()
        self.timer.check()

    async def await_room(self) -> None:
        await self._recorder.channel.await_room()
        self._recorder.check()

    def add(self, chunk: bytes) -> bool:
        """Record the chunk. Returns whether the reader must wait for room."""
        recorder = self._recorder
        now = recorder.now()
        with recorder.lock:
            recorder.check()
            if self._labelling is None or self.has_ended:
                raise RuntimeError("feed() belongs after respond(), inside the exchange's block")
            self._last_read_at = now
            if splitter := self._splitter:
                self._split(splitter, chunk, now)
            else:
                self._body += chunk
                recorder.check_size(len(self._body))
        return recorder.channel.link.congested

    def _split(self, splitter: Splitter, chunk: bytes, now: int) -> None:
        recorder, number, labelling = self._recorder, self._sent.exchange, self._labelling
        try:
            if event := splitter.repeat(chunk):
                recorder.add(Arrival("PUBLIC_EVENT", number, now, event, labelling))
                return
            for start in range(0, len(chunk), _SLICE_BYTES):
                for block in splitter.feed(chunk[start : start + _SLICE_BYTES]):
                    kind: RecordKind = "PUBLIC_EVENT" if block.framing else "STREAM_FRAGMENT"
                    recorder.add(Arrival(kind, number, now, block, labelling))
                recorder.check_size(splitter.held_bytes)
        except BaseException as error:
            # A limit, or Ctrl-C. What the splitter holds no longer follows the last record.
            self._splitter = Splitter()
            self._end_locked(ending_of(error), now, error)
            raise

    def end(self, error: BaseException | None) -> None:
        if self._recorder.channel.link.is_current_thread():  # see Attempt._closing
            self.drop()
            return
        with self._recorder.lock:
            if error is None and not (self.has_response or self.has_ended):
                self._recorder.refuse(NO_RESPONSE)
            ending = "COMPLETED" if error is None else ending_of(error)
            self._end_locked(ending, self._recorder.now(), error)
        if error is None and not self._recorder.sealed:
            self._recorder.check()

    def broke(self, error: BaseException) -> BaseException:
        """Record the break, and return what the caller should see."""
        if not isinstance(error, JournalError):
            error = self.timer.explain(error)
        self.end(error)
        return error

    def keep_undecodable(self, wire: bytes) -> None:
        """The read that content decoding failed on. It becomes the exchange's last record."""
        self._undecodable = wire

    def drop(self) -> None:
        """Note that the caller stopped reading.

        Takes no lock: the garbage collector may call this in a thread that holds it.
        """
        self._dropped_at = self._dropped_at or self._recorder.now()

    def settle(self, *, sealing: bool) -> bool:
        """End the exchange if it was dropped, or wake its reader if it is overdue.

        Returns whether it has ended. Needs the lock.
        """
        if sealing or self._dropped_at:
            self._end_locked("CLOSED", self._dropped_at or self._recorder.now(), None)
        elif not self.has_ended:
            self.timer.wake_reader_if_due()
        return self.has_ended

    def _end_locked(self, ending: Ending, at: int, error: BaseException | None) -> None:
        if self.has_ended:
            return
        try:
            self.has_ended = True
            with suppress(JournalError):  # past a limit: the recorder has kept the refusal
                for arrival in self._the_rest(ending, self._last_read_at or at):
                    self._recorder.add(arrival)
        except BaseException:  # Ctrl-C, which the caller may go on to swallow
            with suppress(JournalError):
                self._recorder.refuse("interrupted while recording the end of a response")
            raise
        self._splitter, self._body = None, bytearray()
        number = self._sent.exchange
        self._recorder.add_fact(
            Fact("EXCHANGE_ENDED", at, number, ending=ending, error_type=type_of(error))
        )

    def _the_rest(self, ending: Ending, at: int) -> list[Arrival]:
        """A stream's unfinished tail, or any other body."""
        if self._labelling is None or len(self._body) > MAX_RECORD_BYTES:
            return []
        kind: RecordKind | None
        if self._splitter:
            kind, held = "STREAM_FRAGMENT", self._splitter.finish()
        else:
            kind = "HTTP_ERROR_RESPONSE" if self._is_error else self._hints.body_kind
            held = bytes(self._body)
        pieces = [piece for piece in (held, self._undecodable) if piece]
        if not (pieces or self._splitter) and (self._is_error or ending == "COMPLETED"):
            pieces = [b""]  # an empty body is evidence too
        number = self._sent.exchange
        return [Arrival(kind, number, at, Block(raw), self._labelling) for raw in pieces]
