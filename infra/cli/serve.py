"""`serve`, and `token` for the service that checks with a secret."""

from typing import Annotated

import typer

from provider_journal.infra.cli.options import DatabaseUrl, setting
from provider_journal.proxy.permission import WRITE

_SECRET_HELP = "The HS256 secret, of 32 bytes or more."

Issuer = Annotated[str | None, setting("jwt-issuer", "The `iss` that tokens must have.")]
Audience = Annotated[str | None, setting("jwt-audience", "The `aud` that tokens must have.")]


def serve(
    database_url: DatabaseUrl,
    host: Annotated[str, setting("host", "Where to listen.")] = "127.0.0.1",
    port: Annotated[int, setting("port", "The port.", min=0, max=65535)] = 8000,
    jwt_secret: Annotated[str | None, setting("jwt-secret", _SECRET_HELP)] = None,
    jwks_url: Annotated[str | None, setting("jwks-url", "An identity provider's keys.")] = None,
    jwt_issuer: Issuer = None,
    jwt_audience: Audience = None,
    connections: Annotated[
        int, setting("connections", "Reads served at once.", min=1, max=1000)
    ] = 10,
) -> None:
    """Serve the lifecycle API and the page."""
    from provider_journal.query import access, server
    from provider_journal.query.database import Database
    from provider_journal.query.jwks import KeySet

    if bool(jwt_secret) == bool(jwks_url):
        raise ValueError("set one of PROVIDER_JOURNAL_JWT_SECRET and PROVIDER_JOURNAL_JWKS_URL")
    keys: access.Keys = KeySet(jwks_url) if jwks_url else access.Secret(jwt_secret or "")
    tokens = access.Tokens(keys, jwt_issuer or None, jwt_audience or None)
    server.run(Database(database_url, connections), tokens, host, port)


def token(
    jwt_secret: Annotated[str, setting("jwt-secret", _SECRET_HELP)],
    tenant: Annotated[list[str], typer.Option(help="A tenant, or '*' for all. Repeatable.")],
    permission: Annotated[
        list[str],
        typer.Option(help="SYSTEM_DEBUG_EML_RUN, JOURNAL_READ_RUN or JOURNAL_WRITE. Repeatable."),
    ],
    subject: Annotated[str, typer.Option(help="Who it is for, as the log will name them.")],
    minutes: Annotated[int, typer.Option(help="Its lifetime.", min=1, max=527_040)] = 60,
    jwt_issuer: Issuer = None,
    jwt_audience: Audience = None,
) -> None:
    """Print a bearer token, signed with the service's secret."""
    from provider_journal.query.access import PERMISSIONS, issue_token

    known = (*PERMISSIONS, WRITE)
    if unknown := set(permission).difference(known):
        raise ValueError(f"no permission is named {min(unknown)!r}: use {' or '.join(known)}")
    if not all(name.strip() for name in (subject, *tenant)):
        raise ValueError("--subject and --tenant must not be empty")
    signed = issue_token(
        jwt_secret,
        subject=subject,
        tenants=tenant,
        permissions=permission,
        lifetime_s=minutes * 60,
        issuer=jwt_issuer or None,
        audience=jwt_audience or None,
    )
    typer.echo(signed)
