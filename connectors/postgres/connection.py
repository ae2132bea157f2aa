"""Connections that hold one role's privileges, on a schema that this release knows."""

import ssl
from typing import TYPE_CHECKING, Literal, TypeAlias

import asyncpg

from provider_journal.connectors.postgres.url import explain, read_url
from provider_journal.schemas.errors import JournalError

if TYPE_CHECKING:
    Connection: TypeAlias = asyncpg.Connection[asyncpg.Record]
else:
    Connection = asyncpg.Connection

Role = Literal["owner", "writer", "reader"]

SCHEMA_VERSION = 1
CONNECT_TIMEOUT_S = 5.0

# Postgres counts microseconds from 2000, the journal from 1970.
_POSTGRES_EPOCH_US = 946_684_800_000_000

# Faults that pass by themselves or with an operator's help; the same work may be tried again.
UNWELL = (
    OSError,  # includes TimeoutError
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
    asyncpg.TransactionRollbackError,
    asyncpg.LockNotAvailableError,
    asyncpg.ReadOnlySQLTransactionError,  # a primary that has become a standby
    asyncpg.IdleInTransactionSessionTimeoutError,
    asyncpg.PostgresSystemError,
    asyncpg.exceptions.TargetServerAttributeNotMatched,
)
# asyncpg sends the options that it does not know to Postgres, as settings.
_BAD_SETTING = (
    asyncpg.UndefinedObjectError,
    asyncpg.InvalidNameError,
    asyncpg.InvalidParameterValueError,
    asyncpg.CantChangeRuntimeParamError,
    asyncpg.PostgresSyntaxError,
)


async def connect(database_url: str, role: Role, **settings: str) -> Connection:
    """Connect as `role`, with times as microseconds since 1970.

    Raises one of UNWELL if the server cannot be reached, and JournalError for what waiting
    would not mend.
    """
    try:
        connection = await open_connection(database_url, server_settings(role, **settings))
    except (asyncpg.InsufficientPrivilegeError, asyncpg.InvalidParameterValueError) as error:
        raise JournalError(
            f"Postgres refused the connection: {error}. Run `provider-journal migrate`, and "
            f"grant the user provider_journal_{role}."
        ) from None
    try:
        await prepare(connection)
    except BaseException:
        connection.terminate()
        raise
    return connection


async def open_connection(database_url: str, settings: dict[str, str]) -> Connection:
    """As the login itself, whatever the schema."""
    try:
        url, timeout_s = read_url(database_url)
        return await asyncpg.connect(
            url, timeout=timeout_s or CONNECT_TIMEOUT_S, server_settings=settings
        )
    except ssl.SSLCertVerificationError as error:
        raise JournalError(
            f"Postgres's certificate is not trusted ({error.verify_message}); "
            "check sslrootcert and the host in the database URL"
        ) from None
    except (ValueError, OverflowError) as error:
        raise explain(error) from None
    except _BAD_SETTING as error:
        if "provider_journal_" in str(error):  # the role, which is not the URL's doing
            raise
        raise JournalError(
            f"Postgres refused an option: {error.args[0]}. Mend or remove it in the database URL."
        ) from None
    except (
        asyncpg.InvalidAuthorizationSpecificationError,
        asyncpg.InvalidCatalogNameError,
    ) as error:
        raise JournalError(
            f"Postgres refused the connection: {error}. Check the database URL."
        ) from None


def server_settings(role: Role, **settings: str) -> dict[str, str]:
    # The role binds even a login that could do more, such as the local stack's.
    return {
        "role": f"provider_journal_{role}",
        "application_name": f"provider-journal {role}",
        "jit": "off",
        **settings,
    }


async def prepare(connection: Connection) -> None:
    """Check the schema's version, and set the time codec."""
    try:
        version = await connection.fetchval(
            "SELECT max(version) FROM journal.migrations", timeout=CONNECT_TIMEOUT_S
        )
    except (asyncpg.UndefinedTableError, asyncpg.InvalidSchemaNameError):
        version = None
    if version is None or version < SCHEMA_VERSION:
        raise JournalError(
            "the database is not set up for this release: run `provider-journal migrate`"
        )
    if version > SCHEMA_VERSION:
        raise JournalError(
            f"the database has schema {version} and this release knows {SCHEMA_VERSION}: "
            "upgrade provider-journal"
        )
    await connection.set_type_codec(
        "timestamptz",
        schema="pg_catalog",
        format="tuple",
        encoder=lambda microseconds: (microseconds - _POSTGRES_EPOCH_US,),
        decoder=lambda value: value[0] + _POSTGRES_EPOCH_US,
    )
