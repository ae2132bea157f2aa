"""`make chaos`. Prints its figures as Markdown, and its progress on standard error."""

import argparse
import shutil
import sys
import tempfile
import time
from pathlib import Path

from tests.chaos.faults import FAULTS
from tests.chaos.rig import Rig, Servers, until
from tests.chaos.run import broken_claims, fault_table, full_schedule, inflict, totals_table

RECORDS = 1_000_000


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.chaos")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("faults", nargs="*", help="only the faults whose names hold these texts")
    options = parser.parse_args()
    chosen = [name for text in options.faults for name in FAULTS if text in name]
    if options.faults and not chosen:
        parser.error(f"the faults are: {'; '.join(FAULTS)}")

    directory, began, episodes = Path(tempfile.mkdtemp(prefix="chaos-")), time.monotonic(), []
    say(f"Seed {options.seed}. Logs and ledgers are in {directory}, and stay if the run fails.")
    with Servers(directory) as servers, Rig(servers.start(), "chaos", seed=options.seed) as rig:
        rig.start(workers=2, writers=3, callers=1)
        for episode in inflict(rig, chosen or full_schedule(options.seed), options.seed):
            episodes.append(episode)
            say(
                f"{time.strftime('%T')} {len(episodes):3} {episode.fault}: recovered in "
                f"{episode.recovery_s:.1f} s, {len(episode.refused)} refused"
            )
        if not chosen:
            until("enough records", lambda: _receipted_records(rig) >= RECORDS, timeout=600)
        records = rig.finish()

    print(f"Seed {options.seed}, {(time.monotonic() - began) / 60:.1f} minutes.\n")
    print(totals_table(rig, episodes, records), fault_table(episodes), sep="\n\n")
    failures = [*broken_claims(episodes), *map(": ".join, rig.violations)]
    if failures:
        sys.exit("\n".join(["FAILED", *failures[:50]]))
    shutil.rmtree(directory)


def say(text):
    print(text, file=sys.stderr, flush=True)


def _receipted_records(rig):
    return sum(entry.count or 0 for entry in rig.ledgers.read().values())


if __name__ == "__main__":
    main()
