"""Whether Kafka answers. To the consumer, a broker that is gone looks like a quiet topic."""

import threading
import time
from contextlib import suppress

from confluent_kafka import KafkaException

from provider_journal.connectors.kafka.address import KafkaAddress
from provider_journal.connectors.kafka.clients import led_partitions, make_producer
from provider_journal.schemas.errors import JournalError
from provider_journal.streams import metrics

LOST_AFTER_S = 10.0  # long enough to pass over one frozen broker of several
_ASK_EVERY_S = 0.5


class KafkaWatch:
    """Has a client of its own, as the consumer stops asking while Postgres keeps it waiting."""

    def __init__(self, address: KafkaAddress) -> None:
        self._address = address
        self._client = make_producer(address, lambda _: None, timeout_ms=1000)
        self._answered_at = float("-inf")
        metrics.KAFKA_UP.set_function(self.is_up)

    def start(self) -> None:
        threading.Thread(target=self._ask, name="kafka-watch", daemon=True).start()

    def is_up(self) -> bool:
        return time.monotonic() - self._answered_at < LOST_AFTER_S

    def _ask(self) -> None:
        while True:
            with suppress(KafkaException, JournalError):
                led_partitions(self._client, self._address, self._address.topic)
                self._answered_at = time.monotonic()
            self._client.poll(0)  # or its errors would pile up
            time.sleep(_ASK_EVERY_S)
