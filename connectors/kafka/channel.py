"""One attempt's way to Kafka. It checks every delivery, and remembers the first failure."""

import asyncio
import os
import time
from collections import deque
from collections.abc import Iterator

from confluent_kafka import KafkaError

from provider_journal.connectors.kafka.link import Link
from provider_journal.connectors.kafka.waiting import Wait, kafka_is_silent
from provider_journal.schemas.errors import JournalError
from provider_journal.schemas.frames import Frame, encode_messages, message_key
from provider_journal.schemas.identity import Identity

_LOOK_FOR_ROOM_S = 0.01


class Channel:
    def __init__(self, link: Link, identity: Identity) -> None:
        self.link = link
        self.writer_id = os.urandom(16)
        self.failure: JournalError | None = None
        self._key = message_key(identity)
        self._undelivered_since: deque[float] = deque()

    @property
    def all_delivered(self) -> bool:
        return not self._undelivered_since

    def send(self, frame: Frame) -> None:
        """Never blocks or raises: a fault becomes `failure`."""
        for message in encode_messages(frame):
            self._undelivered_since.append(time.monotonic())
            try:
                self.link.produce(self._key, message, self._on_delivery)
            except JournalError as error:
                self._undelivered_since.pop()
                self.failure = self.failure or error
                return

    def ask(self, frame: Frame) -> Wait:
        """Send the frame, and ask for its receipt."""
        return Wait(self, frame)

    def fail_if_stuck(self) -> None:
        """Stop paying the provider once the pipeline has been away for a whole timeout."""
        if self.failure:
            return
        if self.link.failure:
            self.failure = JournalError(self.link.failure)
            return
        try:
            waited = time.monotonic() - self._undelivered_since[0]
        except IndexError:
            return
        if waited > self.link.timeout_s:
            self.failure = kafka_is_silent(self.link)

    def wait_for_room(self) -> None:
        for pause in self._pauses():
            time.sleep(pause)

    async def await_room(self) -> None:
        for pause in self._pauses():
            await asyncio.sleep(pause)

    def _pauses(self) -> Iterator[float]:
        give_up_at = time.monotonic() + self.link.timeout_s
        while self.link.congested and not self.failure:
            if time.monotonic() < give_up_at:
                yield _LOOK_FOR_ROOM_S
            else:
                self.failure = JournalError(
                    f"Kafka at {self.link.address} takes frames slower than they come, and the "
                    f"buffer stayed full for {self.link.timeout_s:g} s. Check the brokers."
                )

    def _on_delivery(self, error: KafkaError | None) -> None:
        self._undelivered_since.popleft()
        if error and not self.failure:
            self.failure = JournalError(
                f"Kafka at {self.link.address} refused a frame: {error.str()}"
            )
