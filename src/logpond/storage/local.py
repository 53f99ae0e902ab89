"""A source's files on a local or mounted disk."""

import glob
import os
import re
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Any

from logpond.storage.disk import DISK
from logpond.storage.filesystem import Entry
from logpond.storage.session import Session
from logpond.storage.source_files import WILDCARD, Complain, SourceFile
from logpond.storage.stores import Globs, Store, after

_NOT_UTF8 = re.compile("[\ud800-\udfff]")


class LocalStore(Store):
    """Paths inside the project are kept relative to it, so that a project can be moved."""

    def __init__(self, project_root: Path, pattern: str, warehouse: Path) -> None:
        self._project = f"{project_root}/"
        self._warehouse = str(warehouse.resolve())
        given = Path(pattern).expanduser()
        # Unlike `Path`, `os.path` never raises. `walk` reports a path that cannot be read.
        if os.path.exists(project_root / given):  # noqa: PTH110
            fixed = given.parts
        else:
            fixed = tuple(takewhile(lambda part: not WILDCARD.search(part), given.parts))
        base = Path(os.path.normpath(project_root.joinpath(*fixed)))
        rest = given.parts[len(fixed) :]
        if os.path.isfile(base):  # noqa: PTH113
            base, rest = base.parent, (glob.escape(base.name),)
        super().__init__(Session(DISK, "", 0), "", "/", 0)
        self._base, self._glob = f"{base}/", rest

    def walk(self, enter: Callable[[str], bool], complain: Complain) -> Iterator[SourceFile]:
        return self._files(enter, complain)

    def open(self, path: str) -> Any:
        return Path(self._project, path).open("rb")

    def locate(self, path: str) -> str:
        """A `..` is left in, because after a link it leads somewhere else."""
        return os.path.join(self._layout[0], path)  # noqa: PTH118

    def _list(self, folder: str, globs: Globs) -> list[Entry]:
        """A name that the glob spells out is looked up, which needs no right to list the folder."""
        folder = folder.rstrip("/") or "/"
        if DISK.info(folder).get("identity") == self._warehouse:
            return []
        if all(rest and not WILDCARD.search(rest[0]) for rest in globs):
            DISK.info(f"{folder}/.")
            names = sorted({rest[0] for rest in globs})
        else:
            names = sorted(name for name in os.listdir(folder) if after(globs, name))  # noqa: PTH208
        return list(filter(None, (_look_up(folder, name) for name in names)))

    def _shown(self, path: str) -> str:
        return path.removeprefix(self._project)

    def _is_garbled(self, folder: str, entry: Entry) -> bool:
        return not entry.is_folder and bool(_NOT_UTF8.search(folder + entry.name))

    def _missing(self) -> str:
        return f"{Path(self._base)} does not exist. Create or mount it, or fix the source's 'path'."

    def _unreadable(self, path: str, cause: object) -> str:
        if path == self._base:
            return (
                f"{Path(path)} cannot be read: {cause}. Check that it is mounted, and its "
                "permissions and those of the folders above it."
            )
        return super()._unreadable(path.rstrip("/"), cause)


def _look_up(folder: str, name: str) -> Entry | None:
    path = f"{folder}/{name}"
    try:
        # A source may have half a million files, and fsspec's `info` would double the time.
        with suppress(FileNotFoundError):
            if stat.S_ISREG((found := os.stat(path)).st_mode):  # noqa: PTH116
                return Entry(name, False, found.st_size, found.st_mtime)
        return DISK.stat(path)
    except OSError as error:
        return Entry(name, False, problem=error.strerror)
