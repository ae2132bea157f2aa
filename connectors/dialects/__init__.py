"""Dialects read labels out of what a provider sent. One small file each."""

from provider_journal.connectors.dialects import (
    a2a,
    anthropic,
    bedrock,
    cohere,
    dify,
    gemini,
    gemini_interactions,
    generic,
    langgraph,
    mcp,
    ollama,
    openai_assistants,
    openai_chat,
    openai_responses,
)
from provider_journal.connectors.dialects.base import Dialect
from provider_journal.connectors.dialects.superagent import SuperAgentFormat

# Asked in this order. A module with a `labeller` function is a dialect.
BUILT_IN: tuple[Dialect, ...] = (
    bedrock,
    openai_chat,
    openai_responses,
    anthropic,
    gemini,
    openai_assistants,
    langgraph,
    SuperAgentFormat(),
    gemini_interactions,
    ollama,
    cohere,
    dify,
    a2a,
    mcp,
    generic,
)

_LAST_EVENT_TYPES = ("message_stop", "response.completed", "response.incomplete", "response.failed")
_TELL_BY_THE_DATA = (bedrock, gemini_interactions, ollama, cohere, dify, a2a)


def is_built_in(dialect: Dialect) -> bool:
    """Those are known to be quick. Any other may do anything."""
    return type(dialect) is SuperAgentFormat or any(dialect is each for each in BUILT_IN)


def is_last_event(event_type: str | None, raw: bytes) -> bool:
    """Whether the provider has said that the stream has no more to give."""
    if raw == b"[DONE]" or event_type in _LAST_EVENT_TYPES:
        return True
    try:
        # A2A is JSON-RPC too, but answers one request many times.
        return any(each.is_last(event_type, raw) for each in _TELL_BY_THE_DATA) or (
            mcp.is_last(event_type, raw) and not a2a.is_its_event(raw)
        )
    except (ValueError, RecursionError):  # not the JSON of any of them
        return False
