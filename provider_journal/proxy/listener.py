"""The proxy's port, and the taking of connections from it."""

import asyncio
import logging
import os
import socket
from collections.abc import Callable
from contextlib import suppress

STALL_LIMIT_S = 120  # for a caller that takes no bytes

_BACKLOG = 4096
_AT_A_TIME = 32
_PAUSE_AFTER_AN_ERROR_S = 0.5

log = logging.getLogger(__name__)


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "unknown host"
        raise OSError(
            f"cannot listen on {host}:{port}: {reason}. Choose another host or port."
        ) from None
    if hasattr(socket, "TCP_USER_TIMEOUT"):  # connections inherit it
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, 1000 * STALL_LIMIT_S)
    return listener


class Acceptor:
    """uvloop's own takes one connection in each turn of the loop, so a busy one starves callers."""

    def __init__(self, listener: socket.socket, protocol: Callable[[], asyncio.Protocol]) -> None:
        self._listener, self._protocol = listener, protocol
        self._loop = asyncio.get_running_loop()
        self._starting: set[asyncio.Task[None]] = set()
        self._is_closed = False
        listener.setblocking(False)
        self._watch()

    def close(self) -> None:
        if not self._is_closed:
            self._is_closed = True
            self._loop.remove_reader(self._listener.fileno())
            self._listener.close()

    def _watch(self) -> None:
        if not self._is_closed:
            self._loop.add_reader(self._listener.fileno(), self._accept)

    def _accept(self) -> None:
        try:
            for _ in range(_AT_A_TIME):
                task = self._loop.create_task(self._start(self._listener.accept()[0]))
                self._starting.add(task)
                task.add_done_callback(self._starting.discard)
        except (BlockingIOError, ConnectionError):
            pass
        except OSError as error:
            log.warning("cannot take a connection: %s. Check `ulimit -n`.", error.strerror)
            self._loop.remove_reader(self._listener.fileno())
            self._loop.call_later(_PAUSE_AFTER_AN_ERROR_S, self._watch)

    async def _start(self, connection: socket.socket) -> None:
        with suppress(OSError):  # its caller has gone already
            await self._loop.connect_accepted_socket(self._protocol, connection)
