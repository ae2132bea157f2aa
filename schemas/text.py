"""How any bytes, and any label, become text that Postgres and JSON can hold."""

import base64
import re
from typing import Literal

from provider_journal.schemas.limits import MAX_LABEL_CHARS

RawEncoding = Literal["utf-8", "base64"]

_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")


def raw_to_text(raw: bytes) -> tuple[str, RawEncoding]:
    if 0 not in raw:
        try:
            return raw.decode(), "utf-8"
        except UnicodeDecodeError:
            pass
    return base64.b64encode(raw).decode(), "base64"


def text_to_raw(text: str, encoding: str) -> bytes:
    return base64.b64decode(text, validate=True) if encoding == "base64" else text.encode()


def plain_str(text: str) -> str:
    """The text of a subclass, such as an enum's or numpy's, which the encoders may refuse."""
    return str.__str__(text)


def safe_label(label: object) -> str | None:
    """The label as it is stored. What this changes remains exact in `raw` or the framing."""
    if not isinstance(label, str):
        return None
    label = plain_str(label)
    if len(label) <= MAX_LABEL_CHARS and label.isprintable():
        return label
    return _UNSTORABLE.sub("\ufffd", label[:MAX_LABEL_CHARS])
