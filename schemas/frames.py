"""The frame: one Kafka message from a writer to the worker. frame.avsc is its schema."""

from collections.abc import Sequence
from itertools import repeat
from typing import Annotated, Any

import msgspec
from msgspec.structs import asdict

from provider_journal.schemas import limits
from provider_journal.schemas.avro import Codec, UndecodableMessage
from provider_journal.schemas.identity import Identity
from provider_journal.schemas.records import Fact, Record

_CODEC = Codec("frame.avsc")
_NO_RECORDS: dict[str, Sequence[object]] = dict.fromkeys(Record._fields, ())

Count = Annotated[int, msgspec.Meta(ge=0, le=2**31 - 2)]


class Part(msgspec.Struct, frozen=True, gc=False):
    index: Count
    count: Annotated[int, msgspec.Meta(ge=2, le=limits.MAX_PARTS)]
    payload: bytes


class Frame(msgspec.Struct, frozen=True, gc=False):
    writer_id: bytes
    number: Count
    records_before: Annotated[int, msgspec.Meta(ge=0, le=limits.MAX_RECORDS_PER_ATTEMPT)]
    reply_partition: Count | None
    identity: Identity
    records: Sequence[Record] = ()
    facts: Sequence[Fact] = ()
    part: Part | None = None


def message_key(identity: Identity) -> bytes:
    """Keeps an attempt on one partition. No id holds a control character, so LF separates."""
    return f"{identity.tenant_id}\n{identity.execution_id}\n{identity.attempt}".encode()


def encode_messages(frame: Frame) -> list[bytes]:
    """The frame as one message, or as parts where a default broker would refuse it."""
    whole = encode_frame(frame)
    if len(whole) <= limits.PART_BYTES:
        return [whole]
    starts = range(0, len(whole), limits.PART_BYTES)
    parts = (
        Part(index, len(starts), whole[start : start + limits.PART_BYTES])
        for index, start in enumerate(starts)
    )
    return [
        encode_frame(msgspec.structs.replace(frame, records=(), facts=(), part=part))
        for part in parts
    ]


def encode_frame(frame: Frame) -> bytes:
    return _CODEC.encode(
        {
            **asdict(frame),
            "identity": asdict(frame.identity),
            "records": _to_columns(frame.records) if frame.records else _NO_RECORDS,
            "facts": [asdict(fact) for fact in frame.facts],
            "part": frame.part and asdict(frame.part),
        }
    )


def decode_frame(message: bytes) -> Frame:
    """Raises UndecodableMessage, and nothing else, whatever the bytes."""
    fields = _CODEC.decode(message)
    records = _from_columns(fields.pop("records"))
    try:
        frame = msgspec.convert(fields, Frame)
    except msgspec.ValidationError as error:
        raise UndecodableMessage(f"invalid frame: {error}") from None
    if frame.part and (frame.part.index >= frame.part.count or records or frame.facts):
        raise UndecodableMessage("invalid frame: a part out of range, or with entries")
    return msgspec.structs.replace(frame, records=records)


def _to_columns(records: Sequence[Record]) -> dict[str, Sequence[object]]:
    # Neighbours mostly share their labels, and Avro's cost is per value.
    *labels, raw = zip(*records, strict=True)
    count = len(raw)
    columns = [column[:1] if column.count(column[0]) == count else column for column in labels]
    return dict(zip(Record._fields, (*columns, raw), strict=True))


def _from_columns(columns: dict[str, list[Any]]) -> list[Record]:
    count = len(columns["raw"])
    full = [column * count if len(column) == 1 else column for column in columns.values()]
    try:
        return list(map(tuple.__new__, repeat(Record), zip(*full, strict=True)))
    except ValueError:
        raise UndecodableMessage("invalid frame: its columns differ in length") from None
