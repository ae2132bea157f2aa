"""Puts a message back on the frames topic. The worker skips it if it is committed already."""

from confluent_kafka import KafkaError, KafkaException

from provider_journal.connectors.kafka.address import KafkaAddress
from provider_journal.connectors.kafka.clients import make_producer
from provider_journal.schemas.errors import JournalError

TIMEOUT_S = 10


class Resender:
    def __init__(self, address: KafkaAddress) -> None:
        self._address = address
        self._complaints: list[KafkaError] = []
        self._producer = make_producer(
            address, self._complaints.append, timeout_ms=1000 * TIMEOUT_S
        )

    def send(self, key: bytes | None, value: bytes | None) -> None:
        """Return once Kafka has the message."""
        reports: list[KafkaError | None] = []
        try:
            self._producer.produce(
                self._address.topic, value, key, on_delivery=lambda error, _: reports.append(error)
            )
            self._producer.flush(TIMEOUT_S)
        except KafkaException as error:
            reports.append(error.args[0])
        if reports != [None]:
            causes = [error.str() for error in reports + self._complaints if error]
            cause = causes[0] if causes else f"no answer within {TIMEOUT_S} s"
            raise JournalError(f"Kafka at {self._address} did not take the message: {cause}")
