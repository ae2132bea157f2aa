"""Gets every message of a batch into Postgres: as rows, or whole into the quarantine."""

import logging
import time
from collections.abc import Sequence

from provider_journal.connectors.postgres.faults import FaultyFrame
from provider_journal.connectors.postgres.quarantine_writer import QuarantinedMessage, quarantine
from provider_journal.connectors.postgres.store import Committed, commit_frames
from provider_journal.schemas.frames import Frame
from provider_journal.schemas.replies import Reply, Verdict
from provider_journal.streams import metrics
from provider_journal.streams.decoding import DecodedBundle
from provider_journal.streams.driver import Message
from provider_journal.streams.postgres import RetryingConnection

_log = logging.getLogger(__name__)


class Committer:
    def __init__(self, postgres: RetryingConnection) -> None:
        self._postgres = postgres

    async def number_and_commit(self, batch: Sequence[DecodedBundle]) -> list[tuple[int, Reply]]:
        """Returns the replies that writers wait for, each with the partition to send it to."""
        answered = await self._commit([entry for each in batch for entry in each.frames])
        for each in batch:
            for message, reason in each.undecodable:
                await self._quarantine(message, reason, None)
        replies = []
        for frame, reply in answered:
            if (partition := frame.reply_partition) is not None:
                replies.append((partition, reply))
                _count_reply(reply.verdict)
        return replies

    async def _commit(self, entries: list[tuple[Message, Frame]]) -> list[tuple[Frame, Reply]]:
        """A batch with a frame at fault is halved until that frame stands alone."""
        if not entries:
            return []
        frames, began = [frame for _, frame in entries], time.monotonic()
        try:
            done = await self._postgres.run(lambda connection: commit_frames(connection, frames))
        except FaultyFrame as fault:
            reason = str(fault)
        else:
            _count_commit(done, time.monotonic() - began)
            return [
                (frame, _reply(frame, verdict, done.next_attempts.get(frame.writer_id)))
                for frame, verdict in done.verdicts
            ]
        if half := len(entries) // 2:
            return await self._commit(entries[:half]) + await self._commit(entries[half:])
        [(message, frame)] = entries
        await self._quarantine(message, reason, frame)
        return [(frame, _reply(frame, "QUARANTINED"))]

    async def _quarantine(self, message: Message, reason: str, frame: Frame | None) -> None:
        kept = QuarantinedMessage(
            topic=message.topic,
            partition=message.partition,
            offset=message.offset,
            timestamp_ms=message.timestamp or 0,
            key=message.key,
            value=message.value,
            reason=reason,
            identity=frame.identity if frame else None,
        )
        await self._postgres.run(lambda connection: quarantine(connection, kept))
        # Even if it was there already: nothing else tells that a retry has failed.
        metrics.QUARANTINED.inc()
        place = {"topic": message.topic, "partition": message.partition, "offset": message.offset}
        _log.warning("quarantined a message", extra={**place, "reason": reason})


def _reply(frame: Frame, verdict: Verdict, next_attempt: int | None = None) -> Reply:
    return Reply(frame.writer_id, frame.number, verdict, next_attempt)


def _count_commit(done: Committed, seconds: float) -> None:
    metrics.COMMIT_SECONDS.observe(seconds)
    metrics.BATCH_RECORDS.observe(done.records)
    metrics.RECORDS.inc(done.records)
    metrics.FRAMES.labels("committed").inc(done.frames)
    metrics.FRAMES.labels("replayed").inc(done.replayed_frames)
    metrics.FRAMES.labels("dropped").inc(done.dropped_frames)


def _count_reply(verdict: Verdict) -> None:
    if verdict == "HOLE":
        metrics.HOLES.inc()
    elif verdict != "COMMITTED":
        metrics.REJECTIONS.labels(verdict).inc()
