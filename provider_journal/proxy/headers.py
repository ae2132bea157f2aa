"""Which headers are passed on, in either direction (RFC 9110, section 7.6.1)."""

import re

from multidict import CIMultiDict, CIMultiDictProxy

from provider_journal.proxy.errors import UpstreamBroke

_HOP_BY_HOP = {
    *("connection", "keep-alive", "proxy-connection", "te", "trailer", "transfer-encoding"),
    *("upgrade", "proxy-authenticate", "proxy-authorization"),
}
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")


def end_to_end(headers: CIMultiDictProxy[str], *without: str) -> CIMultiDict[str]:
    """`without` names more to leave out, in lower case."""
    named = ",".join(headers.getall("Connection", ())).lower().split(",")
    dropped = _HOP_BY_HOP.union(without, map(str.strip, named))
    return CIMultiDict(
        (name, value) for name, value in headers.items() if name.lower() not in dropped
    )


def passed_on(headers: CIMultiDictProxy[str], *without: str) -> CIMultiDict[str]:
    """Without the `Journal-*` headers too, so a provider can neither read nor forge them."""
    own = (name for name in map(str.lower, headers) if name.startswith("journal-"))
    return end_to_end(headers, *without, *own)


def check_can_be_sent(headers: CIMultiDictProxy[str]) -> None:
    """aiohttp's client accepts what its server refuses to send."""
    if any(_CONTROL.search(name + value) for name, value in headers.items()):
        raise UpstreamBroke("a header of the upstream's response holds a control character.")
