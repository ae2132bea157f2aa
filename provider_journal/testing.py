"""Stand-ins for a provider, for tests. These names are public."""

from provider_journal.connectors.providers.script import Script
from provider_journal.connectors.providers.simulator import SimulatedSuperAgent
from provider_journal.connectors.replay.recording import ReplayError
from provider_journal.connectors.replay.transport import Replay

__all__ = ["Replay", "ReplayError", "Script", "SimulatedSuperAgent"]
