"""Has mitmproxy pass a response on as it comes. By default it waits for the whole body."""

from typing import Any


def responseheaders(flow: Any) -> None:
    flow.response.stream = True
