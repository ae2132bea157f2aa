"""Gathers one attempt's records and facts into frames, and keeps its clock and digest.

Callers hold `lock` around everything that adds or sends.
"""

import threading
import time
from typing import NoReturn

from provider_journal.connectors.kafka.channel import Channel
from provider_journal.schemas import limits
from provider_journal.schemas.digest import Digest
from provider_journal.schemas.errors import JournalError
from provider_journal.schemas.frames import Frame
from provider_journal.schemas.identity import Identity
from provider_journal.schemas.records import ExchangeFacts, Fact, Outcome, Record

# What a killed writer can lose. Shorter costs the writer and the worker more for each record.
FRAME_INTERVAL_US = 100_000
FRAME_BYTES = 256 * 1024
_BYTES_BESIDE_RAW = 128  # a guess at the labels, which also bounds a frame of empty events


class Clock:
    """Wall time that never steps: read once, then advanced by the monotonic clock."""

    def __init__(self) -> None:
        self._offset_ns = time.time_ns() - time.monotonic_ns()

    def now(self) -> int:
        return (time.monotonic_ns() + self._offset_ns) // 1000


class Recorder:
    def __init__(self, identity: Identity, clock: Clock, channel: Channel) -> None:
        self.lock = threading.Lock()
        self.now = clock.now
        self.channel = channel
        self.sealed = False
        self.refusal: JournalError | None = None  # a limit was passed; the pipeline still works
        self.record_count = 0
        self.last_event_sequence = 0
        self.last_record: Record | None = None
        self.exchanges: list[ExchangeFacts] = []
        self._identity = identity
        self._digest = Digest()
        self._frame_number = 0
        self._records: list[Record] = []
        self._facts = [Fact("OPENED", identity.opened_at)]
        self._unsent_bytes = 0
        self._unsent_since: int | None = None

    @property
    def failure(self) -> JournalError | None:
        return self.channel.failure or self.refusal

    def check(self) -> None:
        """Raise unless what is added now will be kept."""
        if self.sealed:
            raise JournalError(
                "the attempt is closed: call the provider, and read, inside its block"
            )
        if failure := self.channel.failure or self.refusal:
            raise type(failure)(*failure.args)  # a new one, as several threads may raise it

    def refuse(self, reason: str) -> NoReturn:
        self.refusal = self.refusal or JournalError(reason)
        raise JournalError(reason)

    def check_size(self, size: int) -> None:
        if size > limits.MAX_RECORD_BYTES:
            self.refuse(
                f"one event or body is past the limit of {limits.MAX_RECORD_BYTES // limits.MIB} "
                "MiB; ask the provider for less at a time"
            )

    def add_record(self, record: Record) -> None:
        size = len(record.raw) + len(record.framing or "")
        if size > FRAME_BYTES:
            self.check_size(size)
        if self.record_count == limits.MAX_RECORDS_PER_ATTEMPT:
            self.refuse(
                f"the attempt is past the limit of {self.record_count:,} records; "
                "split the work into several"
            )
        self._records.append(record)
        self.record_count += 1
        self.last_record = record
        if record.framing is not None:
            self.last_event_sequence = self.record_count
        self._added(size + _BYTES_BESIDE_RAW, record.received_at)

    def add_fact(self, fact: Fact) -> None:
        if fact.exchange is not None:
            if fact.exchange > len(self.exchanges):
                self.exchanges.append(ExchangeFacts(fact.exchange))
            self.exchanges[fact.exchange - 1].add(fact)
        self._facts.append(fact)
        self._added(_BYTES_BESIDE_RAW, fact.at)

    def send_entries_older_than(self, moment: int) -> None:
        if self._unsent_since is not None and self._unsent_since <= moment:
            self.channel.send(self.take_frame())

    def take_frame(self, *last_facts: Fact) -> Frame:
        self._digest_unsent()
        frame = Frame(
            writer_id=self.channel.writer_id,
            number=self._frame_number,
            records_before=self.record_count - len(self._records),
            reply_partition=None,
            identity=self._identity,
            records=self._records,
            facts=[*self._facts, *last_facts],
        )
        self._frame_number += 1
        self._records, self._facts = [], []
        self._unsent_bytes, self._unsent_since = 0, None
        return frame

    def seal(self, outcome: Outcome, error_type: str | None) -> tuple[Frame, str]:
        """The closing frame, and the digest in it."""
        self.sealed = True
        self.last_record = None
        self._digest_unsent()
        who, closed_at = self._identity, self.now()
        digest = self._digest.finish(
            self.exchanges,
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
        close = Fact(
            "CLOSED",
            closed_at,
            outcome=outcome,
            error_type=error_type,
            record_count=self.record_count,
            digest=digest,
        )
        return self.take_frame(close), digest

    def _added(self, size: int, at: int) -> None:
        self._unsent_bytes += size
        if self._unsent_since is None:
            self._unsent_since = at
        if self._unsent_bytes >= FRAME_BYTES:
            self.channel.send(self.take_frame())

    def _digest_unsent(self) -> None:
        if self._digest.record_count < self.record_count:
            self._digest.add(self._records)
