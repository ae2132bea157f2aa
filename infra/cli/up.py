"""`up`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from provider_journal.infra.cli.options import setting

Directory = Annotated[Path, setting("dir", "Where the stack keeps its data, logs and env file.")]


def up(directory: Directory = Path(".journal")) -> None:
    """Run Kafka, Postgres, the worker and the service on this machine, until Ctrl-C."""
    from provider_journal.infra.local.stack import Stack, until_interrupted

    with until_interrupted(), Stack(directory) as stack:
        typer.echo(
            f"Ready: {stack.kafka.description}, {stack.postgres.description}, worker and service.\n"
            f"  journal  {stack.url}\n"
            f"  page     {stack.api_url}\n"
            f"In another shell:  set -a; . {shlex.quote(str(stack.env_path))}; set +a\n"
            "Ctrl-C stops it. Its data is kept."
        )
        stack.wait()
