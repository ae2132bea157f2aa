"""Gathers an attempt's records and facts into drafts, and makes frames and the digest of them.

Labels are read between the two, for a whole draft in a row. That takes a fraction of the CPU that
it would between the caller's reads, and lets a user's dialect run on a thread of its own.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import repeat

import msgspec

from provider_journal.connectors.dialects.base import Labels
from provider_journal.schemas.digest import Digest
from provider_journal.schemas.frames import Frame
from provider_journal.schemas.identity import Identity
from provider_journal.schemas.records import ExchangeFacts, Fact, Record, RecordKind
from provider_journal.schemas.text import safe_label
from provider_journal.writer.core.labelling import Labelling
from provider_journal.writer.core.splitters.base import Block

FRAME_BYTES = 256 * 1024
ENTRY_BYTES = 128  # a guess at the labels, which also bounds a frame of empty events


class Unlabelled(msgspec.Struct, gc=False):
    kind: RecordKind | None  # None for a body whose dialect is to say
    exchange: int | None
    at: int
    block: Block
    labels: Labelling | Labels | None  # with None, it gets the ids of the record before it


@dataclass(slots=True)
class Checkpoint:
    """A place in the attempt that somebody wants a receipt for."""

    frame: int | None = None
    sent_at: float | None = None


@dataclass(slots=True)
class Draft:
    number: int
    records: list[Unlabelled] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    size: int = 0
    checkpoint: Checkpoint | None = None


class Framer:
    def __init__(self, identity: Identity, writer_id: bytes) -> None:
        self.identity = identity
        self.writer_id = writer_id
        self.record_count = 0
        self.digest: str | None = None  # once the closing frame is made
        self.drafts: deque[Draft] = deque()  # those that are cut, and have no frame yet
        self._filling = Draft(0)
        self._hash = Digest()
        self._exchanges: dict[int, ExchangeFacts] = {}
        self._last_labels = Labels()

    @property
    def has_uncut_entries(self) -> bool:
        return self._filling.size > 0

    def add_record(self, record: Unlabelled, size: int) -> None:
        if self._filling.size >= FRAME_BYTES:
            self.cut()
        self._filling.records.append(record)
        self._filling.size += size + ENTRY_BYTES
        self.record_count += 1

    def add_fact(self, fact: Fact) -> None:
        if self._filling.size >= FRAME_BYTES:
            self.cut()
        self._filling.facts.append(fact)
        self._filling.size += ENTRY_BYTES

    def cut(self, checkpoint: Checkpoint | None = None) -> None:
        """End the draft that is being filled. With a checkpoint, its frame asks for a receipt."""
        draft, self._filling = self._filling, Draft(self._filling.number + 1)
        if checkpoint:
            draft.checkpoint, checkpoint.frame = checkpoint, draft.number
        self.drafts.append(draft)

    def frame(self, labels: Sequence[Labels | None]) -> Frame:
        """The oldest draft's frame. `labels` are what `read_labels` gave for it."""
        draft, before = self.drafts.popleft(), self._hash.record_count
        records = list(map(tuple.__new__, repeat(Record), self._labelled(draft.records, labels)))
        self._hash.add(records)
        for place, fact in enumerate(draft.facts):
            if fact.exchange is not None:
                self._exchanges.setdefault(fact.exchange, ExchangeFacts(fact.exchange)).add(fact)
            elif fact.kind == "CLOSED":
                draft.facts[place] = self._with_digest(fact)
        return Frame(
            self.writer_id, draft.number, before, None, self.identity, records, draft.facts
        )

    def _labelled(
        self, records: list[Unlabelled], labels: Sequence[Labels | None]
    ) -> Iterator[tuple[object, ...]]:
        """The fields of each Record, whose constructor would double the cost."""
        last = self._last_labels
        for record, read in zip(records, labels, strict=True):
            block = record.block
            last = read or Labels(session_id=last.session_id, run_id=last.run_id)
            inner_event_type, step, provider_time, session_id, run_id, body_kind = last
            yield (
                record.kind or body_kind,
                record.exchange,
                record.at,
                session_id,
                run_id,
                block.event_id and safe_label(block.event_id),
                block.event_type and safe_label(block.event_type),
                inner_event_type,
                step,
                provider_time,
                block.framing,
                block.raw,
            )
        self._last_labels = last

    def _with_digest(self, close: Fact) -> Fact:
        who = msgspec.structs.asdict(self.identity)
        del who["retention_us"]
        self.digest = self._hash.finish(
            self._exchanges.values(),
            **who,
            closed_at=close.at,
            outcome=close.outcome or "",
            error_type=close.error_type,
        )
        return msgspec.structs.replace(close, record_count=self.record_count, digest=self.digest)


def read_labels(
    records: Sequence[Unlabelled], *, ask_users: bool = True
) -> Iterator[Labels | None]:
    """Without `ask_users`, a response that has a user's dialect gets only the ids known so far."""
    for record in records:
        labels = record.labels
        if not isinstance(labels, Labelling):
            yield labels
        elif labels.has_users_dialect and not ask_users:
            yield labels.known_ids()
        elif record.kind == "STREAM_FRAGMENT":
            yield labels.read_ids()
        else:
            yield labels.read(record.block.event_type, record.block.raw)
