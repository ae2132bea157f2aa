"""The agent transport, its providers and its failures. These names are public."""

from provider_journal.connectors.dialects.superagent import SuperAgentFormat
from provider_journal.connectors.providers.call import Answer
from provider_journal.connectors.providers.errors import (
    BadResponse,
    ProviderError,
    RequestFailed,
    RunFailed,
    RunLost,
    RunTimedOut,
)
from provider_journal.connectors.providers.langgraph import LangGraph
from provider_journal.connectors.providers.superagent import SuperAgent
from provider_journal.connectors.providers.transport import AgentTransport, AsyncAgentTransport

__all__ = [
    "AgentTransport",
    "Answer",
    "AsyncAgentTransport",
    "BadResponse",
    "LangGraph",
    "ProviderError",
    "RequestFailed",
    "RunFailed",
    "RunLost",
    "RunTimedOut",
    "SuperAgent",
    "SuperAgentFormat",
]
