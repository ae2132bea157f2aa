"""A real PgBouncer: this machine's, or Debian's package unpacked into the cache."""

import os
import shutil
import socket
import subprocess
from contextlib import suppress
from urllib.parse import urlsplit

from provider_journal.infra.local.cache import cached
from provider_journal.infra.local.ports import HOST, free_port
from provider_journal.infra.local.postgres import unprivileged_account
from provider_journal.infra.local.process import Process

_PACKAGES = ["pgbouncer", "libevent-2.1-7", "libc-ares2"]  # conda-forge has none


class PgBouncer(Process):
    """In front of `database_url`. `url` is the same database through it."""

    def __init__(self, directory, database_url, settings):
        super().__init__("PgBouncer", directory / "pgbouncer.log")
        self.port, server = free_port(), urlsplit(database_url)
        self.url = database_url.replace(f":{server.port}/", f":{self.port}/")
        self._directory = directory / "pgbouncer"
        self._directory.mkdir()
        (self._directory / "users").write_text(f'"{server.username}" "{server.password}"\n')
        (self._directory / "ini").write_text(
            f"[databases]\n{server.path[1:]} = host={HOST} port={server.port}\n{settings}\n"
            f"listen_addr = {HOST}\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "auth_type = scram-sha-256\nauth_file = users\n"
        )

    def launch(self):
        program, environment = _find_program()
        options = {"cwd": self._directory, "env": environment, **unprivileged_account()}
        self._spawn([program, "ini"], **options)

    def is_ready(self):
        with suppress(OSError), socket.create_connection((HOST, self.port), timeout=1):
            return True
        return False


def _find_program():
    if program := shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin"):
        return program, {}
    prefix = cached("pgbouncer", _unpack)
    libraries = os.pathsep.join(map(str, prefix.glob("usr/lib/*-linux-*")))
    return prefix / "usr/sbin/pgbouncer", {"LD_LIBRARY_PATH": libraries}


def _unpack(prefix):
    command = ["apt-get", "download", *_PACKAGES]
    is_fetched = shutil.which("apt-get") and not subprocess.run(command, cwd=prefix).returncode
    assert is_fetched, "Install PgBouncer, or on Debian 12 run `apt-get update`."
    for package in prefix.glob("*.deb"):
        subprocess.run(["dpkg", "--extract", package, prefix], check=True)
