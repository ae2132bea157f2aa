"""`provider-journal proxy` as a process."""

from provider_journal.infra.local.ports import free_port
from provider_journal.infra.local.services import _Command


class RecordingProxy(_Command):
    def __init__(self, log_path, journal_url, *flags):
        port = free_port()
        arguments = ["proxy", *flags, f"--port={port}"]
        super().__init__("the proxy", log_path, port, arguments, url=journal_url)
