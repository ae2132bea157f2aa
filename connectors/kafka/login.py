"""How the journal URL says to log in: not at all, with a password, or with a token."""

import pkgutil
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import unquote

from provider_journal.connectors.kafka.client_credentials import ClientCredentials
from provider_journal.connectors.kafka.tokens import TokenCallback, TokenSource

OPTIONS = ("sasl_mechanism", "token_url", "scope", "token_callback", "sasl_extensions")

_WITH_PASSWORD = ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512")
_WITH_TOKEN = "OAUTHBEARER"
_EXTENSION = re.compile(r"(?!auth=)([A-Za-z]+)=([!-~]+)")  # RFC 7628, section 3.1


@dataclass(frozen=True)
class Login:
    mechanism: str | None = None
    username: str | None = None
    password: str | None = field(default=None, repr=False)
    tokens: TokenSource | None = None
    extensions: dict[str, str] = field(default_factory=dict)


def read_login(
    user_info: str | None, options: Mapping[str, str], callback: TokenCallback | None
) -> Login:
    """Raises ValueError, which quotes nothing from the URL."""
    mechanism = options.get("sasl_mechanism", "").upper()
    if mechanism not in ("", *_WITH_PASSWORD, _WITH_TOKEN):
        known = ", ".join((*_WITH_PASSWORD, _WITH_TOKEN))
        raise ValueError(f"the journal URL's sasl_mechanism must be one of {known}")
    if callback is not None or mechanism == _WITH_TOKEN or options.keys() & OPTIONS[1:]:
        if mechanism in _WITH_PASSWORD:
            raise ValueError(f"with a token, the journal URL's sasl_mechanism is {_WITH_TOKEN}")
        tokens = TokenSource(_token_callback(user_info, options, callback))
        return Login(_WITH_TOKEN, tokens=tokens, extensions=_extensions(options))
    if user_info is not None:
        return Login(mechanism or "SCRAM-SHA-512", *_name_and_secret(user_info))
    if mechanism:
        raise ValueError("the journal URL has a sasl_mechanism but no user:password@")
    return Login()


def _token_callback(
    user_info: str | None, options: Mapping[str, str], callback: TokenCallback | None
) -> TokenCallback:
    if callback is not None or "token_callback" in options:
        if user_info is not None or options.keys() & {"token_url", "scope"}:
            raise ValueError(
                "with a token callback, the journal URL takes no login, token_url or scope"
            )
        if callback is not None and not callable(callback):
            raise TypeError(f"token_callback must be a function, not {type(callback).__name__}")
        return callback or _imported(options["token_callback"])
    if user_info is None or "token_url" not in options:
        raise ValueError(
            "for a token, the journal URL needs a token_url with the client's id and secret as "
            "its login, or else a token_callback"
        )
    client = _name_and_secret(user_info)
    return ClientCredentials(
        options["token_url"], *client, options.get("scope"), options.get("ca_file")
    )


def _imported(name: str) -> TokenCallback:
    mend = "the journal URL's token_callback must be module:function, on Python's path"
    try:
        callback: TokenCallback = pkgutil.resolve_name(name)
    except Exception as error:
        raise ValueError(f"{mend}; importing it raised {type(error).__name__}") from None
    if not callable(callback):
        raise ValueError(mend)
    return callback


def _name_and_secret(user_info: str) -> tuple[str, str]:
    name, _, secret = user_info.partition(":")
    if not name or not secret:
        raise ValueError("the journal URL's login must be user:password@")
    return unquote(name), unquote(secret)


def _extensions(options: Mapping[str, str]) -> dict[str, str]:
    extensions = {}
    for text in filter(None, options.get("sasl_extensions", "").split(",")):
        if not (pair := _EXTENSION.fullmatch(text)):
            raise ValueError("the journal URL's sasl_extensions must be name=value[,name=value]")
        extensions[pair[1]] = pair[2]
    return extensions
