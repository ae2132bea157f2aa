"""Sets aside, whole, a message that cannot be decoded or stored, so that it blocks nothing."""

import time
from typing import NamedTuple

import asyncpg

from provider_journal.connectors.postgres.connection import Connection
from provider_journal.connectors.postgres.store import SQL
from provider_journal.schemas.avro import UndecodableMessage
from provider_journal.schemas.identity import Identity
from provider_journal.schemas.text import safe_label

# Faults of a frame, not of the database: trying again would not help.
UNSTORABLE = (
    asyncpg.DataError,
    asyncpg.IntegrityConstraintViolationError,
    asyncpg.ProgramLimitExceededError,
    OverflowError,
    ValueError,
)


class Unfit(NamedTuple):
    topic: str
    partition: int
    offset: int
    timestamp_ms: int
    key: bytes | None
    value: bytes | None
    reason: str
    identity: Identity | None  # if it could be decoded


def reason_for(error: Exception) -> str:
    """Postgres's own text can quote the row, so only its class is kept."""
    if isinstance(error, UndecodableMessage):
        return str(error)
    return f"could not be stored ({type(error).__name__})"


async def quarantine(connection: Connection, message: Unfit) -> None:
    """Adds nothing if the message is there already, or has expired."""
    produced_at, now, who = message.timestamp_ms * 1000, time.time_ns() // 1000, message.identity
    await connection.execute(
        SQL["quarantine"],
        *(message.topic, message.partition, message.offset),
        produced_at if 0 < produced_at < 2 * now else now,  # a foreign producer sets any time
        *(safe_label(message.reason), message.key, message.value),
        *(who and safe_label(who.tenant_id), who and safe_label(who.processing_run_id)),
    )
