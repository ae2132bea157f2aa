"""Where aiokafka's dealings with its group would stall a worker, or replay the whole topic."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import Any

from aiokafka import AIOKafkaConsumer, errors
from aiokafka.client import AIOKafkaClient, ConnectionGroup
from aiokafka.protocol.commit import OffsetCommitRequest, OffsetFetchRequest
from aiokafka.protocol.group import HeartbeatRequest

from provider_journal.schemas.errors import JournalError

_log = logging.getLogger(__name__)

_REJOIN_AFTER_S = 0.2
_MENDS = {
    errors.GroupAuthorizationFailedError: "grant this user access to the group",
    errors.InvalidSessionTimeoutError: "set group.min.session.timeout.ms to 6000 or less",
    errors.InconsistentGroupProtocolError: "another program uses it; name a group in the URL",
}


class TopicDeleted(Exception):
    """Not a KafkaError, on which aiokafka would send the offsets again until the topic is back."""


def mend_requests(
    client: AIOKafkaClient, answer_within_s: int, on_heartbeat: Callable[[], None]
) -> None:
    """Call before the client connects."""
    send, rebalance_s = client.send, client._request_timeout_ms / 1000
    # One timeout serves all requests, yet only the coordinator has a reason to be slow.
    client._request_timeout_ms = 1000 * answer_within_s

    async def checked_send(node: int, request: Any, *, group: Any = ConnectionGroup.DEFAULT) -> Any:
        if group == ConnectionGroup.COORDINATION:
            if not (connection := await client._get_conn(node, group=group)):
                raise errors.NodeNotReadyError(node)
            connection._request_timeout = rebalance_s
        response = await send(node, request, group=group)
        # aiokafka takes this error for "no offsets", and would start again from the earliest.
        if isinstance(request, OffsetFetchRequest) and response.error_code:
            raise errors.for_code(response.error_code)()
        if isinstance(request, OffsetCommitRequest) and _names_an_unknown_topic(response):
            raise TopicDeleted
        if isinstance(request, HeartbeatRequest) and not response.error_code:
            on_heartbeat()
        return response

    client.send = checked_send


def _names_an_unknown_topic(commit_response: Any) -> bool:
    codes = (code for _, partitions in commit_response.topics for _, code in partitions)
    return errors.UnknownTopicOrPartitionError.errno in codes


def rejoin_on_errors(
    consumer: AIOKafkaConsumer, crash: Callable[[Exception], Awaitable[None]]
) -> None:
    """aiokafka stops coordinating until its user collects an error, and Faust never does."""
    coordinator = consumer._coordinator

    async def on_error(error: Exception) -> None:
        name = type(error).__name__
        if mend := _MENDS.get(type(error)):
            refused = f"Kafka keeps the worker out of the group {coordinator.group_id} ({name})"
            await crash(JournalError(f"{refused}: {mend}"))
        _log.warning("joining the group again", extra={"error": name})
        coordinator.request_rejoin()
        await asyncio.sleep(_REJOIN_AFTER_S)

    coordinator._push_error_to_user = on_error
