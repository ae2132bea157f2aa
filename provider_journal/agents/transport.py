"""The agent transport as its callers see it, for a blocking client and for an asyncio one."""

from collections.abc import Callable
from typing import Any, ClassVar

import httpx
import httpx2

from provider_journal.agents.call import Answer, Call, Patience
from provider_journal.agents.clients import AsyncClient, BlockingClient
from provider_journal.agents.provider import Provider
from provider_journal.writer.adapters.httpx import AnyClient
from provider_journal.writer.instrumenting import instrument
from provider_journal.writer.waiting import run_blocking

_MAX_SETTING = 3600


class _Transport:
    _clients: ClassVar[tuple[type, ...]]

    def __init__(
        self,
        client: AnyClient,
        provider: Provider,
        *,
        max_silence: float = 60.0,
        backoff: float = 0.25,
        reconnects: int = 8,
    ) -> None:
        """Instruments `client`, which stays the caller's to close. Stages and threads can share it.

        A connection that sends no byte for `max_silence` seconds counts as broken. The pause before
        a reconnect starts at `backoff` seconds, and doubles up to 32 times that. After `reconnects`
        tries in a row with neither a snapshot nor a new event, the run is lost.
        """
        if not isinstance(client, self._clients):
            raise TypeError(
                "AgentTransport takes an httpx or httpx2 Client, and AsyncAgentTransport an "
                f"AsyncClient; {type(self).__name__} got {type(client).__name__}"
            )
        if not isinstance(provider, Provider):
            raise TypeError("provider must be a SuperAgent(...) or a LangGraph(...)")
        for name, seconds in {"max_silence": max_silence, "backoff": backoff}.items():
            if not isinstance(seconds, int | float) or not 0 < seconds <= _MAX_SETTING:
                raise ValueError(f"{name} must be above 0 and at most {_MAX_SETTING} seconds")
        if not isinstance(reconnects, int) or not 0 <= reconnects <= _MAX_SETTING:
            raise ValueError(f"reconnects must be a whole number from 0 to {_MAX_SETTING}")
        self._client = instrument(client)
        self._provider = provider
        self._patience = Patience(max_silence, backoff, reconnects)


class AgentTransport(_Transport):
    """Asks an agent and follows its run through breaks, with an httpx or httpx2 Client."""

    _clients = (httpx.Client, httpx2.Client)

    def ask(
        self,
        prompt: Any,
        *,
        session_id: str | None = None,
        on_text: Callable[[str], object] | None = None,
    ) -> Answer:
        """Start one run, inside an attempt, and return its answer or raise a ProviderError.

        `prompt` is text or JSON data. Without `session_id` the run gets a new session. `on_text`
        is called with each new piece of streamed text.
        """
        call = Call(BlockingClient(self._client), self._provider, self._patience, on_text)
        return run_blocking(call.ask(prompt, session_id))

    def follow(
        self, *, session_id: str, run_id: str, on_text: Callable[[str], object] | None = None
    ) -> Answer:
        """Journal a run that was started earlier, inside a new attempt, and return its answer.

        It starts no run. A RunTimedOut has the two ids.
        """
        call = Call(BlockingClient(self._client), self._provider, self._patience, on_text)
        return run_blocking(call.follow(session_id, run_id))


class AsyncAgentTransport(_Transport):
    """AgentTransport for an AsyncClient."""

    _clients = (httpx.AsyncClient, httpx2.AsyncClient)

    async def ask(
        self,
        prompt: Any,
        *,
        session_id: str | None = None,
        on_text: Callable[[str], object] | None = None,
    ) -> Answer:
        """As AgentTransport.ask. `on_text` may be a coroutine function."""
        call = Call(AsyncClient(self._client), self._provider, self._patience, on_text)
        return await call.ask(prompt, session_id)

    async def follow(
        self, *, session_id: str, run_id: str, on_text: Callable[[str], object] | None = None
    ) -> Answer:
        """As AgentTransport.follow."""
        call = Call(AsyncClient(self._client), self._provider, self._patience, on_text)
        return await call.follow(session_id, run_id)
