"""Keeps one silent broker from holding up aiokafka's dealings with the others."""

import asyncio
import random
from collections import defaultdict
from typing import Any

from aiokafka.client import AIOKafkaClient, ConnectionGroup
from aiokafka.errors import KafkaError
from aiokafka.protocol.metadata import MetadataRequest

_ASK_ANOTHER_AFTER_S = 0.3


def pass_over_silent_brokers(client: AIOKafkaClient) -> None:
    """Call before the client connects."""
    _connect_independently(client)
    client._metadata_update = _MetadataUpdater(client).update


def _connect_independently(client: AIOKafkaClient) -> None:
    """aiokafka opens every connection under one lock, and a frozen broker never ends its hello."""
    get_connection = client._get_conn
    locks = defaultdict[int, asyncio.Lock](asyncio.Lock)

    async def with_own_lock(node: int, *, group: Any = ConnectionGroup.DEFAULT) -> Any:
        client._get_conn_lock_value = locks[node]  # read before anything is awaited
        return await get_connection(node, group=group)

    client._get_conn = with_own_lock


class _MetadataUpdater:
    """aiokafka asks one broker at random, and learns of no new leader until that has timed out."""

    def __init__(self, client: AIOKafkaClient) -> None:
        self._client = client
        self._stock_update = client._metadata_update
        self._requests: dict[int, asyncio.Task[Any]] = {}  # the latest to each broker

    async def update(self, cluster: Any, topics: set[str] | None) -> bool:
        nodes = [broker.nodeId for broker in self._client.cluster.brokers()]
        if not nodes:  # it has only its first connection
            return bool(await self._stock_update(cluster, topics))
        metadata = await self._first_answer(nodes, MetadataRequest(list(topics or ()) or None))
        if metadata is None:
            return False
        cluster.update_metadata(metadata)
        self._hang_up_on(set(nodes) - {broker.nodeId for broker in cluster.brokers()})
        return True

    async def _first_answer(self, nodes: list[int], request: MetadataRequest) -> Any:
        """A broker that still owes an answer is not asked again, and its answer is too old."""
        unasked = [n for n in nodes if n not in self._requests or self._requests[n].done()]
        random.shuffle(unasked)
        waiting: set[asyncio.Task[Any]] = set()
        while unasked or waiting:
            if unasked:
                node = unasked.pop()
                self._requests[node] = asyncio.create_task(self._ask(node, request))
                waiting.add(self._requests[node])
            done, waiting = await asyncio.wait(
                waiting, timeout=_ASK_ANOTHER_AFTER_S, return_when=asyncio.FIRST_COMPLETED
            )
            for each in done:
                if (metadata := each.result()) and metadata.brokers:
                    return metadata
        return None

    async def _ask(self, node: int, request: MetadataRequest) -> Any:
        if connection := await self._client._get_conn(node):
            try:
                return await connection.send(request)
            except (KafkaError, TimeoutError):
                connection.close()
        return None

    def _hang_up_on(self, nodes: set[int]) -> None:
        """Kafka has given these up. A heartbeat to one would wait until the session had run out."""
        for (node, _), connection in list(self._client._conns.items()):
            if node in nodes:
                connection.close()
