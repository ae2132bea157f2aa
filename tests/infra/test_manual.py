"""The settings page, the operations page and the deployment files name what really exists."""

import re

import pytest
import typer
import yaml
from prometheus_client import generate_latest
from typer.testing import CliRunner

import provider_journal.streams.metrics  # noqa: F401 (registers them)
from provider_journal.connectors.kafka.address import KafkaAddress
from provider_journal.infra.cli.app import app
from tests.support.manual import example_under, section
from tests.support.stack import ROOT, assert_plain_error, cli

DEPLOY = ROOT / "infra" / "deploy"


def options_by_command(command=None, words=()):
    command = command or typer.main.get_command(app)
    if not hasattr(command, "commands"):
        return {" ".join(words): [p for p in command.params if p.param_type_name == "option"]}
    return {
        name: options
        for word, child in command.commands.items()
        for name, options in options_by_command(child, (*words, word)).items()
    }


OPTIONS = options_by_command()
FLAG_OF_VARIABLE = {
    o.envvar: max(o.opts, key=len) for each in OPTIONS.values() for o in each if o.envvar
}


def test_the_settings_page_has_every_command_with_its_flags():
    rows = re.findall(r"^\| `([a-z][a-z ]*)` \|(.*)", section("docs/settings.md", "Commands"), re.M)
    assert {command: set(re.findall(r"--[\w-]+", rest)) for command, rest in rows} == {
        command: {max(option.opts, key=len) for option in options}
        for command, options in OPTIONS.items()
    }


def test_the_settings_page_has_every_variable():
    rows = re.findall(
        r"^\| `(\w+)` \| `(--[\w-]+)`", section("docs/settings.md", "Variables"), re.M
    )
    prefix = "PROVIDER_JOURNAL_PROXY_"  # docs/proxy.md gives these by a rule
    by_rule = {
        prefix + flag[2:].upper().replace("-", "_"): flag
        for variable, flag in FLAG_OF_VARIABLE.items()
        if variable.startswith(prefix)
    }
    assert dict(rows) | by_rule == FLAG_OF_VARIABLE


def test_the_example_urls_mean_what_they_seem_to():
    _, staging, secured = map(
        KafkaAddress.parse, example_under("docs/settings.md", "The journal URL").split()
    )
    assert (staging.receipts_topic, staging.group) == (
        "staging-journal-receipts",
        "staging-journal-worker",
    )
    assert (secured.password, secured.tls) == ("p@ssword", True)


def test_every_metric_and_alert_is_real_and_explained():
    exported = re.findall(r"# TYPE (provider_journal_\w+)", generate_latest().decode())
    metrics = {name for name in exported if not name.endswith("_created")}
    explained = section("docs/operations.md", "Probes, logs and metrics")
    assert set(re.findall(r"provider_journal_\w+", explained)) == metrics

    rules = yaml.safe_load((DEPLOY / "alerts.yaml").read_text())["groups"][0]["rules"]
    assert set(re.findall(r"provider_journal_\w+", str(rules))) <= metrics
    remedies = re.findall(r"^\| `(\w+)`", section("docs/operations.md", "Alerts"), re.M)
    assert remedies == [rule["alert"] for rule in rules]


def test_prometheus_finds_even_unready_workers_under_the_job_that_the_alerts_name():
    job, _proxies = yaml.safe_load((DEPLOY / "prometheus.yaml").read_text())["scrape_configs"]
    assert f'job="{job["job_name"]}"' in (DEPLOY / "alerts.yaml").read_text()
    manifests = yaml.safe_load_all((DEPLOY / "kubernetes/worker.yaml").read_text())
    by_kind = {each["kind"]: each for each in manifests}
    service, pod = by_kind["Service"], by_kind["Deployment"]["spec"]["template"]
    [lookup] = job["dns_sd_configs"]
    assert lookup["names"][0].startswith(f"{service['metadata']['name']}.")
    assert lookup["port"] == pod["spec"]["containers"][0]["ports"][0]["containerPort"]
    assert service["spec"]["selector"] == pod["metadata"]["labels"]
    assert service["spec"]["publishNotReadyAddresses"]


def test_the_deployment_files_use_real_commands_and_variables():
    text = "".join(path.read_text() for path in DEPLOY.rglob("*") if path.is_file())
    commands = set(re.findall(r"(?:args|command): \[(.*)\]", text))
    assert (
        commands == {"migrate", "worker", "serve", "proxy", "purge"} and commands <= OPTIONS.keys()
    )
    assert set(re.findall(r"PROVIDER_JOURNAL_\w+", text)) <= FLAG_OF_VARIABLE.keys()


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["record", "http://localhost/", "--url=kafka://me:hunter2/@a"], "[user:password@]host"),
        (["show", "https://me:hunter2@localhost/\x1b[2J"], "\\x1b[2J"),
    ],
)
def test_an_error_is_one_line_without_a_password_or_a_control_character(arguments, expected):
    result = cli(*arguments)
    assert_plain_error(result, expected)
    assert result.stderr.count("\n") == 1 and "hunter2" not in result.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        ["purge", "postgresql://user:hunter2@localhost/db"],
        ["token", "--subject=a", "--tenant=a", "--permission=JOURNAL_READ_RUN", "hunter2"],
        ["quarantine", "retry", "postgresql://localhost/db?password=hunter2"],
        ["kafka://me:hunter2@localhost"],
    ],
)
def test_a_usage_error_repeats_no_password(arguments):
    env = dict.fromkeys(FLAG_OF_VARIABLE, "1")
    result = CliRunner().invoke(app, arguments, env=env)
    assert result.exit_code == 2
    assert "Error: " in result.output and "hunter2" not in result.output


def test_the_version_is_printed():
    result = CliRunner().invoke(app, ["--version"])
    assert re.fullmatch(r"provider-journal \d+\.\d+\S*\n", result.output)
