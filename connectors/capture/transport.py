"""`instrument`: wraps the transports that a client already has, so its settings stay."""

import asyncio
import copy
import socket
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import Any, Self, TypeVar

import httpx
import httpx2

from provider_journal.connectors.capture.bodies import AsyncBody, SyncBody
from provider_journal.connectors.capture.capture import Capture, current_capture
from provider_journal.connectors.capture.exchange import HINTS, Exchange, Hints
from provider_journal.connectors.dialects.base import Dialect
from provider_journal.schemas.errors import JournalError

AnyClient = httpx.Client | httpx.AsyncClient | httpx2.Client | httpx2.AsyncClient
ClientT = TypeVar("ClientT", bound=AnyClient)

_NO_HINTS = Hints()
_PHASES = ("pool", "connect", "write", "read")


def instrument(client: ClientT, *, dialects: Sequence[Dialect] = ()) -> ClientT:
    """Journal every response of an httpx or httpx2 client, and return the same client.

    From now on it sends requests only inside an attempt. `dialects` are tried before the
    built-in ones.
    """
    if not isinstance(client, AnyClient):
        raise TypeError(
            f"instrument() takes an httpx or httpx2 client, not {type(client).__name__}; "
            "give an SDK the instrumented client, as in OpenAI(http_client=instrument(...))"
        )
    if not all(callable(getattr(dialect, "labeller", None)) for dialect in dialects):
        raise TypeError("each dialect needs a labeller(head, event_type, raw) method")
    library = httpx if isinstance(client, httpx.Client | httpx.AsyncClient) else httpx2
    wrapper = _SyncTransport if isinstance(client, library.Client) else _AsyncTransport
    inside: Any = client
    if not hasattr(client, "_transport") or not isinstance(getattr(client, "_mounts", 0), dict):
        raise JournalError(
            f"{library.__name__} {library.__version__} keeps its transports where this release "
            "cannot find them; install a version that provider-journal's requirements allow"
        )

    def wrap(transport: Any) -> Any:
        if isinstance(transport, _Transport):
            transport.dialects = dialects or transport.dialects
            return transport
        return transport and wrapper(library, transport, dialects)

    inside._transport = wrap(inside._transport)
    inside._mounts = {pattern: wrap(transport) for pattern, transport in inside._mounts.items()}
    return client


class _Transport:
    def __init__(self, library: Any, inner: Any, dialects: Sequence[Dialect]) -> None:
        self.dialects = dialects
        self._library = library
        self._inner = inner

    def _begin(self, request: Any) -> tuple[Capture, Exchange]:
        capture = current_capture()
        hints = request.extensions.get(HINTS, _NO_HINTS)
        if self.dialects:
            hints = replace(hints, dialects=(*self.dialects, *hints.dialects))
        resuming = "last-event-id" in request.headers
        return capture, capture.begin_exchange(
            request.method, str(request.url), hints, resuming=resuming
        )


class _SyncTransport(_Transport):
    def handle_request(self, request: Any) -> Any:
        capture, exchange = self._begin(request)
        timeouts = dict(request.extensions.get("timeout") or {})
        if (left := exchange.timer.time_left()) is not None:
            timeouts.update({phase: min(timeouts.get(phase) or left, left) for phase in _PHASES})
        response = None
        try:
            response = self._inner.handle_request(_with_timeouts(request, timeouts))
            exchange.respond(response.status_code, response.headers)
            response.extensions[HINTS] = exchange
            if response.is_closed:  # loaded already, as MockTransport's are
                exchange.feed(response.content)
                exchange.end(None)
                return response
            body_type = _for_library(SyncBody, self._library.SyncByteStream)
            body = response.stream = body_type(self._library, response, capture, exchange)
            body.timeouts = timeouts
            exchange.timer.wake_reader = partial(_shut_socket, response.extensions)
            if not response.is_success:
                body.read_ahead()
        except BaseException as error:
            seen = exchange.broke(error)
            if response is not None:
                response.close()
            raise seen  # noqa: B904 - mostly the same error
        return response

    def close(self) -> None:
        self._inner.close()

    def __enter__(self) -> Self:
        self._inner.__enter__()
        return self

    def __exit__(self, *exception: object) -> None:
        self._inner.__exit__(*exception)


class _AsyncTransport(_Transport):
    async def handle_async_request(self, request: Any) -> Any:
        capture, exchange = self._begin(request)
        response = None
        try:
            async with asyncio.timeout(exchange.timer.time_left()):
                response = await self._inner.handle_async_request(request)
            exchange.respond(response.status_code, response.headers)
            response.extensions[HINTS] = exchange
            if response.is_closed:
                await exchange.afeed(response.content)
                exchange.end(None)
                return response
            body_type = _for_library(AsyncBody, self._library.AsyncByteStream)
            body = response.stream = body_type(self._library, response, capture, exchange)
            if not response.is_success:
                await body.read_ahead()
        except BaseException as error:
            seen = exchange.broke(error)
            if response is not None:
                await response.aclose()
            raise seen  # noqa: B904 - mostly the same error
        return response

    async def aclose(self) -> None:
        await self._inner.aclose()

    async def __aenter__(self) -> Self:
        await self._inner.__aenter__()
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._inner.__aexit__(*exception)


@cache
def _for_library(body: type, byte_stream: type) -> Any:
    """Each library accepts only subclasses of its own stream class."""
    return type(body.__name__, (body, byte_stream), {})


def _with_timeouts(request: Any, timeouts: dict[str, float | None]) -> Any:
    """A copy, since a redirect or a resend starts from the caller's request."""
    twin = copy.copy(request)  # without its stream and extensions
    twin.stream, twin.extensions = request.stream, {**request.extensions, "timeout": timeouts}
    return twin


def _shut_socket(extensions: dict[str, Any]) -> None:
    """Wakes a blocked reader, which closing its response does not.

    An HTTP/2 socket is shared with other requests; there the read's own timeout does it.
    """
    stream = extensions.get("network_stream")
    connection = stream and stream.get_extra_info("socket")
    if connection and extensions.get("http_version") != b"HTTP/2":
        with suppress(OSError):
            socket.socket.shutdown(connection, socket.SHUT_RDWR)  # not SSLSocket's, which unwraps
