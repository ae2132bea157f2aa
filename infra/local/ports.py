"""Loopback ports that a process can leave and come back to."""

import secrets
import socket

from provider_journal.infra.local.errors import StackError

HOST = "127.0.0.1"

# Below the range that kernels use for outgoing connections: one of those could otherwise take
# a port while its server is restarting.
_PORTS = range(15_000, 32_000)
_handed_out: set[int] = set()


def free_port(preferred: int | None = None) -> int:
    """Return `preferred` if nothing listens there, else some other unused port."""
    if preferred is not None and _is_free(preferred):
        _handed_out.add(preferred)
        return preferred
    for _ in range(1000):
        port = secrets.choice(_PORTS)
        if port not in _handed_out and _is_free(port):
            _handed_out.add(port)
            return port
    raise StackError(f"no free port on {HOST} between {_PORTS.start} and {_PORTS.stop}")


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        probe.settimeout(1)
        return probe.connect_ex((HOST, port)) == 0


def _is_free(port: int) -> bool:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((HOST, port))
        except OSError:
            return False
    return True
