"""Counts the work that one process has in hand, and the bytes that it holds, within the limits."""

import asyncio
from typing import Self

from provider_journal.proxy.errors import Busy, Stopping
from provider_journal.proxy.settings import Settings
from provider_journal.schemas.limits import MIB

# A share this small is never refused, so large bodies cannot cut the ordinary streams.
_SMALL_BYTES = 16 * 1024


class Capacity:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.attempts = 0
        self.requests = 0
        self.held_bytes = 0
        self.is_stopping = False
        self.has_shrunk = asyncio.Event()

    @property
    def is_idle(self) -> bool:
        return not (self.attempts or self.requests)

    def for_an_attempt(self) -> "Share":
        if self.is_stopping:
            raise Stopping("it is shutting down, and has not called the provider. Try again.")
        self._check(self.attempts, "attempts are open")
        return Share(self, attempts=1, requests=0)

    def for_a_request(self) -> "Share":
        """For one within a whole attempt, which must be able to finish while the proxy stops."""
        self._check(self.requests, "requests of whole attempts are running")
        return Share(self, attempts=0, requests=1)

    def _check(self, count: int, what: str) -> None:
        if count >= self.settings.max_attempts:
            raise Busy(f"{count} {what}. Try again, or raise --max-attempts.")


class Share:
    """One attempt's or one request's part of the capacity, until it is released."""

    def __init__(self, capacity: Capacity, *, attempts: int, requests: int) -> None:
        self._capacity, self._attempts, self._requests = capacity, attempts, requests
        self._size = 0
        capacity.attempts += attempts
        capacity.requests += requests

    def hold(self, size: int) -> None:
        """It now holds `size` bytes in all."""
        capacity, growth = self._capacity, size - self._size
        most = capacity.settings.max_held_bytes
        if growth > 0 and size > _SMALL_BYTES and capacity.held_bytes + growth > most:
            self.hold(0)  # at once, or the others would be refused too while this one is closed
            raise Busy(
                f"it would hold over {most / MIB:g} MiB of bodies. "
                "Try again, or raise --max-held-mib."
            )
        capacity.held_bytes += growth
        self._size = size

    def release(self) -> None:
        self.hold(0)
        self._capacity.attempts -= self._attempts
        self._capacity.requests -= self._requests
        self._capacity.has_shrunk.set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.release()
