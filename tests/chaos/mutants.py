"""The product with one safeguard taken out, to show that the checker can fail."""

import sys


def hasty_worker():
    """Acknowledges messages as they arrive, before committing them."""
    from provider_journal.infra.cli.app import main
    from provider_journal.streams.committer import Committer

    add = Committer.add

    def acknowledge_and_add(self, bundle):
        self._offsets.note_stored(bundle)
        add(self, bundle)

    Committer.add = acknowledge_and_add
    main()


def hasty_writer():
    """Sends an attempt's close, and does not wait for its receipt."""
    from provider_journal.connectors.kafka.channel import Channel
    from tests.chaos.writer import main

    ask = Channel.ask
    Channel.ask = lambda self, frame: self.send(frame) if frame.number else ask(self, frame)
    main()


if __name__ == "__main__":
    {"hasty_worker": hasty_worker, "hasty_writer": hasty_writer}[sys.argv.pop(1)]()
