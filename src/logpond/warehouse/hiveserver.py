"""Sessions on HiveServer2 through PyHive, which has no timeouts of its own."""

import logging
import re
import ssl
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any

from puresasl import SASLError
from pyhive import exc, hive
from TCLIService.ttypes import (
    TGetInfoReq,
    TGetInfoType,
    TGetResultSetMetadataReq,
    TOperationState,
    TTypeId,
)
from thrift.Thrift import TException
from thrift.transport.TSocket import TSocket
from thrift.transport.TSSLSocket import TSSLSocket
from thrift.transport.TTransport import TBufferedTransport
from thrift_sasl import TSaslClientTransport

from logpond.base.errors import EngineError, SettingsError
from logpond.base.retries import UnreachableError
from logpond.config.hive import HiveSettings
from logpond.warehouse.engine import Rows
from logpond.warehouse.pyhive_connection import Connection

if TYPE_CHECKING:
    import pyarrow as pa

try:
    from kerberos import KrbError
except ImportError:
    KrbError = SASLError

# Thrift logs a traceback for each refused connection, which we report in a sentence.
logging.getLogger("thrift").setLevel(logging.CRITICAL)

ROWS_PER_FETCH = 10_000
_UNFINISHED = (
    TOperationState.INITIALIZED_STATE,
    TOperationState.PENDING_STATE,
    TOperationState.RUNNING_STATE,
)
_DROPPED = (TException, OSError, EOFError)
# But for decimals, a type that is not here comes as text.
_ARROW_TYPES = {
    TTypeId.BOOLEAN_TYPE: "bool",
    TTypeId.TINYINT_TYPE: "int8",
    TTypeId.SMALLINT_TYPE: "int16",
    TTypeId.INT_TYPE: "int32",
    TTypeId.BIGINT_TYPE: "int64",
    TTypeId.FLOAT_TYPE: "float32",
    TTypeId.DOUBLE_TYPE: "float64",
    TTypeId.TIMESTAMP_TYPE: "timestamp[us]",
    TTypeId.DATE_TYPE: "date32",
    TTypeId.BINARY_TYPE: "binary",
    TTypeId.NULL_TYPE: "null",
}


class StatementError(EngineError):
    """The server refused a statement, or it failed there."""


@dataclass(frozen=True)
class Product:
    """The server that an engine is written for."""

    # As the server names itself.
    name: str
    oldest: tuple[int, int]
    # Why an older one will not do, and what to use.
    way_out: str

    def require(self, name: str, version: str, address: str) -> None:
        if name != self.name:
            raise SettingsError(
                f"{address} is {name} {version}, not {self.name}. Use `engine: hive` for "
                "Apache Hive and `engine: spark` for Spark SQL, or fix hive.host and hive.port."
            )
        if tuple(map(int, re.findall(r"\d+", version)[:2])) < self.oldest:
            raise SettingsError(f"{address} is {name} {version}, which {self.way_out}")


