"""The database URL's options, where asyncpg lacks one or would take a mistake for an outage."""

import os
import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlencode

from provider_journal.schemas.errors import JournalError

# asyncpg's complaints about an option. Its others can quote a piece of the password.
_ABOUT_AN_OPTION = re.compile(r"`ssl\w+` |gsslib |direct TLS |(No such|Unsupported) TLS version")


def read_url(database_url: str) -> tuple[str, int | None]:
    """The URL for asyncpg, and its connect_timeout. Give a ValueError to `explain`."""
    if not database_url.startswith(("postgresql://", "postgres://")):
        raise JournalError("the database URL must look like postgresql://user:password@host/name")
    base, _, query = database_url.partition("#")[0].partition("?")
    options = dict(parse_qsl(query, strict_parsing=True))
    seconds = options.pop("connect_timeout", "0")
    if not seconds.isdecimal():
        raise JournalError("connect_timeout in the database URL must be a whole number of seconds")
    _check_tls_files(options)
    return f"{base}?{urlencode(options)}", int(seconds) or None


def explain(error: Exception) -> JournalError:
    text = str(error).partition("\n")[0]
    if text.startswith("root certificate file"):
        return JournalError("this sslmode needs a certificate: add sslrootcert to the database URL")
    if text.startswith("target_session_attrs"):  # asyncpg fails to list the choices
        return JournalError("target_session_attrs in the database URL is unknown: use primary")
    if _ABOUT_AN_OPTION.match(text):
        return JournalError(f"an option of the database URL is wrong: {text}")
    return JournalError(
        "the database URL cannot be read; percent-encode any @ : / ? # in its password"
    )


def _check_tls_files(options: dict[str, str]) -> None:
    """Loads those that asyncpg will, as its OSError would look like a server that is away."""

    def option(name: str) -> str | None:
        return options.get(name) or os.environ.get(f"PG{name.upper()}")

    mode = option("sslmode")
    if mode in ("require", "verify-ca", "verify-full"):
        for name in ("sslrootcert", "sslcrl"):
            if path := option(name):
                with _loading(name) as context:
                    context.load_verify_locations(path)
    if mode != "disable" and (certificate := option("sslcert")):
        key = option("sslkey") or os.path.expanduser("~/.postgresql/postgresql.key")
        key_file = key if option("sslkey") or os.path.exists(key) else None
        with _loading("sslcert or sslkey") as context:
            context.load_cert_chain(certificate, key_file, lambda: options.get("sslpassword", ""))


@contextmanager
def _loading(name: str) -> Iterator[ssl.SSLContext]:
    try:
        yield ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    except OSError as error:
        raise JournalError(
            f"the database's {name} cannot be loaded ({error.strerror}): name a readable PEM file"
        ) from None
