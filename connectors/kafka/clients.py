"""The librdkafka clients of writers and workers, and the reasons for their settings."""

import logging
from collections.abc import Callable
from typing import Any

from confluent_kafka import Consumer, KafkaError, KafkaException, Producer

from provider_journal.connectors.kafka.address import KafkaAddress
from provider_journal.schemas.errors import JournalError

_log = logging.getLogger("provider_journal.kafka")
_log.addHandler(logging.NullHandler())

_SHARED = {
    "client.id": "provider-journal",
    "allow.auto.create.topics": False,
    "enable.metrics.push": False,
    # Give up on a frozen broker, and find a restarted one, well within an attempt's timeout.
    "socket.timeout.ms": 4000,
    "socket.connection.setup.timeout.ms": 4000,
    "reconnect.backoff.max.ms": 500,
    "socket.keepalive.enable": True,
    "socket.nagle.disable": True,
}
_PRODUCER = {
    "enable.idempotence": True,
    "acks": "all",
    "linger.ms": 1,  # adds to every wait for a receipt
    "request.timeout.ms": 4000,
    "retry.backoff.max.ms": 500,
    "partitioner": "murmur2_random",
    # Long after its attempt has failed, a frame is still worth delivering.
    "message.timeout.ms": 300_000,
    # The last resort: readers are slowed far below this.
    "queue.buffering.max.kbytes": 1024 * 1024,
    "queue.buffering.max.messages": 1_000_000,
}
_CONSUMER = {
    "enable.auto.commit": False,
    "enable.auto.offset.store": False,
    "auto.offset.reset": "earliest",
    "fetch.error.backoff.ms": 100,
    "fetch.queue.backoff.ms": 10,
    "fetch.wait.max.ms": 2000,  # a broker answers as soon as there is a reply
    "isolation.level": "read_uncommitted",
}


def make_producer(address: KafkaAddress, on_error: Callable[[KafkaError], None]) -> Producer:
    try:
        return Producer(_config(address, _PRODUCER, on_error))
    except KafkaException as error:
        raise _bad_settings(error) from None


def make_reply_consumer(address: KafkaAddress, on_error: Callable[[KafkaError], None]) -> Consumer:
    """It joins no group and commits nothing; librdkafka just insists on a name."""
    settings = {**_CONSUMER, "group.id": f"{address.receipts_topic}-readers"}
    try:
        return Consumer(_config(address, settings, on_error))
    except KafkaException as error:
        raise _bad_settings(error) from None


def _config(
    address: KafkaAddress, settings: dict[str, Any], on_error: Callable[[KafkaError], None]
) -> dict[str, Any]:
    return {**address.client_config(), **_SHARED, **settings, "error_cb": on_error, "logger": _log}


def _bad_settings(error: KafkaException) -> JournalError:
    return JournalError(f"the journal URL's settings cannot be used: {error.args[0].str()}")
