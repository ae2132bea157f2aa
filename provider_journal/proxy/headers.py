"""Which headers are passed on, in either direction (RFC 9110, section 7.6.1)."""

from multidict import CIMultiDict, CIMultiDictProxy

_HOP_BY_HOP = {
    *("connection", "keep-alive", "proxy-connection", "te", "trailer", "transfer-encoding"),
    *("upgrade", "proxy-authenticate", "proxy-authorization"),
}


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
