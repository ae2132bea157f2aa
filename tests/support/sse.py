"""Small event streams with the events that Chromium 156 dispatches for each, and random ones."""

import base64
import json
import re

from hypothesis import strategies as st

from tests.support.stack import ROOT

CASES = [
    {**case, "body": base64.b64decode(case["body_base64"])}
    for case in json.loads((ROOT / "tests/data/sse-cases.json").read_text())
]

_TOKENS = [b"data", b"data: ", b"event:", b"id: ", b":", b" ", b"%s", b"%", b"\xef\xbb\xbf", b"\0"]
_LINE_ENDS = [b"\n", b"\n\n", b"\r", b"\r\n", b"\r\n\r\n"]
sse_like_bytes = st.lists(
    st.sampled_from(_TOKENS) | st.sampled_from(_LINE_ENDS) | st.binary(max_size=6), max_size=40
).map(b"".join)


def as_chromium_shows(pieces):
    """From (is an event, type, id, raw): a browser fills in the type, and carries ids over."""
    events, last_id = [], ""
    for is_event, event_type, event_id, raw in pieces:
        if not is_event:
            last_id = b"".join(re.findall(rb"^id: ?(.*)$", raw, re.M)[-1:]).decode() or last_id
            continue
        last_id = last_id if event_id is None else event_id
        data = raw.decode(errors="replace")
        events.append({"type": event_type or "message", "last_event_id": last_id, "data": data})
    return events
