"""What may be kept of a URL and of response headers. Nothing else of a request is ever read."""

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


def path_of(url: str) -> str:
    """Without the login, query and fragment, any of which can hold a key."""
    try:
        path = urlsplit(url).path
    except ValueError:
        return ""
    return safe_label(path) or "/"


def stored_headers(headers: Mapping[str, str]) -> dict[str, str]:
    stored = {}
    for spelled, value in headers.items():
        name = spelled.lower()
        if name in _PLAIN_HEADERS:
            stored[name] = safe_label(value) or ""
        elif name in _URL_HEADERS:
            stored[name] = path_of(value)
    return stored
