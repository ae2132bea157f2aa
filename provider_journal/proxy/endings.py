"""Tells whether an event says that the answer is complete, in any dialect.

One set of rules serves all dialects, so no stream has to be recognised first. They add to the
writer's own test for a last event the earlier signs on which a caller may act. A finish reason
counts wherever it stands in an event, since holding one event too many costs only a receipt.
"""

import re
from base64 import b64decode
from enum import IntEnum
from typing import Any

import msgspec

from provider_journal.connectors.dialects import is_last_event


class Ending(IntEnum):
    FINISH = 1  # of an answer, a choice or a message: more may follow
    LAST = 2  # the provider has no more to say
    FAILURE = 3


_NAMES = {
    **dict.fromkeys(
        (
            *("response.output_text.done", "response.refusal.done"),
            "thread.message.completed",
            "message.final",  # SuperAgent
        ),
        Ending.FINISH,
    ),
    **dict.fromkeys(
        (
            *("response.completed", "response.incomplete", "response.cancelled"),
            *("thread.run.completed", "thread.run.incomplete", "thread.run.requires_action"),
            *("thread.run.cancelled", "thread.run.expired", "done"),
            *("transcript.text.done", "speech.audio.done"),
            *("image_generation.completed", "image_edit.completed"),
            "message_stop",  # Anthropic
            "messageStop",  # Bedrock
            *("interaction.complete", "interaction.completed"),  # Gemini
            *("message-end", "stream-end"),  # Cohere
            *("message_end", "tts_message_end", "workflow_finished", "workflow_paused"),  # Dify
            "end",  # LangGraph
            "run.completed",  # SuperAgent
        ),
        Ending.LAST,
    ),
    **dict.fromkeys(
        ("error", "response.failed", "thread.run.failed", "run.failed"), Ending.FAILURE
    ),
}
_SAY_NOTHING = (None, "", "message", "chunk", "metadata")  # event types that name no state

_AT_REST = rb"completed|failed|cancell?ed|rejected|input.required|auth.required"  # of an A2A task
_FINISH = re.compile(
    rb'"(?:(?:finish_reason|finishReason|stop_reason|stopReason|completionReason|blockReason)'
    rb'"\s*:\s*"(?!"|null")'
    rb'|(?:done|final|is_finished|lastChunk|stop)"\s*:\s*true'
    rb'|state"\s*:\s*"(?i:(?:task_state_)?(?:' + _AT_REST + rb'))"'
    rb'|amazon-bedrock-invocationMetrics")'
)
_USAGE = re.compile(rb'"usage(?:Metadata)?"\s*:\s*\{')
_INTERACTION_AT_REST = ("completed", "requires_action", "failed", "cancelled", "incomplete")


class _Event(msgspec.Struct, gc=False):
    """The decoder skips all other fields, which is what makes it quick."""

    object: Any = None
    type: Any = None
    event: Any = None
    event_type: Any = None
    status: Any = None
    error: Any = None
    bytes: Any = None


_decode_event = msgspec.json.Decoder(_Event).decode
_UNREADABLE = (ValueError, RecursionError, msgspec.MsgspecError)


def ending_in(event_type: str | None, data: bytes) -> Ending | None:
    """None for an ordinary event."""
    if event_type and (ending := _named(event_type)):
        return ending
    try:
        ending = _in_fields(event := _decode_event(data))
        is_chat = event.object == "chat.completion.chunk"  # the most common, and never the last
    except _UNREADABLE:
        ending, is_chat = Ending.LAST if data.lstrip().startswith(b"[DONE]") else None, False
    if ending in (None, Ending.FINISH) and not is_chat and is_last_event(event_type, data):
        ending = Ending.LAST
    if ending and event_type not in _SAY_NOTHING:
        return Ending.FINISH  # the fields may be an agent's own state, as in LangGraph's `values`
    return ending or (Ending.FINISH if _FINISH.search(data) else None)


def counts_usage(data: bytes) -> bool:
    """After an ending, such an event adds nothing to the answer."""
    return bool(_USAGE.search(data))


def _named(name: str) -> Ending | None:
    return Ending.FAILURE if name.endswith("Exception") else _NAMES.get(name)  # as AWS names them


def _in_fields(event: _Event) -> Ending | None:
    name = event.type or event.event or event.event_type
    if isinstance(name, str):
        if name == "interaction.status_update" and event.status in _INTERACTION_AT_REST:
            return Ending.FINISH
        if ending := _NAMES.get(name):
            return ending
    elif event.error:  # a named event may only tell of an error, such as a tool's
        return Ending.FAILURE
    if isinstance(event.bytes, str):  # Bedrock's InvokeModel wraps its model's own event
        return ending_in(None, b64decode(event.bytes))
    return None
