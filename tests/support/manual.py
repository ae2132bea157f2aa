"""The examples in the docs, so that tests can run them."""

import re

from tests.support.stack import ROOT


def examples(page, language="python"):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
