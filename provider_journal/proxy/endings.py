"""Tells whether an event says that the answer is complete, in any dialect.

One set of rules serves all dialects, so no stream has to be recognised first. A finish reason
counts wherever it stands in an event, since holding one event too many costs only a receipt.
"""

import re
from base64 import b64decode
from enum import IntEnum
from typing import Any

import msgspec


class Ending(IntEnum):
    FINISH = 1  # of an answer, a choice or a message: more may follow
    LAST = 2  # the provider has no more to say
    FAILURE = 3


_NAMES = {
    **dict.fromkeys(
        (
            "response.output_text.done",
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
_SAY_NOTHING = (None, "", "message", "chunk")  # the event types that SSE and AWS give to any

_AT_REST = rb"completed|failed|cancell?ed|rejected|input.required|auth.required"  # of an A2A task
_FINISH = re.compile(
    rb'"(?:(?:finish_reason|finishReason|stop_reason|stopReason|completionReason|blockReason)'
    rb'"\s*:\s*"(?!"|null")'
    rb'|(?:done|final|is_finished|lastChunk|stop)"\s*:\s*true'
    rb'|state"\s*:\s*"(?i:(?:task_state_)?(?:' + _AT_REST + rb'))"'
    rb'|amazon-bedrock-invocationMetrics")'
)
_USAGE = re.compile(rb'"usage(?:Metadata)?"\s*:\s*\{')
_TASK_AT_REST = re.compile(rb"(?:task_state_)?(?:" + _AT_REST + rb")", re.IGNORECASE)
_INTERACTION_AT_REST = ("completed", "requires_action", "failed", "cancelled", "incomplete")


class _Event(msgspec.Struct, gc=False):
    """The decoder skips all other fields, which is what makes it quick."""

    type: Any = None
    event: Any = None
    event_type: Any = None
    status: Any = None
    done: Any = None
    error: Any = None
    jsonrpc: Any = None
    result: msgspec.Raw = msgspec.Raw()
    bytes: Any = None


class _TaskStatus(msgspec.Struct):
    state: str = ""


class _Result(msgspec.Struct):
    """Of JSON-RPC. In A2A a stream has many: version 0.3 gives each a `kind`, and 1.0 wraps it."""

    kind: str | None = None
    final: bool = False
    status: _TaskStatus | None = None
    task: "_Result | None" = None
    statusUpdate: "_Result | None" = None
    artifactUpdate: msgspec.Raw = msgspec.Raw()


_decode_event = msgspec.json.Decoder(_Event).decode
_UNREADABLE = (ValueError, RecursionError, msgspec.MsgspecError)


def ending_in(event_type: str | None, data: bytes) -> Ending | None:
    """None for an ordinary event."""
    if event_type and (ending := _named(event_type)):
        return ending
    try:
        ending = _in_fields(_decode_event(data))
    except _UNREADABLE:
        ending = Ending.LAST if data.lstrip().startswith(b"[DONE]") else None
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
    if event.done is True:  # Ollama
        return Ending.LAST
    if event.jsonrpc and event.result:
        return _in_result(event.result)
    if isinstance(event.bytes, str):  # Bedrock's InvokeModel wraps its model's own event
        return ending_in(None, b64decode(event.bytes))
    return None


def _in_result(raw: msgspec.Raw) -> Ending | None:
    try:
        result = msgspec.json.decode(raw, type=_Result)
    except msgspec.ValidationError:
        return Ending.LAST
    update = result.statusUpdate or result.task or result
    if update.status:
        is_at_rest = update.final or _TASK_AT_REST.fullmatch(update.status.state.encode())
        return Ending.LAST if is_at_rest else None
    return None if result.artifactUpdate or result.kind == "artifact-update" else Ending.LAST
