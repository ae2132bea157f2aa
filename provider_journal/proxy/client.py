"""The HTTP client, set up to add nothing and to change nothing, and its errors in our words."""

import os
from collections.abc import Awaitable, Callable

import aiohttp
from multidict import CIMultiDict
from yarl import URL

from provider_journal.proxy.errors import (
    ProxyError,
    UpstreamBroke,
    UpstreamUnreachable,
    UpstreamUntrusted,
)

CONNECT_TIMEOUT_S = 10.0
MAX_HEADER_BYTES = 64 * 1024
READ_BUFFER_BYTES = 64 * 1024  # reading pauses once twice this waits


def make_session(connector: aiohttp.BaseConnector) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        connector=connector,
        cookie_jar=aiohttp.DummyCookieJar(),
        auto_decompress=False,
        skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
        timeout=aiohttp.ClientTimeout(total=None, connect=CONNECT_TIMEOUT_S),
        read_bufsize=READ_BUFFER_BYTES,
        max_line_size=MAX_HEADER_BYTES,
        max_field_size=MAX_HEADER_BYTES,
        middlewares=[_without_retry],
    )


class Response:
    """An upstream's response, from its head on."""

    def __init__(self, response: aiohttp.ClientResponse) -> None:
        self.status, self.reason, self.headers = response.status, response.reason, response.headers
        self.close = response.close
        self._content = response.content
        is_framed = "Content-Length" in self.headers or "Transfer-Encoding" in self.headers
        connection = None if is_framed else response.connection
        self._unframed = connection.protocol if connection else None

    async def read(self) -> bytes:
        """All that has come, or nothing at the end of the body."""
        try:
            chunk = await self._content.readany()
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, RuntimeError) as error:
            if chunk := self.read_buffered():
                return chunk
            raise _broke(error) from None
        # To aiohttp, a reset is a clean end of a body that ends with its connection.
        if not chunk and self._unframed and isinstance(self._unframed.exception(), OSError):
            raise _broke(ConnectionResetError())
        return chunk

    def read_buffered(self) -> bytes:
        """After a break, aiohttp's public methods raise at once, and drop what came before it."""
        return b"" if self._content.at_eof() else self._content._read_nowait(-1)


async def send(
    session: aiohttp.ClientSession, method: str, url: URL, headers: CIMultiDict[str], body: bytes
) -> Response:
    data = body if body or "Content-Length" in headers else None
    try:
        return Response(
            await session.request(method, url, headers=headers, data=data, allow_redirects=False)
        )
    except aiohttp.ClientError as error:
        raise _explain(error) from None


async def _without_retry(
    request: aiohttp.ClientRequest,
    handler: Callable[[aiohttp.ClientRequest], Awaitable[aiohttp.ClientResponse]],
) -> aiohttp.ClientResponse:
    """aiohttp would send a GET again after one of its own errors, and the journal not know."""
    try:
        return await handler(request)
    except aiohttp.ClientError as error:
        raise _explain(error) from None


def _explain(error: aiohttp.ClientError) -> ProxyError:
    """Never with aiohttp's text, which can hold the URL."""
    if isinstance(error, aiohttp.ClientSSLError):
        why = getattr(error.__cause__, "verify_message", None) or "the handshake failed"
        return UpstreamUntrusted(
            f"TLS to the upstream cannot be verified ({why}). Check --upstream; "
            "for a private authority, set SSL_CERT_FILE for the proxy."
        )
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        why = "its name was not found"
    elif isinstance(error, aiohttp.ClientConnectorError):
        why = os.strerror(error.errno) if error.errno else "no address answered"
    elif isinstance(error, aiohttp.ConnectionTimeoutError):
        why = f"no connection within {CONNECT_TIMEOUT_S:g} s"
    else:
        return _broke(error)
    return UpstreamUnreachable(
        f"the upstream cannot be reached ({why}). Check --upstream and the proxy's network."
    )


def _broke(error: Exception) -> UpstreamBroke:
    return UpstreamBroke(f"the upstream's response broke off ({type(error).__name__}). Try again.")
