"""Response bodies that hand on each chunk only after it is recorded.

Content decoding happens here, once, so that the caller gets the very bytes that were kept.
"""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Iterator
from typing import Any

import httpx2

from provider_journal.connectors.capture.capture import Capture
from provider_journal.connectors.capture.exchange import Exchange
from provider_journal.schemas.errors import DeadlineExceeded, JournalError
from provider_journal.schemas.limits import MAX_RECORD_BYTES

_ENCODINGS = {"gzip", "deflate", "br", "zstd"}
_MAX_EXPANSION = 200  # real event streams stay under 50
_ERROR_BODY_TIMEOUT_S = 10.0


class _Body:
    """`library` is the client's: httpx or httpx2."""

    def __init__(self, library: Any, response: Any, capture: Capture, exchange: Exchange) -> None:
        self._library = library
        self._capture = capture
        self._exchange = exchange
        self._wire = response.stream
        self._read_ahead: deque[bytes] | None = None
        self._error_ahead: Exception | None = None
        self._last_read = b""  # from the wire, while it is being decoded
        self._wire_bytes = self._decoded_bytes = 0
        self._encoding = response.headers.get("content-encoding", "")
        if _ENCODINGS.isdisjoint(name.strip() for name in self._encoding.lower().split(",")):
            self._encoding = ""
        else:
            del response.headers["content-encoding"]
            response.headers.pop("content-length", None)

    def _decoder(self, wire: Iterator[bytes] | AsyncIterator[bytes]) -> httpx2.Response:
        # Unlike httpx, httpx2 inflates a bounded piece at a time.
        return httpx2.Response(200, headers={"content-encoding": self._encoding}, content=wire)

    def _check_expansion(self, decoded: bytes) -> None:
        self._decoded_bytes += len(decoded)
        if self._decoded_bytes > max(MAX_RECORD_BYTES, self._wire_bytes * _MAX_EXPANSION):
            self._capture.recorder.refuse(
                f"the response inflates more than {_MAX_EXPANSION} times, to over 64 MiB; "
                "if that is right, ask for it with Accept-Encoding: identity"
            )

    def _broke(self, error: BaseException) -> BaseException:
        if isinstance(error, httpx2.DecodingError):
            self._exchange.keep_undecodable(self._last_read)
            if self._library is not httpx2:
                error = self._library.DecodingError(str(error))
        return self._exchange.broke(error)

    def _begin_reading_ahead(self) -> deque[bytes]:
        self._exchange.timer.shorten(
            _ERROR_BODY_TIMEOUT_S, f"an error's body was not over after {_ERROR_BODY_TIMEOUT_S:g} s"
        )
        self._read_ahead = deque()
        return self._read_ahead

    def _keep_for_the_reader(self, error: Exception) -> None:
        if isinstance(error, JournalError | DeadlineExceeded):
            raise error
        self._error_ahead = error

    def _read_back(self, chunks: deque[bytes]) -> Iterator[bytes]:
        self._exchange.check()
        while chunks:
            yield chunks.popleft()
        if self._error_ahead:
            raise self._error_ahead


class SyncBody(_Body):
    timeouts: dict[str, float | None]  # the request's, which HTTP/2 looks at for each read

    def __iter__(self) -> Iterator[bytes]:
        return self._record() if self._read_ahead is None else self._read_back(self._read_ahead)

    def read_ahead(self) -> None:
        """Record the body now: SDKs close an error that they will retry without reading it."""
        chunks = self._begin_reading_ahead()
        try:
            chunks.extend(self._record())
        except Exception as error:
            self._keep_for_the_reader(error)

    def close(self) -> None:
        self._exchange.drop()
        self._wire.close()

    def _record(self) -> Iterator[bytes]:
        exchange = self._exchange
        chunks = self._decoded() if self._encoding else iter(self._wire)
        while True:
            try:
                exchange.check()
                if (left := exchange.timer.time_left()) is not None:
                    exchange.timer.check()
                    self.timeouts["read"] = min(self.timeouts.get("read") or left, left)
                chunk = next(chunks, None)
                if chunk is None:
                    exchange.timer.check()  # waking a reader can look like the body's end
                    break
                exchange.feed(chunk)
            except BaseException as error:
                raise self._broke(error)  # noqa: B904 - mostly the same error
            yield chunk
        exchange.end(None)

    def _decoded(self) -> Iterator[bytes]:
        for chunk in self._decoder(self._counted()).iter_bytes():
            self._check_expansion(chunk)
            yield chunk

    def _counted(self) -> Iterator[bytes]:
        for chunk in self._wire:
            self._wire_bytes, self._last_read = self._wire_bytes + len(chunk), chunk
            yield chunk
        self._last_read = b""


class AsyncBody(_Body):
    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._record() if self._read_ahead is None else self._aread_back(self._read_ahead)

    async def read_ahead(self) -> None:
        chunks = self._begin_reading_ahead()
        try:
            async for chunk in self._record():
                chunks.append(chunk)
        except Exception as error:
            self._keep_for_the_reader(error)

    async def aclose(self) -> None:
        self._exchange.drop()
        await self._wire.aclose()

    async def _aread_back(self, chunks: deque[bytes]) -> AsyncIterator[bytes]:
        for chunk in self._read_back(chunks):
            yield chunk

    async def _record(self) -> AsyncIterator[bytes]:
        exchange, timer = self._exchange, self._exchange.timer
        read = (self._decoded() if self._encoding else aiter(self._wire)).__anext__
        while True:
            try:
                exchange.check()
                if (left := timer.time_left()) is None:
                    chunk = await read()
                else:
                    timer.check()
                    async with asyncio.timeout(left):
                        chunk = await read()
                if exchange.add(chunk):  # `afeed`, without a coroutine for each chunk
                    await exchange.await_room()
                if left is not None:
                    timer.check()
            except StopAsyncIteration:
                break
            except BaseException as error:
                raise self._broke(error)  # noqa: B904 - mostly the same error
            yield chunk
        exchange.end(None)

    async def _decoded(self) -> AsyncIterator[bytes]:
        async for chunk in self._decoder(self._counted()).aiter_bytes():
            self._check_expansion(chunk)
            yield chunk

    async def _counted(self) -> AsyncIterator[bytes]:
        async for chunk in self._wire:
            self._wire_bytes, self._last_read = self._wire_bytes + len(chunk), chunk
            yield chunk
        self._last_read = b""
