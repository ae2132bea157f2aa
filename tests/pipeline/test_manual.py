"""Runs the examples of the README, and of the pages on writing."""

import re
import shlex
from itertools import groupby
from operator import itemgetter

import pytest

from provider_journal.writer.adapters import gate
from tests.sdks.answers import chat_chunk
from tests.support.evidence import attempts_of, body_of, records_of
from tests.support.manual import examples
from tests.support.stack import ROOT, cli


@pytest.fixture
def with_own_ids(stack, run, monkeypatch):
    monkeypatch.setenv("PROVIDER_JOURNAL_URL", stack.url)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(gate, "POLICIES", [])  # the examples do not undo instrument_all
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
    exec(with_own_ids(program).replace("api.openai.com", "127.0.0.1"), {})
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
    gate.POLICIES.clear()  # the service too is at 127.0.0.1

    document = lifecycle(run)
    assert [len(attempt["exchanges"]) for attempt in attempts_of(document)] == [1, 2, 1, 1]
    assert bodies(document, names["body_of"]) == [body] * 5


def test_clients_and_tracing(provider, run, with_own_ids, lifecycle):
    names = {"PROVIDER_URL": provider.serve(b"data: 1\n\n")}
    for page in ("docs/clients.md", "docs/tracing.md"):
        for example in examples(page):
            exec(with_own_ids(example), names)
        names["journal"].close()

    document = lifecycle(run)
    assert [len(attempt["exchanges"]) for attempt in attempts_of(document)] == [1, 1, 1, 0]
    assert bodies(document, body_of) == [b"data: 1\n\n"] * 3


def bodies(document, rebuild):
    exchange = itemgetter("execution_id", "attempt", "exchange")
    return [rebuild(list(rs)) for key, rs in groupby(records_of(document), exchange) if key[2]]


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
