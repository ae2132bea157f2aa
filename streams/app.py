"""The Faust app: one topic, one agent."""

import ssl
import tempfile
from collections.abc import AsyncIterable
from typing import Any

import faust
from faust.app.base import BootStrategy
from faust.types import ConsumerT

from provider_journal.connectors.kafka.address import KafkaAddress
from provider_journal.schemas.limits import MIB
from provider_journal.streams.bundles import Bundle, Offsets
from provider_journal.streams.committer import Committer
from provider_journal.streams.consumer import BundlingConsumer
from provider_journal.streams.health import Health


class _ConsumeOnly(BootStrategy):
    enable_kafka_producer = False  # replies go out through confluent-kafka


def build_app(
    address: KafkaAddress, committer: Committer, offsets: Offsets, health: Health
) -> faust.App:
    """Call inside the running loop, which Faust takes for its own."""

    class App(faust.App):
        BootStrategy = _ConsumeOnly
        logger = faust.App.logger

        def _new_consumer(self) -> ConsumerT:
            return BundlingConsumer(
                self.transport,
                callback=self.topics.on_message,
                on_partitions_revoked=self._on_partitions_revoked,
                on_partitions_assigned=self._on_partitions_assigned,
                beacon=self.beacon,
                offsets=offsets,
                health=health,
            )

    app = App(
        address.group,
        broker=[f"kafka://{server}" for server in address.servers],
        broker_client_id="provider-journal-worker",
        broker_credentials=_credentials(address),
        # A killed worker's partitions move after this. Brokers allow no less by default.
        broker_session_timeout=6,
        broker_heartbeat_interval=0.5,  # also how soon a rebalance is noticed
        broker_rebalance_timeout=6,
        broker_request_timeout=8,
        broker_commit_interval=1,
        broker_max_poll_records=5_000,
        consumer_max_fetch_size=MIB,  # for each partition
        consumer_metadata_max_age_ms=2_000,  # added partitions are served within a writer's wait
        stream_recovery_delay=0,
        table_standby_replicas=0,
        store="memory://",
        datadir=tempfile.gettempdir(),  # Faust wants one; without tables it stays unused
        web_enabled=False,
        topic_disable_leader=True,
        topic_allow_declare=False,
        key_serializer="raw",
        value_serializer="raw",
    )
    # Faust's own acknowledgements are off: it gives them for failed and skipped messages too.
    frames = app.topic(address.topic, acks=False, schema=_Undecoded())

    @app.agent(frames, name="journal")
    async def journal(bundles: AsyncIterable[Bundle]) -> None:
        async for bundle in bundles:
            if offsets.take(bundle):
                committer.add(bundle)

    return app


class _Undecoded(faust.Schema):  # type: ignore[type-arg]
    def loads_value(self, app: Any, message: Any, **_: Any) -> Any:
        return message.value


def _credentials(address: KafkaAddress) -> faust.SASLCredentials | faust.SSLCredentials | None:
    context = None
    if address.tls:
        context = ssl.create_default_context(cafile=address.ca_file)
        if address.cert_file:
            context.load_cert_chain(address.cert_file, address.key_file)
    if address.username:
        return faust.SASLCredentials(
            username=address.username,
            password=address.password,
            mechanism=address.sasl_mechanism,
            ssl_context=context,
        )
    return faust.SSLCredentials(context) if context else None
