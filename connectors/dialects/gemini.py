"""Gemini's generateContent. Its chunks have no type, so the inner type is the kind of part."""

from typing import Any

import msgspec

from provider_journal.connectors.dialects.base import Labeller, Labels, ResponseHead
from provider_journal.connectors.dialects.fields import (
    ABSENT,
    ERROR,
    Fields,
    NotList,
    NotObject,
    first,
    spelled,
)


class _Function(Fields):
    name: Any = None


class _Part(Fields, rename="camel"):
    text: msgspec.Raw = ABSENT
    thought: Any = None
    inline_data: msgspec.Raw = ABSENT
    function_call: _Function | NotObject = None
    executable_code: msgspec.Raw = ABSENT
    code_execution_result: msgspec.Raw = ABSENT


class _Content(Fields):
    parts: list[_Part | NotObject] | NotList = None


class _Candidate(Fields):
    content: _Content | NotObject = None


class _Chunk(Fields, rename="camel"):
    candidates: list[_Candidate | NotObject] | NotList = None
    response_id: Any = None
    create_time: msgspec.Raw = ABSENT  # only Vertex AI sends it
    error: Any = None


_decode = msgspec.json.Decoder(_Chunk).decode
_METHODS = (":generateContent", ":streamGenerateContent")


def labeller(head: ResponseHead, event_type: str | None, raw: bytes) -> Labeller | None:
    if head.path.endswith(_METHODS) or isinstance(_decode(raw).candidates, list):
        return _label
    return None


def _label(event_type: str | None, raw: bytes) -> Labels:
    chunk = _decode(raw)
    kind, step = (ERROR, None) if chunk.error else _read_last_part(chunk)
    created = None if chunk.create_time is ABSENT else spelled(chunk.create_time)
    return Labels(kind, step, created, None, chunk.response_id)


def _read_last_part(chunk: _Chunk) -> tuple[str | None, str | None]:
    """The last, because it is what the wait for the next chunk belongs to."""
    candidate = first(chunk.candidates, _Candidate)
    content = candidate and candidate.content
    parts = content.parts if isinstance(content, _Content) else None
    if not (parts and isinstance(parts, list) and isinstance(part := parts[-1], _Part)):
        return None, None
    if isinstance(part.function_call, _Function):
        return "functionCall", part.function_call.name
    if part.executable_code is not ABSENT:
        return "executableCode", "code_execution"
    if part.code_execution_result is not ABSENT:
        return "codeExecutionResult", "code_execution"
    if part.inline_data is not ABSENT:
        return "inlineData", None
    if part.thought:
        return "thought", None
    return None if part.text is ABSENT else "text", None
