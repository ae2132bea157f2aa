"""A Postgres server with a password, UTF-8 and fsync on."""

import contextlib
import os
import pwd
import secrets
import shutil
import signal
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from provider_journal.infra.local.cache import Report, to_stderr
from provider_journal.infra.local.ports import HOST, free_port
from provider_journal.infra.local.postgres_programs import find_programs
from provider_journal.infra.local.process import Process, environment_without

SUPERUSER = "postgres"


class Postgres(Process):
    """A server with its data in `directory`/data. `settings` are added to its configuration."""

    stop_signal = signal.SIGINT  # "Fast" shutdown: SIGTERM would wait for every client to leave.

    def __init__(
        self,
        directory: Path,
        *,
        port: int | None = None,
        settings: Mapping[str, object] | None = None,
        version: int | None = None,
        report: Report = to_stderr,
    ) -> None:
        self.directory = directory.absolute()
        super().__init__("Postgres", self.directory / "log")
        self.port = free_port(port)
        self.settings = dict(settings or {})
        self.data = self.directory / "data"
        self._account = unprivileged_account()
        version_file = self.data / "PG_VERSION"
        version = int(version_file.read_text()) if version_file.exists() else version
        self.programs = find_programs(report, version=version, **self._account)
        self.directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.hand_over(self.directory)
        self.password = self._password()

    @property
    def description(self) -> str:
        return f"Postgres {(self.data / 'PG_VERSION').read_text().strip()}"

    def url(self, database: str = "postgres") -> str:
        """The superuser's URL."""
        return f"postgresql://{SUPERUSER}:{self.password}@{HOST}:{self.port}/{database}"

    def hand_over(self, path: Path) -> None:
        """Make the server's account the owner of `path`."""
        if self._account:
            os.chown(path, self._account["user"], self._account["group"])

    def launch(self) -> None:
        settings = {
            "listen_addresses": HOST,
            "port": self.port,
            "unix_socket_directories": "",
            "max_connections": 200,
            **self.settings,
        }
        with self._reachable() as (directory, options):
            if not self.data.exists():
                self._initialise(directory, options)
            # Left by a kill, it would pass for ready, and its pid may be someone else's by now.
            (self.data / "postmaster.pid").unlink(missing_ok=True)
            flags = [f"--{name}={value}" for name, value in settings.items()]
            self._spawn([self.programs / "postgres", "-D", f"{directory}/data", *flags], **options)

    def is_ready(self) -> bool:
        try:  # The same line that `pg_ctl --wait` reads.
            return (self.data / "postmaster.pid").read_text().split()[-1:] == ["ready"]
        except FileNotFoundError:
            return False

    def _password(self) -> str:
        path = self.directory / "password"
        if not path.exists():
            path.write_text(secrets.token_hex(16))
            self.hand_over(path)
        return path.read_text()

    def _initialise(self, directory: str, options: dict[str, Any]) -> None:
        unfinished = self.directory / "unfinished"
        shutil.rmtree(unfinished, ignore_errors=True)
        command = [
            str(self.programs / "initdb"),
            f"--pgdata={directory}/unfinished",
            f"--username={SUPERUSER}",
            f"--pwfile={directory}/password",
            "--auth=scram-sha-256",
            "--encoding=UTF8",
            "--locale=C",
        ]
        self._prepare(command, **options)
        unfinished.rename(self.data)

    @contextlib.contextmanager
    def _reachable(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """The directory's path as the server can use it, and the Popen arguments that go with it.

        Under root the server's account may be barred from a parent directory, such as root's
        home. An inherited descriptor leads past it, with no need to loosen any permission.
        """
        environment = {**environment_without("PG"), "LC_ALL": "C"}
        options = {"cwd": "/", "env": environment, **self._account}
        if not (self._account and Path("/proc/self/fd").exists()):
            yield str(self.directory), options
            return
        descriptor = os.open(self.directory, os.O_RDONLY)
        try:
            yield f"/proc/self/fd/{descriptor}", {**options, "pass_fds": [descriptor]}
        finally:
            os.close(descriptor)


def unprivileged_account() -> dict[str, Any]:
    """Popen's arguments for Postgres or PgBouncer, which refuse to run as root."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
