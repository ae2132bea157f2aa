"""What differs behind a pooler such as PgBouncer. Its session mode works, and no other can."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from io import BytesIO
from typing import TYPE_CHECKING

import asyncpg

from provider_journal.schemas.errors import JournalError

if TYPE_CHECKING:
    from provider_journal.connectors.postgres.connection import Connection

_SECOND_CONNECTION_S = 1.0
# PgBouncer gives every error the code of a broken connection, so only the text tells.
_LASTING = re.compile(r"authentication failed|no such (user|database)|unsupported startup", re.I)


def is_lasting_refusal(error: Exception) -> bool:
    return isinstance(error, asyncpg.ProtocolViolationError) and bool(_LASTING.search(str(error)))


def shared_session() -> JournalError:
    return JournalError(
        "the pooler in front of Postgres shares a session among its clients, which loses the "
        "journal's role, settings and locks: set pool_mode = session, or connect directly"
    )


async def check_own_session(
    connection: "Connection", open_another: Callable[[], Awaitable["Connection"]]
) -> None:
    """A pooler in transaction mode hands the session that was used last to its next client."""
    pid = await _backend_pid(connection)
    if pid == connection.get_server_pid():  # a pooler makes up the one that it announces
        return
    try:
        async with asyncio.timeout(_SECOND_CONNECTION_S):
            another = await open_another()
            try:
                pids = [await _backend_pid(each) for each in (another, connection)]
            finally:
                another.terminate()
    except (OSError, asyncpg.PostgresConnectionError, asyncpg.TooManyConnectionsError):
        return  # The pool is full, which says nothing of its mode.
    if pids[0] == pid or pids[1] != pid:
        raise shared_session()


async def _backend_pid(connection: "Connection") -> int:
    """With COPY, as a prepared statement would be left behind in a session that is shared."""
    output = BytesIO()
    await connection.copy_from_query("SELECT pg_backend_pid()", output=output)
    return int(output.getvalue())
