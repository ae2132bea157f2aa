"""OAuth's client credentials grant (RFC 6749, section 4.4), as a token callback."""

import base64
import ipaddress
import json
import re
import ssl
import time
import urllib.request
from contextlib import suppress
from dataclasses import dataclass, field
from http.client import HTTPException
from typing import Any
from urllib.parse import quote_plus, urlencode, urlsplit

from provider_journal.connectors.kafka import tokens
from provider_journal.connectors.kafka.tokens import NoToken
from provider_journal.connectors.tls import accepting_plain_authorities

_MAX_BYTES = 1024 * 1024
_ASSUMED_LIFE_S = 300  # `expires_in` is optional
_ERROR_CODE = re.compile(r"(invalid|unauthorized|unsupported|access)_[a-z_]{1,20}")


@dataclass(frozen=True)
class ClientCredentials:
    url: str
    client_id: str
    secret: str = field(repr=False)
    scope: str | None
    ca_file: str | None  # trusted beside the system's authorities

    def __post_init__(self) -> None:
        if not _is_safe(self.url):
            raise ValueError(
                "the journal URL's token_url must start with https:// (http:// only on loopback)"
            )

    def __call__(self) -> tuple[str, float]:
        asked_at, endpoint = time.time(), f"the token endpoint at {urlsplit(self.url).netloc}"
        try:
            with self._opener().open(self._request(), timeout=tokens.TIMEOUT_S) as response:
                status, answer = response.status, _json_object(response.read(_MAX_BYTES))
        except OSError as error:
            cause = getattr(error, "reason", error)
            raise NoToken(f"{endpoint} cannot be reached: {cause}") from None
        except HTTPException:
            raise NoToken(f"{endpoint} sent a broken answer") from None
        if status != 200:
            code = _ERROR_CODE.fullmatch(str(answer.get("error")))
            raise NoToken(
                f"{endpoint} answered {status}{f' ({code[0]})' if code else ''}. "
                "Check the journal URL's client id, secret, scope and token_url."
            )
        try:
            life_s = float(answer.get("expires_in", _ASSUMED_LIFE_S))
            return answer["access_token"], asked_at + life_s
        except (KeyError, TypeError, ValueError):
            raise NoToken(f"{endpoint} sent no access_token, or a bad expires_in") from None

    def _request(self) -> urllib.request.Request:
        form = {"grant_type": "client_credentials"} | ({"scope": self.scope} if self.scope else {})
        login = base64.b64encode(f"{quote_plus(self.client_id)}:{quote_plus(self.secret)}".encode())
        headers = {"Authorization": f"Basic {login.decode()}", "Accept": "application/json"}
        return urllib.request.Request(self.url, urlencode(form).encode(), headers)

    def _opener(self) -> urllib.request.OpenerDirector:
        """It follows no redirect, and uses no proxy without TLS: either would get the secret."""
        opener = urllib.request.OpenerDirector()
        if urlsplit(self.url).scheme == "http":
            opener.add_handler(urllib.request.HTTPHandler())
            return opener
        context = accepting_plain_authorities(ssl.create_default_context())
        if self.ca_file:
            context.load_verify_locations(self.ca_file)
        opener.add_handler(urllib.request.ProxyHandler())
        opener.add_handler(urllib.request.HTTPSHandler(context=context))
        return opener


def _json_object(body: bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(body), dict):
            return parsed
    return {}


def _is_safe(url: str) -> bool:
    try:
        parts = urlsplit(url)
        if not parts.hostname or parts.port == 0 or "@" in parts.netloc:
            return False
        if parts.scheme == "http":
            return parts.hostname == "localhost" or ipaddress.ip_address(parts.hostname).is_loopback
    except ValueError:
        return False
    return parts.scheme == "https"
