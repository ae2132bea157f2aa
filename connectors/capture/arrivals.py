"""What has arrived, and how it becomes a record.

Labels are read when a frame is made. For many events in a row, that takes a fraction of the CPU
that it would take between the caller's reads.
"""

import msgspec

from provider_journal.connectors.capture.labelling import Labelling
from provider_journal.connectors.capture.sse import Block
from provider_journal.connectors.dialects.base import Labels
from provider_journal.schemas.records import Record, RecordKind
from provider_journal.schemas.text import safe_label


class Arrival(msgspec.Struct):
    kind: RecordKind | None  # None for a body whose dialect is to say
    exchange: int | None
    at: int
    block: Block
    labels: Labelling | Labels | None  # with None, it gets the ids of the record before it

    def record(self, previous: Record | None) -> Record:
        block, labels = self.block, self._read_labels(previous)
        return Record(
            self.kind or labels.body_kind,
            self.exchange,
            self.at,
            labels.session_id,
            labels.run_id,
            block.event_id and safe_label(block.event_id),
            block.event_type and safe_label(block.event_type),
            labels.inner_event_type,
            labels.step,
            labels.provider_time,
            block.framing,
            block.raw,
        )

    def _read_labels(self, previous: Record | None) -> Labels:
        if not isinstance(self.labels, Labelling):
            source = self.labels or previous or Labels()
            return Labels(
                session_id=safe_label(source.session_id), run_id=safe_label(source.run_id)
            )
        if self.kind == "STREAM_FRAGMENT":
            return self.labels.ids()
        return self.labels.read(self.block.event_type, self.block.raw)
