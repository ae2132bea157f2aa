"""The in-memory cluster inside librdkafka: the stand-in where Kafka's jars cannot be had."""

from typing import Self

from confluent_kafka import Producer


class MockKafka:
    """Lives in this process, listens on loopback, and makes topics when they are first used."""

    description = "librdkafka's in-memory cluster (NOT Apache Kafka)"

    def __init__(self) -> None:
        self._host: Producer | None = Producer({"test.mock.num.brokers": 1, "log_level": 3})
        (broker,) = self._host.list_topics(timeout=10).brokers.values()
        self.url = f"kafka://{broker.host}:{broker.port}"

    def start(self, *, wait: bool = True) -> Self:
        return self

    def create_topics(self, *names: str) -> None:
        assert self._host is not None
        for name in names:
            self._host.list_topics(name, timeout=10)

    def stop(self) -> None:
        self._host = None
