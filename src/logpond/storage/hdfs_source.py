"""HDFS, through WebHDFS."""

from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from requests.exceptions import SSLError

from logpond.base.errors import LogpondError, SettingsError
from logpond.storage.server import PIECE_BYTES, Entry, RefusedError
from logpond.storage.webhdfs import FAILURES, Client

DENIED = ("AccessControlException", "SecurityException", "AuthorizationException")


class HdfsServer:
    def __init__(self, connect: Callable[[], Client]) -> None:
        self._connect = connect
        self._client: Client | None = None

    def stat(self, path: str) -> Entry | None:
        try:
            with self._connected() as client:
                # With `strict=False`, a path that is forbidden would pass for one that is absent.
                return _entry(path.rpartition("/")[2], client.status(path))
        except FileNotFoundError:
            return None

    def entries(self, folder: str) -> list[Entry]:
        with self._connected() as client:
            return [_entry(name, status) for name, status in client.list(folder, status=True)]

    def read(self, path: str, offset: int) -> Generator[bytes]:
        with (
            self._connected() as client,
            client.read(path, offset=offset, chunk_size=PIECE_BYTES) as pieces,
        ):
            yield from pieces

    def close(self) -> None:
        """The next call looks for the active name node again."""
        self._client = None

    @contextmanager
    def _connected(self) -> Iterator[Client]:
        try:
            self._client = self._client or self._connect()
            yield self._client
        except SettingsError:
            raise
        except (*FAILURES, LogpondError) as error:
            raise _translated(error) from None


def _translated(error: Exception) -> Exception:
    kind, said = getattr(error, "exception", None), str(error).partition("\n")[0][:300]
    if kind == "FileNotFoundException":
        return FileNotFoundError(said)
    if kind in DENIED:
        return PermissionError(said)
    if isinstance(error, SSLError) and "CERTIFICATE_VERIFY_FAILED" in str(error):
        return RefusedError(
            "its certificate is not trusted. Use the name that it was issued for, and give its "
            "authority's certificate as 'remote.ca_file'."
        )
    if said.startswith("Authentication failure"):
        return RefusedError("the login was refused. For Kerberos, set 'remote.kerberos' and kinit.")
    return ConnectionError(said)


def _entry(name: str, status: Mapping[str, Any]) -> Entry:
    is_folder = status["type"] == "DIRECTORY"
    return Entry(name, is_folder, status["length"], status["modificationTime"] / 1000)
