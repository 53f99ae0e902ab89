"""Just enough of HiveServer2's protocol to run a statement with the standard library alone.

An open port proves little: Hive accepts connections even when no statement can run.
"""

import getpass
import io
import socket
import struct
from collections.abc import Iterable
from typing import Any, BinaryIO

from services.errors import ServiceError
from services.layout import HOST

_SASL_START, _SASL_OK = 1, 2
_CALL, _REPLY = 0x80010001, 0x80010002
_PROTOCOL_V6 = 5
_STATUS_ERROR = 3
# Thrift's type codes, and the layout of those that have a fixed size.
_STOP, _I32, _STRING, _STRUCT, _MAP = 0, 8, 11, 12, 13
_FIXED = {2: ">?", 3: ">b", 4: ">d", 6: ">h", _I32: ">i", 10: ">q"}

_Struct = dict[int, Any]


def runs_statements(port: int) -> bool:
    """Tell whether the server opens a session and reaches its metastore."""
    try:
        execute(port, ["use default"])
    except (OSError, struct.error, ServiceError):
        return False
    return True


def execute(port: int, statements: Iterable[str]) -> None:
    """Run statements in one session, discarding their results."""
    user = getpass.getuser().encode()
    with socket.create_connection((HOST, port), timeout=120) as connection:
        for step, payload in ((_SASL_START, b"PLAIN"), (_SASL_OK, b"\0" + user + b"\0none")):
            connection.sendall(bytes([step]) + _sized(payload))
        with connection.makefile("rb") as replies:
            replies.read(1)
            _decode(replies, _STRING)

            def call(method: str, request: _Struct) -> _Struct:
                head = struct.pack(">I", _CALL) + _sized(method.encode()) + struct.pack(">i", 0)
                connection.sendall(_sized(head + _encode({1: request})))
                return _result(method, io.BytesIO(_decode(replies, _STRING)))

            session = call("OpenSession", {1: _PROTOCOL_V6, 2: user})[3]
            try:
                for statement in statements:
                    call("ExecuteStatement", {1: session, 2: statement.encode()})
            finally:
                call("CloseSession", {1: session})


def _result(method: str, message: BinaryIO) -> _Struct:
    kind = _unpack(message, ">I")
    _decode(message, _STRING)
    _decode(message, _I32)
    body = _decode(message, _STRUCT)
    if kind != _REPLY:
        raise ServiceError(f"{method} failed: {body}")
    result: _Struct = body[0]
    status = result[1]
    if status[1] >= _STATUS_ERROR:
        raise ServiceError(f"{method} failed: {status.get(5, b'').decode(errors='replace')}")
    return result


def _sized(payload: bytes) -> bytes:
    return struct.pack(">I", len(payload)) + payload


def _encode(fields: _Struct) -> bytes:
    encoded = b""
    for number, value in fields.items():
        if isinstance(value, int):
            encoded += struct.pack(">bhi", _I32, number, value)
        elif isinstance(value, bytes):
            encoded += struct.pack(">bh", _STRING, number) + _sized(value)
        else:
            encoded += struct.pack(">bh", _STRUCT, number) + _encode(value)
    return encoded + bytes([_STOP])


def _decode(source: BinaryIO, kind: int) -> Any:
    if kind in _FIXED:
        return _unpack(source, _FIXED[kind])
    if kind == _STRING:
        return source.read(_unpack(source, ">I"))
    if kind == _STRUCT:
        fields = {}
        while (field_kind := _unpack(source, ">b")) != _STOP:
            number = _unpack(source, ">h")
            fields[number] = _decode(source, field_kind)
        return fields
    item_kinds = source.read(2 if kind == _MAP else 1)
    count = _unpack(source, ">i")
    return [_decode(source, item_kind) for _ in range(count) for item_kind in item_kinds]


def _unpack(source: BinaryIO, layout: str) -> Any:
    return struct.unpack(layout, source.read(struct.calcsize(layout)))[0]
