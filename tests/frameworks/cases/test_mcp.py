"""The MCP client, against the SDK's own server with one simulated tool."""

import asyncio
from dataclasses import replace
from functools import partial

import pytest
from mcp import Client
from mcp.server.mcpserver import Context, MCPServer

from tests.frameworks.support.journalled import verified_attempts
from tests.frameworks.support.provider import SimulatedProvider
from tests.frameworks.support.server import Counted


@pytest.fixture(scope="session")
def running_provider():
    server = MCPServer("simulated")

    @server.tool()
    async def find_room(nights: int, context: Context) -> str:
        await context.report_progress(1, 2)
        await asyncio.sleep(0.05)
        return f"Room {nights}"

    provider = SimulatedProvider()
    provider.app = Counted(server.streamable_http_app())
    provider.sent = provider.app.sent
    with provider.running():
        yield provider


@pytest.fixture
def url(provider):
    return f"{provider.url}/mcp"


def with_sessions(app):
    """The client then speaks as it does to a server of a protocol version before 2026-07-28."""
    app.Client = partial(Client, mode="legacy")
    return app


def test_one_client_serves_many_attempts(recipe, url, provider, stack, run):
    app = recipe("MCP")
    runs = {nights: replace(run, processing_run_id=f"stay-{nights}") for nights in (1, 2, 3)}

    async def serve():
        async with app.connected(url, run) as client:
            return await asyncio.gather(*(app.find_room(client, runs[n], n) for n in runs))

    assert asyncio.run(serve()) == ["Room 1", "Room 2", "Room 3"]
    [start_up] = verified_attempts(stack, run)
    held = start_up.responses
    for nights in runs:
        [attempt] = verified_attempts(stack, runs[nights])
        assert b"Room %d" % nights in attempt.responses[0].body
        held += attempt.responses
    assert sorted(held) == sorted(provider.sent)


def test_a_session_for_each_attempt(recipe, url, run, journalled):
    app = with_sessions(recipe("A server that keeps sessions"))

    async def serve():
        return [await app.find_room(url, run, nights) for nights in (1, 2)]

    assert asyncio.run(serve()) == ["Room 1", "Room 2"]
    for attempt in journalled():
        assert attempt.outcome == "SUCCEEDED"
        assert {response.method for response in attempt.responses} == {"POST", "GET", "DELETE"}


def test_a_session_that_outlives_its_attempt(recipe, url, provider, run, journalled):
    app = with_sessions(recipe("MCP"))

    async def serve():
        async with app.connected(url, run) as client:
            return [await app.find_room(client, run, nights) for nights in (1, 2)]

    assert asyncio.run(serve()) == ["Room 1", "Room 2"]
    assert [attempt.outcome for attempt in journalled()] == ["SUCCEEDED"] * 3
    assert "DELETE" not in [response.method for response in provider.sent]
