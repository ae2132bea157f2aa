"""Undoes what an editor or a shell did to an exported lifecycle when it saved the file."""

import codecs
import itertools
import json
from collections.abc import Iterator


def utf8_chunks(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """JSON in UTF-8, UTF-16 or UTF-32, with or without a BOM, as plain UTF-8.

    The first chunk needs four bytes. Line ends and indentation need no mending: JSON escapes the
    ones that are content.
    """
    first = next(chunks, b"")
    encoding = json.detect_encoding(first)
    try:
        for text in codecs.iterdecode(itertools.chain([first], chunks), encoding):
            yield text.encode()
    except UnicodeDecodeError:
        name = encoding.upper().removesuffix("-SIG")
        raise ValueError(
            f"the file starts as {name} but is cut short or damaged; export it again"
        ) from None


def as_utf8(saved: bytes) -> bytes:
    return b"".join(utf8_chunks(iter([saved])))
