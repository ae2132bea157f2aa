"""Runs the examples of the README, docs/writing.md and docs/data-contract.md."""

import re
import shlex

import pytest

from tests.sdks.answers import chat_chunk
from tests.support.evidence import attempts_of, records_of
from tests.support.manual import examples
from tests.support.stack import ROOT, cli


@pytest.fixture
def with_own_ids(stack, run, monkeypatch):
    monkeypatch.setenv("PROVIDER_JOURNAL_URL", stack.url)
    monkeypatch.setenv("no_proxy", "*")
    return lambda text: text.replace("hotel-7", run.tenant_id).replace(
        "run-1", run.processing_run_id
    )


def test_the_readme(stack, provider, with_own_ids, monkeypatch, capsys):
    url = provider.serve(
        chat_chunk({"content": "Booked."}), b"data: [DONE]\n\n", path="/chat/completions"
    )
    monkeypatch.setenv("OPENAI_BASE_URL", url.removesuffix("/chat/completions"))
    monkeypatch.setenv("OPENAI_API_KEY", "not-a-key")
    [program] = examples("README.md")
    exec(with_own_ids(program), {})
    assert re.fullmatch(r"Booked\. v1:[0-9a-f]{64}\n", capsys.readouterr().out)

    commands = with_own_ids(examples("README.md", "sh")[1]).splitlines()
    show, verify = (cli(*shlex.split(command)[1:], env=stack.env) for command in commands)
    assert (show.returncode, verify.returncode) == (0, 0)
    assert "Booked." in show.stdout


def test_writing_and_rebuilding(provider, run, with_own_ids, lifecycle):
    body = b": 100%\r\nid: 1\r\ndata: one\r\ndata:two\r\n\r\n: tail"
    names = {"PROVIDER_URL": provider.serve(body)}
    for example in [*examples("docs/writing.md"), *examples("docs/data-contract.md")]:
        exec(with_own_ids(example), names)
    names["journal"].close()

    document = lifecycle(run)
    assert [len(attempt["exchanges"]) for attempt in attempts_of(document)] == [1, 2, 1]
    for key in [(1, 1), (2, 1), (2, 2), (3, 1)]:
        records = [r for r in records_of(document) if (r["attempt"], r["exchange"]) == key]
        assert names["body_of"](records) == body


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
