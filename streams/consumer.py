"""Faust's aiokafka consumer, changed to deliver bundles and acknowledge only what is stored.

The overridden methods are private to Faust, which is why its version is pinned exactly.
"""

import logging
from collections.abc import Iterable, Mapping
from typing import Any

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import KafkaError
from faust.transport.drivers import aiokafka as driver
from faust.types import TP, ConsumerMessage

from provider_journal.schemas.limits import MIB
from provider_journal.streams import metrics
from provider_journal.streams.bundles import Bundle, Offsets
from provider_journal.streams.health import Health

_log = logging.getLogger(__name__)

FETCH_BYTES = 2 * MIB  # from each broker
# aiokafka leaves a partition with unread messages out of a fetch, and that partition then sits
# out the fetch's whole wait. Faust fixes the wait at 1500 ms.
_FETCH_WAIT_MS = 100


class _ConsumerThread(driver.AIOKafkaConsumerThread):
    logger = driver.logger

    def _create_worker_consumer(self, transport: driver.Transport) -> AIOKafkaConsumer:
        consumer = super()._create_worker_consumer(transport)
        consumer._fetch_max_wait_ms = _FETCH_WAIT_MS
        consumer._fetch_max_bytes = FETCH_BYTES
        return consumer

    async def _commit(self, offsets: Mapping[TP, int]) -> bool:
        """Faust ends the process when this fails. It only means that frames will be replayed."""
        try:
            await self._ensure_consumer().commit(
                {TopicPartition(*partition): offset for partition, offset in offsets.items()}
            )
        except KafkaError as error:
            _log.warning("offsets were not acknowledged", extra={"error": type(error).__name__})
            return False
        return True


class BundlingConsumer(driver.Consumer):
    logger = driver.logger

    def __init__(self, *args: Any, offsets: Offsets, health: Health, **kwargs: Any) -> None:
        self._offsets = offsets
        self._health = health
        super().__init__(*args, **kwargs)

    def _new_consumer_thread(self) -> _ConsumerThread:
        return _ConsumerThread(self, loop=self.loop, beacon=self.beacon)

    async def _wait_next_records(self, timeout: float) -> tuple[dict[TP, list[Any]], None]:
        await self._offsets.wait_for_room()
        if self._offsets.must_rewind:
            _log.warning("a bundle was dropped; reading again from the acknowledged offsets")
            await self.perform_seek()
        fetched, _ = await super()._wait_next_records(timeout)
        if not self._offsets.unstored_bytes:
            self._health.note_progress()
        bundles = {tp: Bundle(tp, messages) for tp, messages in (fetched or {}).items()}
        for bundle in bundles.values():
            self._offsets.note_fetched(bundle)
        metrics.FETCH_LAG.set(self._unfetched())
        # None: Faust would filter by the partitions that were active before the fetch began.
        return {tp: [bundle] for tp, bundle in bundles.items()}, None

    def _to_message(self, tp: TP, record: Bundle) -> ConsumerMessage:
        bundle: Any = record
        return ConsumerMessage(
            *(tp.topic, tp.partition, record.next_offset - 1),
            timestamp=0.0,
            timestamp_type=0,
            headers=None,
            key=None,
            value=bundle,
            checksum=None,
            serialized_key_size=0,
            serialized_value_size=record.size,
            tp=tp,
            generation_id=self.app.consumer_generation_id,
        )

    def _filter_committable_offsets(self, tps: Iterable[TP]) -> dict[TP, int]:
        stored = self._offsets.stored
        return {tp: offset for tp, offset in stored.items() if self._should_commit(tp, offset)}

    async def perform_seek(self) -> None:
        await super().perform_seek()
        self._offsets.start_over()

    async def on_partitions_revoked(self, revoked: set[TP]) -> None:
        await super().on_partitions_revoked(revoked)
        self._offsets.start_over()

    def verify_event_path(self, now: float, tp: TP) -> None:
        """Health's watchdog does this job. Faust's version goes by acknowledgements of its own."""

    def _unfetched(self) -> int:
        ends = ((self.highwater(tp), self._read_offset.get(tp)) for tp in self.assignment())
        return sum(max(end - read - 1, 0) for end, read in ends if end and read is not None)
