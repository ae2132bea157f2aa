"""A process's one connection to the pipeline: frames out, replies in, on one thread of its own."""

import ctypes
import os
import random
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol

from confluent_kafka import KafkaError, KafkaException, Message, TopicPartition

from provider_journal.connectors.kafka.address import KafkaAddress
from provider_journal.connectors.kafka.clients import (
    LOGIN_ERRORS,
    LOOKUP_TIMEOUT_S,
    led_partitions,
    login_refused,
    make_producer,
    make_reply_consumer,
)
from provider_journal.schemas.avro import UndecodableMessage
from provider_journal.schemas.errors import JournalError
from provider_journal.schemas.limits import MIB
from provider_journal.schemas.replies import EVERY_WRITER, Reply, decode_reply

BUFFER_BYTES = 32 * MIB  # past this, readers wait for the broker

TICK_S = 0.05
_LONGEST_TICK_S = 1.0
_FLUSH_AT_CLOSE_S = 2.0
_KEEP_TRYING_MS = 300_000  # long after its attempt has failed, a frame is still evidence


class Waiter(Protocol):
    def nudge(self) -> None: ...
    def hear(self, reply: Reply) -> None: ...


class Link:
    def __init__(self, address: KafkaAddress, timeout_s: float) -> None:
        self.address = address
        self.timeout_s = timeout_s
        self.reply_partition: int | None = None  # known once the read position is fixed
        self.waiters: dict[bytes, Waiter] = {}  # by writer id
        self.sweeps: set[Callable[[], None]] = set()  # each is called every tick
        self.congested = False
        self.failure: str | None = None  # final: the next attempt makes a new link
        self.is_released = False  # the last tick is over
        self.kafka_complaint = ""
        self.database_unavailable_at = -float("inf")
        self._undelivered_bytes = 0
        self._lock = threading.RLock()  # over the producer's life, and the count of its bytes
        self._pid = os.getpid()
        self._producer = make_producer(address, self._on_error, timeout_ms=_KEEP_TRYING_MS)
        self._consumer = make_reply_consumer(address, self._on_error)
        _LINKS.add(self)
        self._thread = threading.Thread(target=self._run, name="provider-journal", daemon=True)
        self._thread.start()

    def produce(self, key: bytes, value: bytes, done: Callable[[KafkaError | None], None]) -> None:
        """Never blocks. `done` gets the delivery report, on the link's thread."""
        size = len(value)

        def on_delivery(error: KafkaError | None, _message: Message) -> None:
            self._count(-size)
            done(error)

        try:
            with self._lock:
                if self.is_released:
                    raise JournalError(self.failure)
                self._producer.produce(self.address.topic, value, key, on_delivery=on_delivery)
                self._count(size)
        except BufferError:
            raise JournalError(
                f"Kafka at {self.address} is too far behind: the buffer is full"
            ) from None
        except KafkaException as error:
            raise JournalError(f"Kafka refused a frame: {error.args[0].str()}") from None

    def close(self) -> None:
        if self._pid != os.getpid():
            return
        self.failure = self.failure or "the journal was closed while the attempt was open"
        if not self.is_current_thread():
            self._thread.join(TICK_S + 3 * LOOKUP_TIMEOUT_S + _FLUSH_AT_CLOSE_S)

    def is_current_thread(self) -> bool:
        return self._thread is threading.current_thread()

    def _count(self, size: int) -> None:
        with self._lock:
            self._undelivered_bytes += size
            self.congested = self._undelivered_bytes > BUFFER_BYTES

    def _run(self) -> None:
        try:
            while not self.failure and self.reply_partition is None:
                self._fix_read_position()
            while not self.failure:
                began = time.monotonic()
                self._tick()
                # Where CPU is short, this thread takes a quarter of it, and frames grow instead.
                rest_s = min(max(TICK_S, 3 * (time.monotonic() - began)), _LONGEST_TICK_S)
                self._read_replies(until=time.monotonic() + rest_s)
        except JournalError as error:
            self.failure = str(error)
        except BaseException as error:
            self.failure = f"the journal's thread stopped on {type(error).__name__}"
            raise
        finally:
            self._tick()  # sends what open attempts hold, and tells those who wait
            self._producer.flush(_FLUSH_AT_CLOSE_S)
            self._producer.purge()
            self._consumer.close()
            with self._lock:  # their threads and sockets must not wait for the last attempt to go
                self.is_released = True
                del self._consumer, self._producer

    def _fix_read_position(self) -> None:
        """Start at the end of one reply partition, before any frame asks for a reply there."""
        topic = self.address.receipts_topic
        try:
            led_partitions(self._producer, self.address, self.address.topic)
            partition = random.SystemRandom().choice(
                led_partitions(self._producer, self.address, topic)
            )
            ends = self._consumer.get_watermark_offsets(
                TopicPartition(topic, partition), timeout=LOOKUP_TIMEOUT_S
            )
            if ends:
                self._consumer.assign([TopicPartition(topic, partition, ends[1])])
                self.reply_partition = partition
        except KafkaException:
            self._producer.poll(0)  # each serves its errors
            self._consumer.poll(TICK_S)

    def _tick(self) -> None:
        self._producer.poll(0)
        for waiter in self.waiters.copy().values():
            waiter.nudge()
        for sweep in self.sweeps.copy():
            sweep()

    def _read_replies(self, until: float) -> None:
        while (left := until - time.monotonic()) > 0:
            message = self._consumer.poll(max(left, 0.001))
            if message is None:
                return
            if error := message.error():
                self._on_error(error)
            elif message.key() == EVERY_WRITER:
                self.database_unavailable_at = time.monotonic()
            elif waiter := self.waiters.get(message.key() or b""):
                with suppress(UndecodableMessage):
                    waiter.hear(decode_reply(message.value() or b""))

    def _on_error(self, error: KafkaError) -> None:
        if error.code() in LOGIN_ERRORS and self.reply_partition is None:
            self.failure = str(login_refused(self.address, error))
        elif error.fatal():
            self.failure = f"the Kafka producer failed: {error.str()}"
        elif error.code() != KafkaError._ALL_BROKERS_DOWN:  # says less than the one before it
            self.kafka_complaint = error.str()


_LINKS: weakref.WeakSet[Link] = weakref.WeakSet()


def _leak_the_parents_links() -> None:
    # Destroying a client would wait for ever on threads that did not survive the fork.
    for link in _LINKS:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(link))
        link.failure = "the attempt was opened before this process forked; open its own"
        link.is_released = True


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_leak_the_parents_links)
