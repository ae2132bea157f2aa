"""Dialects read labels out of what a provider sent. One small file each."""

from provider_journal.connectors.dialects import (
    anthropic,
    gemini,
    generic,
    langgraph,
    openai_chat,
    openai_responses,
)
from provider_journal.connectors.dialects.base import Dialect
from provider_journal.connectors.dialects.superagent import SuperAgentFormat

# Asked in this order. A module with a `labeller` function is a dialect.
BUILT_IN: tuple[Dialect, ...] = (
    openai_chat,
    openai_responses,
    anthropic,
    gemini,
    langgraph,
    SuperAgentFormat(),
    generic,
)