class Session:
    def __init__(self, settings: HiveSettings, product: Product, values: Mapping[str, str]) -> None:
        self._settings = settings
        self._address = f"HiveServer2 at {settings.host}:{settings.port}"
        with self._explained():
            self._transport = _transport(settings)
            self._connection = Connection(thrift_transport=self._transport, username=settings.user)
        try:
            about = map(self._info, (TGetInfoType.CLI_DBMS_NAME, TGetInfoType.CLI_DBMS_VER))
            product.require(next(about), next(about), self._address)
            self.set(values)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """The server also cancels whatever the session still runs."""
        with suppress(exc.Error, *_DROPPED):
            self._connection.close()
        self._transport.close()

    def set(self, values: Mapping[str, str]) -> None:
        for name, value in values.items():
            self.run(f"set {name}={value}")

    def run(self, sql: str) -> list[Sequence[Any]]:
        try:
            with self.stream(sql) as result:
                return list(result.rows)
        except StatementError as error:
            statement = " ".join(re.sub(r"(?m)^--.*", "", sql).split())[:120]
            raise StatementError(f"{self._address} could not `{statement}`: {error}") from None

    @contextmanager
    def stream(self, sql: str) -> Iterator[Rows]:
        with self._executed(sql) as (_, result):
            yield result

    def table(self, sql: str) -> "pa.Table":
        import pyarrow as pa

        with self._executed(sql) as (cursor, result), self._explained():
            if not result.columns:
                return pa.table({})
            # PyHive's description leaves out a decimal's precision and scale.
            request = TGetResultSetMetadataReq(cursor._operationHandle)
            columns = self._connection.client.GetResultSetMetadata(request).schema.columns
            schema = pa.schema((column.columnName, _arrow_type(column)) for column in columns)
            batches = []
            while some := list(islice(result.rows, ROWS_PER_FETCH)):
                arrays = map(_arrow_array, zip(*some, strict=True), schema.types)
                batches.append(pa.record_batch(list(arrays), schema))
            return pa.Table.from_batches(batches, schema)

    @contextmanager
    def _executed(self, sql: str) -> Iterator[tuple[Any, Rows]]:
        cursor = self._connection.cursor(arraysize=ROWS_PER_FETCH)
        with self._explained():
            cursor.execute(sql, async_=True)
            self._wait(cursor)
            columns = [column[0] for column in cursor.description or ()]
        yield cursor, Rows(columns, self._rows(cursor) if columns else iter(()))
        with self._explained():
            cursor.close()

    def _rows(self, cursor: Any) -> Iterator[Sequence[Any]]:
        with self._explained():
            yield from iter(cursor.fetchone, None)

    def _wait(self, cursor: Any) -> None:
        """Polling tells a long query from a dead server, which one socket timeout cannot."""
        limit, began = self._settings.query_timeout.total_seconds(), time.monotonic()
        while (status := cursor.poll(get_progress_update=False)).operationState in _UNFINISHED:
            waited = time.monotonic() - began
            if waited > limit:
                cursor.cancel()
                raise StatementError(f"It was cancelled after {limit:g} s: see hive.query_timeout.")
            time.sleep(min(waited / 20, 1))
        if status.operationState != TOperationState.FINISHED_STATE:
            raise StatementError(_without_trace(status.errorMessage or "The server cancelled it."))

    def _info(self, kind: int) -> str:
        with self._explained():
            request = TGetInfoReq(self._connection.sessionHandle, kind)
            return str(self._connection.client.GetInfo(request).infoValue.stringValue)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except exc.Error as error:
            status = getattr(error.args[0], "status", None)
            raise StatementError(
                _without_trace(str(status.errorMessage if status else error))
            ) from None
        except (SASLError, KrbError, *_DROPPED) as error:
            # Trying a wrong password again could lock the account.
            if not isinstance(error, _DROPPED) or re.search("Bad status|SASL", str(error)):
                raise SettingsError(
                    f"{self._address} did not let {self._settings.user} in: {error}. Check "
                    "hive.auth and the password, or for Kerberos run kinit."
                ) from None
            raise UnreachableError(
                f"{self._address} does not answer ({error}). Check that it is up, and that "
                "hive.auth, hive.tls and hive.ca_file match it."
            ) from None


def _arrow_type(column: Any) -> "pa.DataType":
    import pyarrow as pa

    entry = column.typeDesc.types[0].primitiveEntry
    if entry and entry.type == TTypeId.DECIMAL_TYPE:
        digits = entry.typeQualifiers.qualifiers
        return pa.decimal128(digits["precision"].i32Value, digits["scale"].i32Value)
    return pa.type_for_alias(_ARROW_TYPES.get(entry and entry.type, "string"))


def _arrow_array(values: Sequence[Any], kind: "pa.DataType") -> "pa.Array":
    import pyarrow as pa

    # PyHive leaves dates as text.
    return pa.array(values, pa.string() if pa.types.is_date(kind) else kind).cast(kind)


def _without_trace(message: str) -> str:
    return message.partition("\n\tat ")[0].strip()


class _TlsSocket(TSSLSocket):  # type: ignore[misc]
    def close(self) -> None:
        """Thrift's own fails on a socket that is not open, and so hides why it is not."""
        if self.handle:
            super().close()


def _transport(settings: HiveSettings) -> Any:
    if settings.tls:
        try:
            context = ssl.create_default_context(cafile=settings.ca_file)
        except OSError as error:
            raise SettingsError(f"hive.ca_file cannot be used: {error}.") from None
        # The context checks the host's name, so Thrift's own check has nothing to add.
        socket = _TlsSocket(
            settings.host, settings.port, ssl_context=context, validate_callback=lambda *_: None
        )
    else:
        socket = TSocket(settings.host, settings.port)
    socket.setTimeout(settings.timeout.total_seconds() * 1000)
    if settings.auth == "NOSASL":
        return TBufferedTransport(socket)
    mechanism = "GSSAPI" if settings.auth == "KERBEROS" else "PLAIN"

    def client() -> Any:
        return hive.get_installed_sasl(
            host=settings.host,
            sasl_auth=mechanism,
            service=settings.kerberos_service,
            username=settings.user,
            password=plain_password(settings),
        )

    return TSaslClientTransport(client, mechanism, socket)


def plain_password(settings: HiveSettings) -> str:
    """NONE is LDAP's exchange with a password that nobody checks, and that must not be empty."""
    if settings.auth == "LDAP" and settings.password:
        return settings.password.get_secret_value()
    return "none"
