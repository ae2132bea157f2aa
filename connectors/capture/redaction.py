"""What may be kept of a URL and of response headers. Nothing else of a request is ever read."""

import re
from collections.abc import Mapping
from urllib.parse import urlsplit

from provider_journal.schemas.text import safe_label

_URL_HEADERS = ("location", "content-location")
_PLAIN_HEADERS = (
    "content-type",
    "content-encoding",
    "date",
    "retry-after",
    "retry-after-ms",
    "x-should-retry",
    "request-id",
    "x-request-id",
    "x-amzn-requestid",
    "openai-processing-ms",
    "x-ratelimit-remaining-requests",
    "x-ratelimit-remaining-tokens",
    "anthropic-ratelimit-requests-remaining",
    "anthropic-ratelimit-tokens-remaining",
)


def request_path(url: str) -> str:
    """Without the login, query and fragment, any of which can hold a key.

    In a mistyped URL, the login can end up in the path. So a URL with no proper host keeps none.
    """
    try:
        parts = urlsplit(url)
        _ = parts.port  # raises where a slash in the password has ended the host
    except ValueError:
        return ""
    ends_a_login = re.match("/[^/]+@", parts.path)
    return _path_of(url) if parts.hostname and not ends_a_login else ""


def stored_headers(headers: Mapping[str, str]) -> dict[str, str]:
    stored = {}
    for spelled, value in headers.items():
        name = spelled.lower()
        if name in _PLAIN_HEADERS:
            stored[name] = safe_label(value) or ""
        elif name in _URL_HEADERS:
            stored[name] = _path_of(value)
    return stored


def _path_of(url: str) -> str:
    try:
        path = urlsplit(url).path
    except ValueError:
        return ""
    return safe_label(path) or "/"
