"""Bundles of Kafka messages, and which offsets they make safe to acknowledge.

Faust spends some 100 µs on each message that it hands to an agent, so it is handed one bundle for
each partition of a fetch. It also drops messages around a rebalance, and would acknowledge past
them. So an offset is acknowledged only when every bundle fetched before it has been stored.
"""

import asyncio
from collections import defaultdict, deque
from collections.abc import Sequence

from aiokafka import ConsumerRecord
from faust.types import TP

from provider_journal.schemas.limits import MIB

# Kafka is the buffer. This is enough to decode one batch while another commits.
UNSTORED_BYTES = 6 * MIB
_OVERHEAD_BYTES = 400  # of a message in memory, so that empty ones count too


class Bundle:
    def __init__(self, partition: TP, messages: Sequence[ConsumerRecord]) -> None:
        self.partition = partition
        self.messages = messages
        self.next_offset: int = messages[-1].offset + 1
        self.size = sum([message.serialized_value_size + _OVERHEAD_BYTES for message in messages])


class Offsets:
    def __init__(self) -> None:
        self.stored: dict[TP, int] = {}  # the next offset to read
        self.must_rewind = False
        self.unstored_bytes = 0
        self._unstored: dict[TP, deque[Bundle]] = defaultdict(deque)
        self._freed = asyncio.Event()

    def note_fetched(self, bundle: Bundle) -> None:
        self._unstored[bundle.partition].append(bundle)
        self.unstored_bytes += bundle.size

    def note_stored(self, bundle: Bundle) -> None:
        unstored = self._unstored[bundle.partition]
        if unstored and unstored[0] is bundle:
            unstored.popleft()
            self.unstored_bytes -= bundle.size
            self.stored[bundle.partition] = bundle.next_offset
        elif bundle in unstored:  # an earlier one never reached the agent
            self.must_rewind = True
        self._freed.set()

    def start_over(self) -> None:
        """The consumer is back at the acknowledged offsets; what it had fetched will come again."""
        self.stored.clear()
        self._unstored.clear()
        self.unstored_bytes, self.must_rewind = 0, False
        self._freed.set()

    async def wait_for_room(self) -> None:
        while self.unstored_bytes > UNSTORED_BYTES and not self.must_rewind:
            self._freed.clear()
            await self._freed.wait()
