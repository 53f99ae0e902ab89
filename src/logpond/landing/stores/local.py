"""Files on a local or mounted disk."""

import glob
import os
import re
import stat
from collections.abc import Callable, Iterator
from itertools import takewhile
from pathlib import Path
from typing import IO

from logpond.config.sources import MAX_EXPANSION
from logpond.errors import SourceError
from logpond.landing.files import WILDCARD, Complain, SourceFile


class LocalStore:
    """Paths inside the project are kept relative to it, so that a project can be moved.

    They are plain strings, which lists half a million files several times faster than `Path`.
    """

    max_expansion = MAX_EXPANSION

    def __init__(self, project_root: Path, pattern: str, warehouse: Path) -> None:
        self._project = project_root
        self._warehouse = warehouse
        given = Path(pattern).expanduser()
        # Unlike `Path`, `os.path` never raises. `walk` reports a path that cannot be read.
        if os.path.exists(project_root / given):  # noqa: PTH110
            fixed = given.parts
        else:
            fixed = tuple(takewhile(lambda part: not WILDCARD.search(part), given.parts))
        self._base = Path(os.path.normpath(project_root.joinpath(*fixed)))
        self._glob = "/".join(given.parts[len(fixed) :])
        if os.path.isfile(self._base):  # noqa: PTH113
            self._base, self._glob = self._base.parent, glob.escape(self._base.name)
        self._prefix = f"{self._base}/".removeprefix(f"{project_root}/")

    def walk(self, enter: Callable[[str], bool], complain: Complain) -> Iterator[SourceFile]:
        self._check_base()
        visited = {self._warehouse.resolve()}
        waiting = list(self._matches(enter, complain)) if self._glob else [""]
        while waiting:
            name = waiting.pop()
            try:
                status = os.stat(f"{self._base}/{name}")  # noqa: PTH116
                if stat.S_ISDIR(status.st_mode):
                    waiting += self._children(name, enter, visited)
                elif stat.S_ISREG(status.st_mode) and enter(name):
                    name.encode()
                    yield SourceFile(self._prefix + name, status.st_size, status.st_mtime)
            except UnicodeEncodeError:
                complain(f"{self._prefix + name!a}: the name is not UTF-8. Rename the file.")
            except OSError as error:
                # A file that was rotated away since it was listed is no fault.
                if enter(name) and os.path.lexists(self._base / name):
                    complain(self._unreadable(name, error))

    def relative(self, path: str) -> str:
        is_below = path.startswith(self._prefix)
        return path.removeprefix(self._prefix) if is_below else path.rpartition("/")[2]

    def open(self, path: str) -> IO[bytes]:
        return (self._project / path).open("rb")

    def exists(self, path: str) -> bool:
        return (self._base / path).exists()

    def _check_base(self) -> None:
        try:
            _try_folder(self._base, listing=False)
        except (FileNotFoundError, NotADirectoryError):
            raise SourceError(
                f"{self._base} does not exist. Create or mount it, or mend the source's 'path'."
            ) from None
        except OSError as error:
            raise SourceError(
                f"{self._base} cannot be read: {error.strerror}. Check its permissions and those "
                "of the folders above it."
            ) from None

    def _matches(self, enter: Callable[[str], bool], complain: Complain) -> Iterator[str]:
        # `glob` passes over a folder that it cannot read, so each one on its way is tried first.
        parts = self._glob.split("/")
        for depth, part in enumerate(parts):
            above = "".join(f"{name}/" for name in parts[:depth])
            for folder in self._expand(above, enter) if above else [""]:
                try:
                    _try_folder(self._base / folder, listing=bool(WILDCARD.search(part)))
                except PermissionError as error:
                    complain(self._unreadable(folder, error))
        return self._expand(self._glob, enter)

    def _expand(self, pattern: str, enter: Callable[[str], bool]) -> Iterator[str]:
        for name in glob.iglob(pattern, root_dir=self._base, recursive=True):  # noqa: PTH207
            if all(enter(name[: slash.end()]) for slash in re.finditer("/", name)):
                yield name.rstrip("/")

    def _unreadable(self, name: str, error: OSError) -> str:
        return (
            f"{self._prefix}{name} cannot be read: {error.strerror}. "
            "Check its permissions, or leave it out with 'exclude'."
        )

    def _children(self, name: str, enter: Callable[[str], bool], visited: set[Path]) -> list[str]:
        prefix = f"{name}/" if name else ""
        folder = (self._base / name).resolve()
        if folder in visited or not enter(prefix):
            return []
        visited.add(folder)
        return [prefix + child for child in os.listdir(folder)]  # noqa: PTH208


def _try_folder(folder: Path, *, listing: bool) -> None:
    """Raise unless names in the folder can be looked up and, with `listing`, listed."""
    os.stat(f"{folder}/.")  # noqa: PTH116
    if listing:
        os.scandir(folder).close()
