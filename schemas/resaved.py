"""Undoes what an editor or a shell did to an exported lifecycle when it saved the file."""

import codecs
import json


def as_utf8(saved: bytes) -> bytes:
    """JSON in UTF-8, UTF-16 or UTF-32, with or without a BOM, as plain UTF-8.

    Line ends and indentation need no mending: JSON escapes the ones that are content.
    """
    encoding = json.detect_encoding(saved)
    if encoding.startswith("utf-8"):
        return saved.removeprefix(codecs.BOM_UTF8)
    try:
        return saved.decode(encoding).encode()
    except UnicodeDecodeError:
        raise ValueError(
            f"the file starts as {encoding.upper()} but is cut short or damaged; export it again"
        ) from None
