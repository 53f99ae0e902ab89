"""Flume's Avro wrapper around a message's text."""

from io import BytesIO
from typing import Any

from fastavro import parse_schema, schemaless_reader

FLUME_EVENT = parse_schema(
    {
        "type": "record",
        "name": "AvroFlumeEvent",
        "fields": [
            {"name": "headers", "type": {"type": "map", "values": "bytes"}},
            {"name": "body", "type": "bytes"},
        ],
    }
)


def unwrap(message: bytes) -> bytes | None:
    """The event's body, or None if the message is anything but exactly one event."""
    stream = BytesIO(message)
    try:
        event: Any = schemaless_reader(stream, FLUME_EVENT)
    except (EOFError, IndexError, OverflowError, ValueError):
        return None
    return None if stream.read(1) else bytes(event["body"])
