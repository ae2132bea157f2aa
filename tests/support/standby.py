"""A real streaming standby of a local Postgres."""

import shutil
import subprocess

from provider_journal.infra.local.postgres import Postgres
from tests.support.stack import sql


def standby_of(primary, directory):
    """Not started yet. It has none of the primary's `settings`."""
    directory.mkdir()
    shutil.copy(primary.directory / "password", directory)
    options = ["--write-recovery-conf", "--checkpoint=fast", "--no-sync"]
    places = [f"--dbname={primary.url()}", f"--pgdata={directory / 'data'}"]
    subprocess.run([primary.programs / "pg_basebackup", *places, *options], check=True, timeout=120)
    standby = Postgres(directory)
    for path in directory.rglob("*"):
        standby.hand_over(path)
    return standby


def promote(standby):
    assert sql(standby.url(), "SELECT pg_promote()")[0][0]


def url_of_both(first, second, database):
    return first.url(database).replace(f"/{database}", f",127.0.0.1:{second.port}/{database}")
