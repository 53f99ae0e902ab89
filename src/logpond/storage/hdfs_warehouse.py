"""The warehouse's files on HDFS, through WebHDFS. Every call is safe to try again."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from posixpath import dirname
from tempfile import TemporaryDirectory, gettempdir
from typing import Any
from urllib.parse import urlsplit

from urllib3.exceptions import HTTPError

from logpond.base.errors import EngineError
from logpond.base.fingerprints import fingerprint
from logpond.config.hive import HiveSettings
from logpond.storage import webhdfs
from logpond.storage.folders import files_under
from logpond.storage.retries import Result, UnreachableError, retrying
from logpond.storage.warehouse_files import BUILDS, STAGING, LostMoveError
from logpond.storage.webhdfs import Client, HdfsError

_PASSING = ("RetriableException", "SafeModeException", "StandbyException")
_CHUNK_BYTES = 1 << 20


class HdfsStorage:
    def __init__(
        self, settings: Callable[[], HiveSettings], location: str, state_dir: Path
    ) -> None:
        self._settings = settings
        self._root = urlsplit(location).path
        self._state_dir = state_dir
        self._is_restricted = False

    @contextmanager
    def writing(self, folder: str) -> Iterator[Path]:
        with self.scratch(folder) as local:
            yield local
            self.restrict()
            for file in files_under(local):
                target = f"{folder}/{file.relative_to(local).as_posix()}"
                self.call("write", target, partial(_upload, file))

    @contextmanager
    def reading(self, path: str) -> Iterator[Path]:
        with self.scratch(path) as local:
            copy = local / "copy"
            self.call("read", path, lambda hdfs, full: hdfs.download(full, copy, overwrite=True))
            yield copy

    @contextmanager
    def scratch(self, folder: str) -> Iterator[Path]:
        owner = "/".join(folder.split("/")[:2])
        with TemporaryDirectory(prefix=self._local_prefix(owner)) as local:
            yield Path(local)

    def names(self, folder: str) -> list[str]:
        return sorted(self.call("list", folder, entries))

    def move(self, path: str, target: str) -> None:
        def rename(hdfs: Client, full: str) -> None:
            # Once the file has gone, its new folder may have been cleared away as well.
            if _exists(hdfs, full):
                hdfs.makedirs(dirname(self._full(target)))
                try:
                    hdfs.rename(full, self._full(target))
                except HdfsError:
                    # A reader may have moved it first.
                    if not _exists(hdfs, self._full(target)):
                        raise
            elif not _exists(hdfs, self._full(target)):
                raise LostMoveError(path, target)

        self.call("move", path, rename)

    def copy(self, path: str, target: str) -> None:
        def stream(hdfs: Client, full: str) -> None:
            with hdfs.read(full, chunk_size=_CHUNK_BYTES) as chunks:
                hdfs.write(self._full(target), chunks, overwrite=True)

        self.call("copy", path, stream)

    def delete(self, path: str) -> None:
        self.call("delete", path, _delete)
        # What a killed process left on this computer's disk goes with the folder that it was for.
        for leftover in Path(gettempdir()).glob(f"{self._local_prefix(path)}*"):
            shutil.rmtree(leftover, ignore_errors=True)

    def checksum(self, path: str) -> str | None:
        return None

    def inode(self) -> int | None:
        return None

    def restrict(self) -> None:
        """Let only the reader group into the warehouse, and keep it out of work in progress.

        On HDFS, whatever is created in a folder takes that folder's group.
        """
        group = self._settings().reader_group
        if self._is_restricted or not group:
            return

        def close(mode: str, hdfs: Client, full: str) -> None:
            hdfs.makedirs(full)
            hdfs.set_owner(full, group=group)
            hdfs.set_permission(full, mode)

        for folder in ("", STAGING, BUILDS):
            self.call("set the group of", folder, partial(close, "700" if folder else "750"))
        self._is_restricted = True

    def call(self, verb: str, path: str, action: Callable[[Client, str], Result]) -> Result:
        """Run `action` on a path in the warehouse, or on an absolute one."""
        full = self._full(path)

        def attempt() -> Result:
            try:
                return action(self._client, full)
            except (*webhdfs.FAILURES, HTTPError) as error:
                problem = (
                    f"HDFS could not {verb} {full}: {(str(error) or repr(error)).splitlines()[0]}."
                )
                if isinstance(error, HdfsError) and error.exception not in _PASSING:
                    raise EngineError(f"{problem} Check hive.location and its owner.") from None
                # The other name node may be the active one by now.
                vars(self).pop("_client", None)
                raise UnreachableError(f"{problem} Check that hive.webhdfs is up.") from None

        return retrying(self._settings(), attempt)

    @cached_property
    def _client(self) -> Client:
        settings = self._settings()
        transport = webhdfs.Transport(settings.timeout.total_seconds(), 0, settings.ca_file)
        if settings.webhdfs_connection:
            return webhdfs.client_for_connection(
                settings.webhdfs_connection, self._state_dir, transport=transport
            )
        kerberos = settings.auth == "KERBEROS"
        return webhdfs.client_for_url(
            settings.webhdfs, settings.user, kerberos=kerberos, transport=transport
        )

    def _full(self, path: str) -> str:
        return path if path.startswith("/") else f"{self._root}/{path}".rstrip("/")

    def _local_prefix(self, owner: str) -> str:
        return f"logpond-{fingerprint(str(self._state_dir), self._root, owner)[:16]}-"


def entries(hdfs: Client, folder: str) -> dict[str, Any]:
    """The status of each name in a folder. A missing folder is empty, as is a file."""
    try:
        return dict(hdfs.list(folder, status=True))
    except HdfsError as error:
        if error.exception == "FileNotFoundException" or str(error).endswith("not a directory."):
            return {}
        raise


def _exists(hdfs: Client, path: str) -> bool:
    """The library's `strict=False` would take almost any error for a missing file."""
    try:
        hdfs.status(path)
    except HdfsError as error:
        if error.exception == "FileNotFoundException":
            return False
        raise
    return True


def _delete(hdfs: Client, path: str) -> None:
    # HDFS answers "false" both for a missing file and for one that it did not delete.
    if not hdfs.delete(path, recursive=True) and _exists(hdfs, path):
        raise HdfsError("it is still there")


def _upload(file: Path, hdfs: Client, target: str) -> None:
    with file.open("rb") as content:
        hdfs.write(target, iter(partial(content.read, _CHUNK_BYTES), b""), overwrite=True)
