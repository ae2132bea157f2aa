"""A writer in a process of its own, under a memory cap. It exits with 3 on a JournalError."""

import resource
import subprocess
import sys

import httpx

from provider_journal import Journal, JournalError, Run, instrument
from tests.support.evidence import attempt_of
from tests.support.stack import ROOT

# Thread stacks count too, at 8 MiB each.
MEMORY_CAP_BYTES = 450 * 1024 * 1024


def capped_writer(journal_url, run, *urls, timeout_s=30):
    ids = run.tenant_id, run.source_message_id, run.processing_run_id
    command = [sys.executable, "-m", __name__, journal_url, str(timeout_s), *ids, *urls]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)


def main(journal_url, timeout_s, tenant, message, run_id, *urls):
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP_BYTES, MEMORY_CAP_BYTES))
    run = Run(tenant_id=tenant, source_message_id=message, processing_run_id=run_id)
    client = instrument(httpx.Client(timeout=60))
    try:
        with Journal(journal_url, timeout=float(timeout_s)) as journal, attempt_of(journal, run):
            for url in urls:
                with client.stream("GET", url) as response:
                    for _ in response.iter_bytes():
                        pass
    except JournalError as error:
        print(error)
        sys.exit(3)


if __name__ == "__main__":
    main(*sys.argv[1:])
