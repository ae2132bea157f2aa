"""What commands print: outside text that cannot act on a terminal, and links to the page."""

import re
from urllib.parse import urlencode

# C0 and C1 controls but tab and line feed, and the marks that reorder the text around them.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def escape(text: str) -> str:
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def page_link(api_url: str, **fields: str | None) -> str:
    """The page takes `tenant`, `run` and `token` in the fragment, which no server sees."""
    fragment = urlencode({name: value for name, value in fields.items() if value})
    return f"{api_url.rstrip('/')}/#{fragment}".removesuffix("#")
