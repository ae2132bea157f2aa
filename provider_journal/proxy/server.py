"""Runs one process of the proxy until it is told to stop, and lets it finish what it has."""

import asyncio
import logging
import socket
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from aiohttp import web

from provider_journal.proxy.app import Proxy
from provider_journal.proxy.client import MAX_HEADER_BYTES, READ_BUFFER_BYTES
from provider_journal.proxy.errors import BadRequest
from provider_journal.proxy.listener import Acceptor

_IDLE_CONNECTION_S = 620.0  # longer than clients and load balancers keep theirs
_LAST_RECEIPTS_S = 15.0
_LAST_BYTES_S = 2.0

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Listeners:
    callers: socket.socket
    probes: socket.socket | None = None
    siblings: socket.socket | None = None


class Server:
    def __init__(self, proxy: Proxy, listeners: Listeners) -> None:
        self._proxy, self._listeners = proxy, listeners
        self._told_to_stop = asyncio.Event()
        self._drain: asyncio.Timeout | None = None
        self._drain_s = proxy.capacity.settings.drain_s

    @property
    def is_stopping(self) -> bool:
        return self._told_to_stop.is_set()

    def stop(self) -> None:
        """Take no new attempt, and finish those that are open."""
        self._proxy.capacity.is_stopping = True
        self._told_to_stop.set()

    def stop_now(self) -> None:
        self.stop()
        self._drain_s = 0
        if self._drain and not self._drain.expired():
            self._drain.reschedule(0)

    async def run(self) -> None:
        loop, proxy, listeners = asyncio.get_running_loop(), self._proxy, self._listeners
        loop.set_exception_handler(_log_without_text)
        http, probes = _http_server(proxy.handle), _http_server(proxy.probes.answer_alone)
        callers = Acceptor(listeners.callers, http)
        others = ((listeners.probes, probes), (listeners.siblings, http))
        acceptors = [callers, *(Acceptor(port, server) for port, server in others if port)]

        await self._told_to_stop.wait()
        log.info("stopping, with %d attempts to finish", proxy.capacity.attempts)
        with suppress(TimeoutError):
            async with asyncio.timeout(self._drain_s) as self._drain:
                await self._until_idle(callers)
        self._drain = None
        with suppress(TimeoutError):
            async with asyncio.timeout(_LAST_RECEIPTS_S):
                proxy.cut_short()
                await self._until_idle(callers)

        for acceptor in acceptors:
            acceptor.close()
        for each in (http, probes):
            each.pre_shutdown()
            await each.shutdown(_LAST_BYTES_S)
        await proxy.close()

    async def _until_idle(self, callers: Acceptor) -> None:
        """The port is given up at once, unless a whole attempt still needs it for its close."""
        capacity = self._proxy.capacity
        while True:
            if not self._proxy.whole_attempts.count:
                callers.close()
            if capacity.is_idle:
                return
            capacity.has_shrunk.clear()
            await capacity.has_shrunk.wait()


class _Connection(web.RequestHandler):
    def handle_error(
        self,
        request: web.BaseRequest,
        status: int = 500,
        exc: BaseException | None = None,
        message: str | None = None,
    ) -> web.StreamResponse:
        """aiohttp's answer to a malformed request quotes the line, which may hold a key."""
        if status != 400:
            return super().handle_error(request, status, exc, message)
        response = BadRequest(
            "the request is not valid HTTP. Look for a line break in a key or another header, a "
            "space in the URL, or a line of over 64 KiB."
        ).response()
        response.force_close()
        return response


class _HttpServer(web.Server):
    def __call__(self) -> web.RequestHandler:
        return _Connection(self, loop=self._loop, **self._kwargs)


def _http_server(handler: Any) -> web.Server:
    return _HttpServer(
        handler,
        handler_cancellation=True,
        auto_decompress=False,
        access_log=None,  # It would print query strings.
        keepalive_timeout=_IDLE_CONNECTION_S,
        read_bufsize=READ_BUFFER_BYTES,
        max_line_size=MAX_HEADER_BYTES,
        max_field_size=MAX_HEADER_BYTES,
    )


def _log_without_text(_loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """The default handler prints the objects concerned, and a response's shows its URL."""
    log.error("a fault in the event loop", exc_info=context.get("exception"))
