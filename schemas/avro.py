"""Avro single-object encoding: a marker, the schema's fingerprint, then the value."""

import json
from importlib.resources import files
from io import BytesIO
from typing import Any

import fastavro
from fastavro.schema import fingerprint, to_parsing_canonical_form

_MARKER = b"\xc3\x01"


class UndecodableMessage(ValueError):
    """A Kafka message that no known writer made. The text never quotes the message."""


class Codec:
    def __init__(self, schema_file: str) -> None:
        schema = json.loads(files("provider_journal.schemas").joinpath(schema_file).read_bytes())
        self._schema = fastavro.parse_schema(schema)
        crc = fingerprint(to_parsing_canonical_form(schema), "CRC-64-AVRO")
        self._header = _MARKER + bytes.fromhex(crc)

    def encode(self, value: dict[str, Any]) -> bytes:
        message = BytesIO()
        message.write(self._header)
        fastavro.schemaless_writer(message, self._schema, value)
        return message.getvalue()

    def decode(self, message: bytes) -> Any:
        if not message.startswith(self._header):
            if message.startswith(_MARKER):
                raise UndecodableMessage("unknown schema: upgrade workers before writers")
            raise UndecodableMessage("not in Avro single-object encoding")
        body = BytesIO(message)
        body.seek(len(self._header))
        try:
            value = fastavro.schemaless_reader(body, self._schema)
        except Exception as error:  # fastavro has no error type of its own for damaged input
            raise UndecodableMessage(f"damaged Avro ({type(error).__name__})") from None
        if body.tell() != len(message):
            raise UndecodableMessage("bytes follow the Avro value")
        return value
