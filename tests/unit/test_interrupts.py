"""Ctrl-C at any line of the capture code loses no event that the caller has had."""

import contextlib
import itertools
import sys
from types import SimpleNamespace

import msgspec
import pytest

from provider_journal.connectors.capture import recorder as recorder_module
from provider_journal.connectors.capture.capture import Capture
from provider_journal.connectors.capture.exchange import Hints
from provider_journal.connectors.capture.manual import ManualExchange
from provider_journal.connectors.capture.recorder import Clock, Recorder
from provider_journal.schemas.digest import Digest
from provider_journal.schemas.frames import decode_frame, encode_frame
from provider_journal.schemas.framing import rebuild
from provider_journal.schemas.records import ExchangeFacts
from tests.support.frames import identity

CHUNKS = [b"data: 1\n\n", b"data: 2\n\n", b": beat\n\ndata: 3\n\ndata:", b" 4\n\ndata: 5\n\nda"]


@contextlib.contextmanager
def interrupted_at(line_number):
    lines = itertools.count()

    def trace(frame, event, _argument):
        if not frame.f_globals["__name__"].startswith("provider_journal."):
            return None
        if event == "line" and next(lines) == line_number:
            raise KeyboardInterrupt
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(before)


def capture_until(line_number, content_type):
    """The chunks that the caller got, the frames that were sent, and the attempt's refusal."""
    messages, handed_over = [], []
    channel = SimpleNamespace(
        writer_id=bytes(16),
        failure=None,
        link=SimpleNamespace(congested=False, failure=None, is_current_thread=lambda: False),
        send=lambda frame: messages.append(encode_frame(frame)),
    )
    recorder = Recorder(identity(), Clock(), channel)
    recorder.lock = contextlib.nullcontext()  # unlike a signal, a tracer can stop its release
    channel.send(recorder.take_frame())
    capture = Capture(recorder, None)
    begun = capture.begin_exchange("GET", "http://simulated.test", Hints(), resuming=False)
    begun.respond(200, {"content-type": content_type})
    with contextlib.suppress(KeyboardInterrupt), interrupted_at(line_number):
        with ManualExchange(begun) as exchange:
            for chunk in CHUNKS:
                exchange.feed(chunk)
                handed_over.append(chunk)
        handed_over.append(b"")
    capture.settle(sealing=True)
    channel.send(recorder.seal("CANCELLED", None)[0])
    frames = [decode_frame(message) for message in dict.fromkeys(messages)]
    return handed_over, frames, recorder.refusal


def digest_of(frames):
    digest, exchange = Digest(), ExchangeFacts(1)
    for frame in frames:
        assert frame.records_before == digest.record_count
        digest.add(frame.records)
        for fact in frame.facts:
            exchange.add(fact)
    who = msgspec.structs.asdict(frames[0].identity)
    del who["retention_us"]
    closed_at = frames[-1].facts[-1].at
    return digest.finish(
        [exchange], **who, closed_at=closed_at, outcome="CANCELLED", error_type=None
    )


@pytest.mark.parametrize("content_type", ["text/event-stream", "text/plain"])
def test_an_interrupt_leaves_no_hole_and_a_true_digest(monkeypatch, content_type):
    monkeypatch.setattr(recorder_module, "FRAME_BYTES", 300)
    for line_number in itertools.count():
        handed_over, frames, refusal = capture_until(line_number, content_type)

        assert [frame.number for frame in frames] == list(range(len(frames)))
        assert frames[-1].facts[-1].digest == digest_of(frames)
        body = b"".join(rebuild(r.framing, r.raw) for frame in frames for r in frame.records)
        assert b"".join(CHUNKS).startswith(body)
        if refusal and content_type == "text/plain":  # as the body was becoming a record
            assert handed_over == CHUNKS
        else:
            assert body.startswith(b"".join(handed_over).rpartition(b"\n\n")[0])
        if handed_over == [*CHUNKS, b""]:
            break
    assert line_number > 100
    assert len(frames) > 2
