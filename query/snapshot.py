"""The queries behind the routes. All of one request's queries see the same committed state."""

import codecs
from collections.abc import AsyncIterator
from typing import Literal, NamedTuple

import asyncpg
import msgspec

from provider_journal.connectors.postgres.connection import Connection
from provider_journal.query.shapes import ListedRun, RunList
from provider_journal.schemas.records import Fact
from provider_journal.schemas.times import format_time

QUERY_TIMEOUT_S = 30.0
BATCH_ROWS = 1000
BATCH_BYTES = 1024 * 1024  # a larger record is read in slices of this size

# `purge` waits for holders of this lock, so evidence cannot go between two of our queries.
LOCK = "LOCK TABLE ONLY journal.records, ONLY journal.facts IN ACCESS SHARE MODE"

_RUN = """
    SELECT id, tenant_id, source_message_id, processing_run_id, replay_id, retain_until,
        purge_after, retain_until <= clock_timestamp()
    FROM journal.runs WHERE tenant_id = $1 AND {key} = $2
"""
_ATTEMPTS = """
    SELECT id, purge_after, agent_stage, execution_id, invocation_id, attempt, opened_at,
        coalesce((SELECT upper(held) FROM unnest(frames) held WHERE lower(held) = 0), 0)
    FROM journal.attempts WHERE run = $1
    ORDER BY opened_at, execution_id COLLATE "C", attempt
"""
_FACTS = """
    SELECT frame, kind, at, exchange, method, path, resumed_after, status, headers, ending,
        outcome, error_type, record_count, digest
    FROM journal.facts WHERE purge_after = $1 AND attempt_id = $2 ORDER BY frame, position
"""
# Rows until their bytes pass $5. octet_length reads a large value's header, not the value.
_RECORDS = """
    SELECT delivery_sequence, record_kind, exchange, session_id, run_id, provider_event_id,
        outer_event_type, inner_event_type, step, provider_time, received_at, raw_is_base64,
        raw_sha256,
        CASE WHEN size <= $5 THEN framing WHEN framing IS NOT NULL THEN '' END,
        CASE WHEN size <= $5 THEN raw END
    FROM (
        SELECT *, sum(size) OVER (ORDER BY delivery_sequence ROWS UNBOUNDED PRECEDING) AS total
        FROM journal.records,
            LATERAL (SELECT octet_length(raw) + coalesce(octet_length(framing), 0) AS size) sized
        WHERE purge_after = $1 AND attempt_id = $2 AND delivery_sequence > $3::bigint
        ORDER BY delivery_sequence LIMIT $4
    ) batch
    WHERE total - size <= $5 ORDER BY delivery_sequence
"""
# OFFSET 0 has the value decompressed once, not for each slice.
_SLICES = """
    SELECT substr(whole, generate_series(1, length(whole), $4), $4)
    FROM (
        SELECT convert_to({column}, 'UTF8') AS whole FROM journal.records
        WHERE purge_after = $1 AND attempt_id = $2 AND delivery_sequence = $3 OFFSET 0
    ) record
"""
_RUNS = """
    SELECT processing_run_id, source_message_id, replay_id, opened_at, retain_until,
        (SELECT count(*) FROM journal.attempts WHERE run = runs.id),
        (
            SELECT coalesce((
                SELECT outcome FROM journal.facts
                WHERE purge_after = runs.purge_after AND attempt_id = attempts.id
                    AND kind = 'CLOSED'
                LIMIT 1
            ), 'OPEN')
            FROM journal.attempts WHERE run = runs.id ORDER BY opened_at DESC, id DESC LIMIT 1
        )
    FROM journal.runs
    WHERE tenant_id = $1 AND retain_until > now() AND (NOT $2 OR replay_id IS NOT NULL)
        AND ($3::text IS NULL OR source_message_id = $3)
        AND ($4::text IS NULL OR (opened_at, id) < (
            SELECT opened_at, id FROM journal.runs
            WHERE tenant_id = $1 AND processing_run_id = $4 AND (NOT $2 OR replay_id IS NOT NULL)
        ))
    ORDER BY opened_at DESC, id DESC LIMIT $5
"""

RunKey = Literal["processing_run_id", "replay_id"]


class StoredRun(NamedTuple):
    id: int
    tenant_id: str
    source_message_id: str
    processing_run_id: str
    replay_id: str | None
    retain_until: int
    purge_after: int
    expired: bool


class StoredAttempt(NamedTuple):
    id: int
    purge_after: int
    agent_stage: str
    execution_id: str
    invocation_id: str
    attempt: int
    opened_at: int
    first_missing_frame: int


class Snapshot:
    """Wraps a connection in a repeatable-read transaction that holds LOCK."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    async def run(self, tenant_id: str, key: RunKey, value: str) -> StoredRun | None:
        rows = await self._fetch(_RUN.format(key=key), tenant_id, value)
        return StoredRun(*rows[0]) if rows else None

    async def attempts(self, run: StoredRun) -> list[StoredAttempt]:
        return [StoredAttempt(*row) for row in await self._fetch(_ATTEMPTS, run.id)]

    async def facts(self, attempt: StoredAttempt) -> list[tuple[int, Fact]]:
        """Each with the number of the frame that brought it."""
        facts = []
        for row in await self._fetch(_FACTS, attempt.purge_after, attempt.id):
            fields = dict(row)
            fields["headers"] = row["headers"] and msgspec.json.decode(row["headers"])
            facts.append((fields.pop("frame"), Fact(**fields)))
        return facts

    async def records(self, attempt: StoredAttempt) -> AsyncIterator[list[asyncpg.Record]]:
        """In batches. A large record comes with a null `raw`, to be read through `slices`."""
        after, limit = -(2**63), BATCH_ROWS
        where = (attempt.purge_after, attempt.id)
        while rows := await self._fetch(_RECORDS, *where, after, limit, BATCH_BYTES):
            yield rows
            after, limit = rows[-1]["delivery_sequence"], min(2 * len(rows), BATCH_ROWS)

    async def slices(
        self, attempt: StoredAttempt, sequence: int, column: Literal["framing", "raw"]
    ) -> AsyncIterator[str]:
        decode = codecs.getincrementaldecoder("utf-8")().decode
        arguments = (attempt.purge_after, attempt.id, sequence, BATCH_BYTES)
        async for row in self._connection.cursor(
            _SLICES.format(column=column), *arguments, prefetch=2, timeout=QUERY_TIMEOUT_S
        ):
            yield decode(row[0])

    async def runs(
        self,
        tenant_id: str,
        *,
        only_replays: bool,
        source_message_id: str | None,
        cursor: str | None,
        limit: int,
    ) -> RunList:
        filters = (only_replays, source_message_id, cursor)
        rows = await self._fetch(_RUNS, tenant_id, *filters, limit + 1)
        runs = [
            ListedRun(run, message, replay, format_time(opened), format_time(until), count, outcome)
            for run, message, replay, opened, until, count, outcome in rows[:limit]
        ]
        return RunList(runs, runs[-1].processing_run_id if len(rows) > limit else None)

    async def _fetch(self, query: str, *arguments: object) -> list[asyncpg.Record]:
        return await self._connection.fetch(query, *arguments, timeout=QUERY_TIMEOUT_S)
