"""An exchange that the caller feeds, for HTTP libraries other than httpx."""

from collections.abc import Mapping
from typing import Self

from provider_journal.connectors.capture.exchange import Exchange


class ManualExchange:
    """Made by `Attempt.exchange`, for a `with` block, which records how the exchange ended."""

    def __init__(self, exchange: Exchange) -> None:
        self._exchange = exchange

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        self._exchange.end(error)

    def respond(self, status: int, headers: Mapping[str, str]) -> None:
        """Record the response's status, and the few headers that are kept."""
        if not isinstance(status, int) or not 0 <= status <= 999:
            raise ValueError("status must be an HTTP status code, such as 200")
        self._exchange.respond(status, headers)

    def feed(self, chunk: bytes) -> None:
        """Record the next bytes of the body, after content decoding, before they are used.

        Waits, for the journal's timeout at most, while Kafka is behind.
        """
        self._exchange.feed(_as_bytes(chunk))

    async def afeed(self, chunk: bytes) -> None:
        """`feed`, for asyncio."""
        await self._exchange.afeed(_as_bytes(chunk))


def _as_bytes(chunk: object) -> bytes:
    if not isinstance(chunk, bytes | bytearray | memoryview):
        raise TypeError(f"a chunk must be bytes, not {type(chunk).__name__}")
    return bytes(chunk)
