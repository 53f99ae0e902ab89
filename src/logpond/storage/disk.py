"""A local or mounted disk."""

import errno
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO
from uuid import uuid4

from fsspec.implementations.local import LocalFileSystem

from logpond.base.errors import SettingsError
from logpond.storage.filesystem import FileSystem, Info


class DiskFileSystem(FileSystem, LocalFileSystem):  # type: ignore[misc]
    # `rm` asks this, and must be able to delete a link that leads nowhere.
    isdir = LocalFileSystem.isdir
    # Our paths are never URLs, and checking each would slow down a long listing.
    _strip_protocol = staticmethod(os.fspath)

    def info(self, path: str, **_: Any) -> Info:
        """A broken link, as to a disk that is not mounted, is no absence."""
        try:
            info: Info = super().info(path)
        except FileNotFoundError:
            if Path(path).is_symlink():
                raise OSError(errno.ENOLINK, "it is a link that leads nowhere", path) from None
            raise
        if info["type"] == "directory":
            info["identity"] = str(Path(path).resolve())
        return info

    def mv(self, path1: str, path2: str, **_: Any) -> None:
        """fsspec's copies if the rename fails, and moves into a folder that is already there."""
        Path(path1).rename(path2)


DISK = DiskFileSystem()


def project_files(folder: Path, *suffixes: str, nested: bool = True) -> list[Path]:
    """The files of these kinds in one of a project's own folders, which need not exist."""
    return [file for file in _files(folder, nested) if file.suffix in suffixes]


def project_files_named(folder: Path, name: re.Pattern[str], nested: bool = True) -> list[Path]:
    return [file for file in _files(folder, nested) if name.fullmatch(file.name)]


@contextmanager
def replacing(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    """Write one of a project's own files so that a reader sees the old text or the new."""
    written = path.with_name(f".{uuid4().hex}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with written.open("x", encoding=encoding, newline="") as file:
                yield file
            written.replace(path)
        finally:
            written.unlink(missing_ok=True)
    except OSError as error:
        raise SettingsError(f"{path} cannot be written: {error.strerror}.") from None


def _files(folder: Path, nested: bool) -> list[Path]:
    try:
        return sorted(map(Path, DISK.find(str(folder), maxdepth=None if nested else 1)))
    except OSError as error:
        raise SettingsError(
            f"{error.filename} cannot be read: {error.strerror}. Logpond does not go on without "
            "the files in it: fix its permissions, or the link or mount that leads there."
        ) from None
