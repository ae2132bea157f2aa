"""`instrument`: wraps the transports that a client already has, so its settings stay."""

import _socket
import copy
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import cache, partial
from typing import Any, Self, TypeVar

import httpx
import httpx2

from provider_journal.connectors.dialects.base import Dialect
from provider_journal.schemas.errors import JournalError
from provider_journal.writer.adapters.reader import BodyReader
from provider_journal.writer.attempt import current_attempt
from provider_journal.writer.exchange import Exchange, RequestInfo
from provider_journal.writer.waiting import (
    AsyncWaiter,
    BlockingWaiter,
    Waiter,
    require_asyncio,
    run_blocking,
)

AnyClient = httpx.Client | httpx.AsyncClient | httpx2.Client | httpx2.AsyncClient
ClientT = TypeVar("ClientT", bound=AnyClient)

EXTENSION = "provider_journal"  # holds a request's RequestInfo, and a response's Exchange

_NO_INFO = RequestInfo()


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


_Read = Callable[[], Awaitable[bytes | None]]


class _Transport(ABC):
    _waiter_type: type[Waiter]

    def __init__(self, library: Any, inner: Any, dialects: Sequence[Dialect]) -> None:
        self.dialects = dialects
        self._library = library
        is_sync = self._waiter_type is BlockingWaiter
        self._stream_type = _stream_type(
            library.SyncByteStream if is_sync else library.AsyncByteStream
        )
        self._inner = inner

    async def _handle(self, request: Any) -> Any:
        info = request.extensions.get(EXTENSION, _NO_INFO)
        if (is_resuming := "last-event-id" in request.headers) or self.dialects:
            info = replace(info, is_resuming=is_resuming, dialects=(*self.dialects, *info.dialects))
        exchange = current_attempt().begin_exchange(request.method, str(request.url), info)
        response = None
        try:
            response, read = await self._send(request, exchange)
            response.extensions[EXTENSION] = exchange
            exchange.respond(response.status_code, response.headers, is_decoded=response.is_closed)
            if response.is_closed:  # loaded already, as MockTransport's are
                if exchange.feed(response.content):
                    await exchange.wait_for_room(self._waiter_type)
                exchange.timer.check()
                exchange.complete()
                return response
            reader = BodyReader(exchange, read, self._waiter_type, self._library.DecodingError)
            response.stream = self._stream_type(reader, exchange, response.stream)
            await reader.read_ahead_if_error()
        except BaseException as error:
            seen = exchange.abort_by(error)
            if response is not None:
                await self._close(response)
            raise seen  # noqa: B904 - mostly the same error
        return response

    @abstractmethod
    async def _send(self, request: Any, exchange: Exchange) -> tuple[Any, _Read]: ...

    @abstractmethod
    async def _close(self, response: Any) -> None: ...


class _SyncTransport(_Transport):
    _waiter_type = BlockingWaiter

    def handle_request(self, request: Any) -> Any:
        return run_blocking(self._handle(request))

    async def _send(self, request: Any, exchange: Exchange) -> tuple[Any, _Read]:
        timeouts = dict(request.extensions.get("timeout") or {})

        def keep_the_deadline(*phases: str) -> None:
            if (left := exchange.timer.time_left()) is not None:
                timeouts.update({each: min(timeouts.get(each) or left, left) for each in phases})

        async def read() -> bytes | None:
            keep_the_deadline("read")  # HTTP/2 looks at it for each read
            return next(chunks, None)

        keep_the_deadline("pool", "connect", "write", "read")
        twin = copy.copy(request)  # since a redirect or a resend starts from the caller's request
        twin.stream, twin.extensions = request.stream, {**request.extensions, "timeout": timeouts}
        response = self._inner.handle_request(twin)
        chunks = iter(() if response.is_closed else response.stream)
        exchange.wake_reader_with(partial(_shut_socket, response.extensions))
        return response, read

    async def _close(self, response: Any) -> None:
        response.close()

    def close(self) -> None:
        self._inner.close()

    def __enter__(self) -> Self:
        self._inner.__enter__()
        return self

    def __exit__(self, *exception: object) -> None:
        self._inner.__exit__(*exception)


class _AsyncTransport(_Transport):
    _waiter_type = AsyncWaiter

    async def handle_async_request(self, request: Any) -> Any:
        require_asyncio()
        return await self._handle(request)

    async def _send(self, request: Any, exchange: Exchange) -> tuple[Any, _Read]:
        async with AsyncWaiter.timeout(exchange.timer.time_left()):
            response = await self._inner.handle_async_request(request)
        chunks: Any = None if response.is_closed else aiter(response.stream)
        return response, partial(anext, chunks, None)

    async def _close(self, response: Any) -> None:
        await response.aclose()

    async def aclose(self) -> None:
        await self._inner.aclose()

    async def __aenter__(self) -> Self:
        await self._inner.__aenter__()
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._inner.__aexit__(*exception)


class _Stream:
    def __init__(self, reader: BodyReader, exchange: Exchange, inner: Any) -> None:
        self._reader, self._exchange, self._inner = reader, exchange, inner

    def __iter__(self) -> Iterator[bytes]:
        return self._reader

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._reader

    def close(self) -> None:
        self._exchange.close()
        self._inner.close()

    async def aclose(self) -> None:
        self._exchange.close()
        await self._inner.aclose()


@cache
def _stream_type(byte_stream: type) -> Any:
    """Each library accepts only subclasses of its own stream classes."""
    return type("JournalledStream", (_Stream, byte_stream), {})


def _shut_socket(extensions: dict[str, Any]) -> None:
    """Wakes a blocked reader, which closing its response does not.

    An HTTP/2 socket is shared with other requests; there the read's own timeout does it.
    """
    stream = extensions.get("network_stream")
    connection = stream and stream.get_extra_info("socket")
    if connection and extensions.get("http_version") != b"HTTP/2":
        with suppress(OSError, ValueError):
            # A bare socket, as neither ssl's nor gevent's may be shut from another thread.
            bare = _socket.socket(fileno=_socket.dup(connection.fileno()))
            with closing(bare):
                bare.shutdown(_socket.SHUT_RDWR)
