"""Where an attempt's time went, from one pass over its records in bounded memory.

The time between two records that show progress is a gap. The longest gaps are the silences, and
each gap counts towards one step at most. Heartbeats, redelivered events and snapshots show only
that the connection lived, so they end no gap.
"""

import heapq
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from provider_journal.query.shapes import JournalRecord, Mark, Silence, Span, StepTotal, Timing
from provider_journal.query.steps import Role, Steps, role_of
from provider_journal.schemas.records import ExchangeFacts
from provider_journal.schemas.text import text_to_raw
from provider_journal.schemas.times import format_time

MAX_SILENCES = 5
MAX_SPANS = 200
MAX_STEPS = 50
COUNTED_STEPS = 2000
REMEMBERED_EVENTS = 100_000


class _Gap(NamedTuple):
    duration_us: int
    earliness: int  # of two equal gaps, keeps the first
    step: str | None
    heartbeats: int
    before: Mark | None
    after: Mark | None


@dataclass(order=True)
class _Stretch:
    duration_us: int
    started_at: int
    step: str
    first_sequence: int | None
    last_sequence: int | None


class Timer:
    """Give it an attempt's records in order, then call `finish`."""

    def __init__(self, opened_at: int) -> None:
        self._opened_at = self._latest_at = self._progress_at = opened_at
        self._progress: JournalRecord | None = None
        self._first_event_at: int | None = None
        self._answered_at: int | None = None
        self._heartbeats = self._heartbeats_before_gap = self._redelivered = 0
        self._recent_events: set[int] = set()
        self._older_events: set[int] = set()
        self._steps = Steps()
        self._totals: Counter[str] = Counter()
        self._stretch: _Stretch | None = None
        self._stretches: list[_Stretch] = []
        self._gaps: list[_Gap] = []

    def add(self, record: JournalRecord, at: int) -> None:
        if at > self._latest_at:
            self._latest_at = at
        kind = record.record_kind
        role: Role = "other"
        if kind == "PUBLIC_EVENT":
            role = role_of(record.outer_event_type, record.inner_event_type)
        if kind == "STREAM_FRAGMENT":
            self._heartbeats += _is_whole_block(record)
        elif role == "heartbeat":
            self._heartbeats += 1
        elif record.provider_event_id and self._was_delivered(record):
            self._redelivered += 1
        elif kind != "RUN_SNAPSHOT":
            self._end_gap(at, self._steps.advance(record.step, role), record)
            if kind == "FINAL_ANSWER":
                self._answered_at, self._steps = at, Steps()
            elif kind == "PUBLIC_EVENT" and self._first_event_at is None:
                self._first_event_at = at

    def finish(self, exchanges: Sequence[ExchangeFacts], closed_at: int | None) -> Timing:
        sent = [each.sent_at for each in exchanges if each.sent_at is not None]
        first_bytes = [each.first_byte_at for each in exchanges if each.first_byte_at is not None]
        ends = [each.ended_at for each in exchanges if each.ended_at is not None]
        end = closed_at or max([self._latest_at, *sent, *first_bytes, *ends])
        first_sent = min(sent, default=None)
        # After the answer the time is the decoder's, unless the caller asked the provider again.
        answered = self._progress is not None and self._progress.record_kind == "FINAL_ANSWER"
        if not answered or max(sent, default=0) > self._progress_at:
            self._end_gap(end, self._steps.advance(None, "other"), None)
        self._end_stretch()
        return Timing(
            duration_us=end - self._opened_at,
            first_byte_us=_between(first_sent, min(first_bytes, default=None)),
            first_event_us=_between(first_sent, self._first_event_at),
            answer_to_close_us=_between(self._answered_at, closed_at),
            reconnects=sum(each.resumed_after is not None for each in exchanges),
            redelivered_events=self._redelivered,
            heartbeats=self._heartbeats,
            steps=[StepTotal(*total) for total in self._totals.most_common(MAX_STEPS)],
            spans=[_span(each) for each in sorted(self._stretches, key=lambda s: s.started_at)],
            silences=[_silence(gap, exchanges) for gap in sorted(self._gaps, reverse=True)],
        )

    def _was_delivered(self, record: JournalRecord) -> bool:
        event = hash((record.provider_event_id, record.raw_sha256))
        if event in self._recent_events or event in self._older_events:
            return True
        if len(self._recent_events) == REMEMBERED_EVENTS:
            self._older_events, self._recent_events = self._recent_events, set()
        self._recent_events.add(event)
        return False

    def _end_gap(self, at: int, step: str | None, after: JournalRecord | None) -> None:
        start, before = self._progress_at, self._progress
        heartbeats = self._heartbeats - self._heartbeats_before_gap
        self._progress, self._heartbeats_before_gap = after, self._heartbeats
        duration = at - start
        if duration <= 0:  # one read brought both, or two requests ran at once
            return
        self._progress_at = at
        if len(self._gaps) < MAX_SILENCES or duration > self._gaps[0].duration_us:
            gap = _Gap(duration, -start, step, heartbeats, _mark(before), _mark(after))
            heapq.heappush(self._gaps, gap)
            if len(self._gaps) > MAX_SILENCES:
                heapq.heappop(self._gaps)
        if self._stretch and self._stretch.step != step:
            self._end_stretch()
        if step is not None:
            stretch = self._stretch or _Stretch(0, start, step, _sequence(before), None)
            stretch.duration_us += duration
            stretch.last_sequence = _sequence(after)
            self._stretch = stretch

    def _end_stretch(self) -> None:
        if self._stretch is None:
            return
        self._totals[self._stretch.step] += self._stretch.duration_us
        if len(self._totals) > COUNTED_STEPS:
            self._totals = Counter(dict(self._totals.most_common(COUNTED_STEPS // 2)))
        heapq.heappush(self._stretches, self._stretch)
        if len(self._stretches) > MAX_SPANS:
            heapq.heappop(self._stretches)
        self._stretch = None


def _is_whole_block(fragment: JournalRecord) -> bool:
    """A stream's unfinished tail lacks the blank line."""
    return text_to_raw(fragment.raw, fragment.raw_encoding).splitlines()[-1:] == [b""]


def _between(start: int | None, end: int | None) -> int | None:
    return None if start is None or end is None else max(end - start, 0)


def _sequence(record: JournalRecord | None) -> int | None:
    return None if record is None else record.delivery_sequence


def _mark(record: JournalRecord | None) -> Mark | None:
    if record is None:
        return None
    types = (record.outer_event_type, record.inner_event_type)
    return Mark(record.delivery_sequence, record.record_kind, *types, record.step)


def _span(stretch: _Stretch) -> Span:
    start, duration = stretch.started_at, stretch.duration_us
    times = (format_time(start), format_time(start + duration), duration)
    return Span(stretch.step, *times, stretch.first_sequence, stretch.last_sequence)


def _silence(gap: _Gap, exchanges: Sequence[ExchangeFacts]) -> Silence:
    start = -gap.earliness
    end = start + gap.duration_us
    return Silence(
        started_at=format_time(start),
        ended_at=format_time(end),
        duration_us=gap.duration_us,
        waiting_us=_time_in_flight(exchanges, start, end),
        step=gap.step,
        heartbeats=gap.heartbeats,
        before=gap.before,
        after=gap.after,
    )


def _time_in_flight(exchanges: Sequence[ExchangeFacts], start: int, end: int) -> int:
    """Exchanges come in the order sent, and may overlap."""
    total, counted_until = 0, start
    for exchange in exchanges:
        since = max(exchange.sent_at or end, counted_until)
        until = min(exchange.ended_at or end, end)
        if until > since:
            total, counted_until = total + until - since, until
    return total
