"""Gathers one attempt's records and facts into frames, and keeps its clock and digest.

Callers hold `lock` around everything that adds or sends.

A signal handler can raise between any two lines here: Ctrl-C does. So each change of state is one
append, and all that follows from it may be done twice.
"""

import threading
import time
from collections import deque
from dataclasses import dataclass, field
from typing import NoReturn

from provider_journal.connectors.capture.arrivals import Arrival
from provider_journal.connectors.kafka.channel import Channel
from provider_journal.schemas import limits
from provider_journal.schemas.digest import Digest
from provider_journal.schemas.errors import JournalError
from provider_journal.schemas.frames import Frame
from provider_journal.schemas.identity import Identity
from provider_journal.schemas.records import ExchangeFacts, Fact, Outcome, Record

FRAME_BYTES = 256 * 1024
_BYTES_BESIDE_RAW = 128  # a guess at the labels, which also bounds a frame of empty events


class Clock:
    """Wall time that never steps: read once, then advanced by the monotonic clock."""

    def __init__(self) -> None:
        self._offset_ns = time.time_ns() - time.monotonic_ns()

    def now(self) -> int:
        return (time.monotonic_ns() + self._offset_ns) // 1000


@dataclass(slots=True)
class _Draft:
    """A frame that is being filled, or is not sent yet."""

    number: int
    before: Digest  # of the earlier frames' records
    previous: Record | None = None  # the last of those, without its raw
    arrivals: list[Arrival] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)  # made of the arrivals, once it is full
    facts: list[Fact] = field(default_factory=list)
    size: int = 0


class Recorder:
    def __init__(self, identity: Identity, clock: Clock, channel: Channel) -> None:
        self.lock = threading.Lock()
        self.now = clock.now
        self.channel = channel
        self.sealed = False
        self.refusal: JournalError | None = None  # a limit was passed; the pipeline still works
        self.last_event_sequence = 0
        self._identity = identity
        self._exchanges: dict[int, ExchangeFacts] = {}
        self._drafts = deque([_Draft(0, Digest(), facts=[Fact("OPENED", identity.opened_at)])])

    @property
    def failure(self) -> JournalError | None:
        return self.channel.failure or self.refusal

    @property
    def record_count(self) -> int:
        draft = self._drafts[-1]
        return draft.before.record_count + len(draft.arrivals)

    def check(self) -> None:
        """Raise unless what is added now will be kept."""
        if self.sealed:
            raise JournalError(
                "the attempt is closed: call the provider, and read, inside its block"
            )
        if failure := self.channel.failure or self.refusal:
            raise type(failure)(*failure.args)  # a new one, as several threads may raise it
        if reason := self.channel.link.failure:
            raise JournalError(reason)

    def refuse(self, reason: str) -> NoReturn:
        self.refusal = self.refusal or JournalError(reason)
        raise JournalError(reason)

    def check_size(self, size: int) -> None:
        if size > limits.MAX_RECORD_BYTES:
            self.refuse(
                f"one event or body is past the limit of {limits.MAX_RECORD_BYTES // limits.MIB} "
                "MiB; ask the provider for less at a time"
            )

    def add(self, arrival: Arrival) -> None:
        draft, framing = self._drafts[-1], arrival.block.framing
        size = len(arrival.block.raw) + len(framing or "")
        if size > FRAME_BYTES:
            self.check_size(size)
        sequence = draft.before.record_count + len(draft.arrivals) + 1
        if sequence > limits.MAX_RECORDS_PER_ATTEMPT:
            self.refuse(
                f"the attempt is past the limit of {sequence - 1:,} records; "
                "split the work into several"
            )
        draft.arrivals.append(arrival)
        if framing is not None:
            self.last_event_sequence = sequence
        draft.size += size + _BYTES_BESIDE_RAW
        if draft.size >= FRAME_BYTES:
            self._send_frame()

    def add_fact(self, fact: Fact) -> None:
        draft = self._drafts[-1]
        draft.facts.append(fact)
        draft.size += _BYTES_BESIDE_RAW
        if draft.size >= FRAME_BYTES:
            self._send_frame()

    def send_entries_older_than(self, moment: int) -> None:
        arrivals, facts = self._drafts[-1].arrivals, self._drafts[-1].facts
        if (arrivals and arrivals[0].at <= moment) or (facts and facts[0].at <= moment):
            self._send_frame()

    def take_frame(self, *last_facts: Fact) -> Frame:
        """For the caller to send: the opening, and what comes after the close."""
        self._drafts[-1].facts += last_facts
        self._begin_draft()
        return self._frame_of(self._drafts.popleft())

    def seal(self, outcome: Outcome, error_type: str | None) -> tuple[Frame, str]:
        """The closing frame, and the digest in it."""
        self.sealed = True
        self._send_full_drafts()  # if an interrupt left any
        self._begin_draft()
        last, records = self._drafts.popleft(), self._drafts[0].before
        self._note_facts(last)
        who, closed_at = self._identity, self.now()
        digest = records.finish(
            self._exchanges.values(),
            tenant_id=who.tenant_id,
            source_message_id=who.source_message_id,
            processing_run_id=who.processing_run_id,
            replay_id=who.replay_id,
            agent_stage=who.agent_stage,
            execution_id=who.execution_id,
            invocation_id=who.invocation_id,
            attempt=who.attempt,
            opened_at=who.opened_at,
            closed_at=closed_at,
            outcome=outcome,
            error_type=error_type,
        )
        last.facts.append(
            Fact(
                "CLOSED",
                closed_at,
                outcome=outcome,
                error_type=error_type,
                record_count=records.record_count,
                digest=digest,
            )
        )
        return self._frame_of(last), digest

    def _send_frame(self) -> None:
        self._begin_draft()
        self._send_full_drafts()

    def _begin_draft(self) -> None:
        full = self._drafts[-1]
        previous = full.records[-1] if full.records else full.previous
        for arrival in full.arrivals[len(full.records) :]:
            full.records.append(previous := arrival.record(previous))
        digest = full.before.copy()
        digest.add(full.records)
        self._drafts.append(
            _Draft(full.number + 1, digest, previous and previous._replace(raw=b""))
        )

    def _send_full_drafts(self) -> None:
        while len(self._drafts) > 1:
            self._note_facts(self._drafts[0])
            self.channel.send(self._frame_of(self._drafts[0]))
            self._drafts.popleft()

    def _note_facts(self, draft: _Draft) -> None:
        for fact in draft.facts:
            if fact.exchange is not None:
                self._exchanges.setdefault(fact.exchange, ExchangeFacts(fact.exchange)).add(fact)

    def _frame_of(self, draft: _Draft) -> Frame:
        return Frame(
            writer_id=self.channel.writer_id,
            number=draft.number,
            records_before=draft.before.record_count,
            reply_partition=None,
            identity=self._identity,
            records=draft.records,
            facts=draft.facts,
        )
