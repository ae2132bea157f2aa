"""The few steps that differ between a blocking client and an asyncio one.

Everything above this file is written once, as coroutines. Over a `BlockingWire` they never
suspend, so `run_blocking` takes one to its end with no event loop.
"""

import asyncio
import inspect
import time
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

T = TypeVar("T")
Reader = Callable[[], Awaitable[bytes | None]]  # the body's next bytes, or None at its end


class BlockingWire:
    def __init__(self, client: Any) -> None:
        self.client = client

    async def send(self, request: Any) -> tuple[Any, Reader]:
        response = self.client.send(request, stream=True, follow_redirects=False)
        chunks = response.iter_bytes()

        async def read() -> bytes | None:
            return next(chunks, None)

        return response, read

    async def close(self, response: Any) -> None:
        response.close()

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    async def call(self, callback: Callable[[str], object], text: str) -> None:
        if inspect.iscoroutine(result := callback(text)):
            result.close()
            raise TypeError("on_text is async, which needs AsyncAgentTransport")


class AsyncWire:
    def __init__(self, client: Any) -> None:
        self.client = client

    async def send(self, request: Any) -> tuple[Any, Reader]:
        response = await self.client.send(request, stream=True, follow_redirects=False)
        chunks = response.aiter_bytes()
        return response, lambda: anext(chunks, None)

    async def close(self, response: Any) -> None:
        await response.aclose()

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def call(self, callback: Callable[[str], object], text: str) -> None:
        if inspect.isawaitable(result := callback(text)):
            await result


Wire = BlockingWire | AsyncWire


def run_blocking(coroutine: Coroutine[Any, Any, T]) -> T:
    try:
        coroutine.send(None)
    except StopIteration as finished:
        result: T = finished.value
        return result
    coroutine.close()
    raise RuntimeError("a coroutine over a blocking client tried to wait for an event loop")
