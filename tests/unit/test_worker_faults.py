"""Rare answers of Kafka and Postgres that the client libraries mishandle, played by stand-ins."""

import asyncio
from types import SimpleNamespace
from unittest.mock import AsyncMock, Mock

import asyncpg
import pytest
from aiokafka import errors
from aiokafka.client import AIOKafkaClient, ConnectionGroup
from aiokafka.consumer.group_coordinator import GroupCoordinator
from aiokafka.consumer.subscription_state import SubscriptionState
from aiokafka.protocol.commit import OffsetFetchResponse_v3
from aiokafka.structs import TopicPartition

from provider_journal.streams import database, group


def coordinating(scenario, answers):
    """Run `scenario` on aiokafka's own coordinator, over a connection that gives `answers`."""

    async def run():
        client, subscriptions = AIOKafkaClient(), SubscriptionState()
        client._conns[1, ConnectionGroup.COORDINATION] = Mock(send=AsyncMock(side_effect=answers))
        client.coordinator_lookup = AsyncMock(return_value=1)
        group.mend_requests(client)
        coordinator = GroupCoordinator(client, subscriptions, enable_auto_commit=False)
        return await asyncio.wait_for(scenario(coordinator, subscriptions), 20)

    return asyncio.run(run())


def test_a_coordinator_that_has_moved_is_not_taken_for_a_group_without_offsets():
    moved = OffsetFetchResponse_v3(0, [], errors.NotCoordinatorForGroupError.errno)
    found = OffsetFetchResponse_v3(0, [("frames", [(0, 77, "", 0)])], 0)
    partition = TopicPartition("frames", 0)
    offsets = coordinating(
        lambda each, _: each.fetch_committed_offsets([partition]), [moved, found]
    )
    assert offsets[partition].offset == 77


def test_the_worker_joins_again_after_an_odd_error_and_names_one_that_will_not_pass():
    async def join(coordinator, subscriptions):
        crashes = asyncio.Queue()
        group.rejoin_on_errors(SimpleNamespace(_coordinator=coordinator), crashes.put)
        subscriptions.subscribe({"frames"})
        return await crashes.get()

    codes = (errors.UnknownError.errno, errors.InvalidSessionTimeoutError.errno)
    crash = coordinating(join, [SimpleNamespace(error_code=code) for code in codes])
    assert "group.min.session.timeout.ms" in str(crash)


@pytest.fixture
def connect(monkeypatch):
    connection = Mock(is_closed=lambda: False, execute=AsyncMock())
    monkeypatch.setattr(database, "connect_writer", AsyncMock(return_value=connection))
    return database.connect_writer


def test_a_session_that_postgres_is_ending_is_waited_out(connect):
    connect.side_effect = [asyncpg.InterfaceError("connection is closed"), connect.return_value]
    work = AsyncMock(side_effect=[asyncpg.InternalClientError("cannot switch to state"), "done"])
    assert asyncio.run(database.Database("", Mock()).run(work)) == "done"


def test_an_idle_database_does_not_hide_a_stuck_consumer_from_the_watchdog(connect):
    health = Mock()
    asyncio.run(database.Database("", health).ping())
    health.note_progress.assert_not_called()
