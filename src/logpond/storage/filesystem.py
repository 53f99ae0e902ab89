"""What every place where files lie has in common: an fsspec file system that hides no error."""

from collections.abc import Generator
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from pathlib import Path
from posixpath import dirname
from typing import Any

from fsspec import AbstractFileSystem

PIECE_BYTES = 256 * 1024

# How fsspec describes a file. Ours may also have `Entry`'s "identity" and "problem".
Info = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Entry:
    name: str
    is_folder: bool
    size: int = 0
    modified: float = 0
    # The same for every way to a folder, where there are links.
    identity: str | None = None
    # Why nothing more is known of a name that is listed.
    problem: str | None = None
    # Changes with an object's content. Its time is only known to the second.
    etag: str | None = None


@dataclass(frozen=True)
class Login:
    host: str
    port: int | None
    user: str | None
    password: str | None = field(repr=False)
    timeout: float
    ca_file: Path | None
    key_file: Path | None
    known_hosts: Path | None
    host_key: str | None


class RefusedError(Exception):
    """The login failed, or the server did not prove who it is. Trying again would not help."""


class FileSystem(AbstractFileSystem):  # type: ignore[misc]
    """Goes before an fsspec back end, as in `class S3(FileSystem, S3FileSystem)`.

    Paths are absolute. The back end must raise FileNotFoundError only if it is known that nothing
    is there, ConnectionError if trying again may help, and otherwise an OSError or RefusedError.
    """

    # fsspec would share connections, and add options from the user's own fsspec settings.
    cachable = False
    protocol = ()
    # Whether `read` raises if a transfer ends early, so that the size need not be asked first.
    notices_short_reads = False

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, use_listings_cache=False, **options)

    # fsspec's own versions of these four take a failed call for an absence. Its `find`, `glob`,
    # `mv` and `rm` are built on them.

    def exists(self, path: str, **_: Any) -> bool:
        return self.stat(path) is not None

    def isdir(self, path: str) -> bool:
        return (entry := self.stat(path)) is not None and entry.is_folder

    def isfile(self, path: str) -> bool:
        return (entry := self.stat(path)) is not None and not entry.is_folder

    def walk(self, *args: Any, **options: Any) -> Any:
        return super().walk(*args, **options | {"on_error": _raise_unless_missing})

    def stat(self, path: str) -> Entry | None:
        """None if nothing is there, or only a pipe or a device."""
        try:
            return self._entry(self.info(path))
        except (FileNotFoundError, NotADirectoryError):
            return None

    def entries(self, folder: str) -> list[Entry]:
        listed = (info for info in self.ls(folder, detail=True) if _name_in(folder, info["name"]))
        return list(filter(None, map(self._entry, listed)))

    def search(self, folder: str, start: str, since: date | None) -> list[Entry]:
        """`entries`, perhaps less those that do not begin with `start` or are dated too early."""
        return self.entries(folder.rstrip("/") or "/")

    def names(self, folder: str) -> list[str]:
        """What is directly in a folder, in order. A missing folder is empty, as is a file."""
        try:
            paths = self.ls(folder, detail=False)
        except (FileNotFoundError, NotADirectoryError):
            return []
        return sorted(filter(None, (_name_in(folder, path) for path in paths)))

    def read(self, path: str, offset: int) -> Generator[bytes]:
        with self.open(path) as file:
            file.seek(offset)
            yield from iter(partial(file.read, PIECE_BYTES), b"")

    def move_once(self, path: str, target: str) -> bool:
        """Move a file or folder, unless someone has. False if it is in neither place."""
        try:
            # Once the file has gone, its new folder may have been cleared away as well.
            self.info(path)
            self.makedirs(dirname(target), exist_ok=True)
            self.mv(path, target, recursive=True)
        except FileNotFoundError:
            return self.exists(target)
        return True

    def delete_if_there(self, path: str) -> None:
        try:
            self.rm(path, recursive=True)
        except FileNotFoundError:
            # It may be just one file in the folder that has gone.
            if self.exists(path):
                self.rm(path, recursive=True)

    def close(self) -> None:
        """Drop the connection, if there is one. The next call makes another."""

    def _entry(self, info: Info) -> Entry | None:
        name = info["name"].rpartition("/")[2]
        if info["type"] == "file":
            time = info["mtime"] if "mtime" in info else self.modified(info["name"]).timestamp()
            return Entry(name, False, info["size"], time)
        if info["type"] == "directory":
            return Entry(name, True, identity=info.get("identity"))
        return Entry(name, False, problem=info["problem"]) if "problem" in info else None


def _name_in(folder: str, listed: str) -> str | None:
    """A file is listed as holding itself, and some servers list `.` and `..`."""
    name = listed.rpartition("/")[2]
    return None if name in (".", "..") or listed.strip("/") == folder.strip("/") else name


def _raise_unless_missing(error: OSError) -> None:
    if not isinstance(error, FileNotFoundError):
        raise error
