"""The examples in the docs, so that tests can run them. A page is a path from the root."""

import re

from tests.support.stack import ROOT


def examples(page, language="python"):
    return _blocks((ROOT / page).read_text(), language)


def section(page, heading):
    text = (ROOT / page).read_text()
    return re.search(rf"^#+ {re.escape(heading)}\n(.*?)(?=^##+ |\Z)", text, re.S | re.M)[1]


def example_under(page, heading):
    """The first code block under that heading."""
    return _blocks(section(page, heading), r"\w*")[0]


def _blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)
