"""Files on a local or mounted disk."""

import glob
import os
import stat
from collections.abc import Callable, Iterator
from itertools import takewhile
from pathlib import Path
from typing import IO

from logpond.base.errors import SourceError
from logpond.config.sources import MAX_EXPANSION
from logpond.storage.globs import Globs, after
from logpond.storage.source_files import WILDCARD, Complain, SourceFile

_MATCHED: Globs = frozenset([()])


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
        self._glob = given.parts[len(fixed) :]
        if os.path.isfile(self._base):  # noqa: PTH113
            self._base, self._glob = self._base.parent, (glob.escape(self._base.name),)
        self._prefix = f"{self._base}/".removeprefix(f"{project_root}/")

    @property
    def root(self) -> str:
        return self._prefix

    def walk(self, enter: Callable[[str], bool], complain: Complain) -> Iterator[SourceFile]:
        self._check_base()
        warehouse = self._warehouse.resolve()
        visited: set[tuple[Path, Globs]] = set()
        waiting = [("", frozenset([self._glob]))]
        while waiting:
            name, globs = waiting.pop()
            try:
                status = os.stat(f"{self._base}/{name}")  # noqa: PTH116
                if stat.S_ISDIR(status.st_mode):
                    folder, prefix = (self._base / name).resolve(), name and f"{name}/"
                    is_new = folder != warehouse and (folder, globs) not in visited
                    if is_new and (not name or enter(prefix)):
                        visited.add((folder, globs))
                        waiting += _children(folder, prefix, globs)
                elif stat.S_ISREG(status.st_mode) and () in globs and enter(name):
                    name.encode()
                    yield SourceFile(self._prefix + name, status.st_size, status.st_mtime)
            except UnicodeEncodeError:
                complain(f"{self._prefix + name!a}: the name is not UTF-8. Rename the file.")
            except OSError as error:
                # A file that was rotated away since it was listed is no fault.
                if not _is_absent(self._base / name, error) and (not name or enter(name)):
                    complain(self._unreadable(name, error))

    def relative(self, path: str) -> str:
        is_below = path.startswith(self._prefix)
        return path.removeprefix(self._prefix) if is_below else path.rpartition("/")[2]

    def open(self, path: str) -> IO[bytes]:
        return (self._project / path).open("rb")

    def exists(self, path: str) -> bool:
        try:
            (self._base / path).stat()
        except (FileNotFoundError, NotADirectoryError):
            self._check_base()
            return False
        return True

    def _check_base(self) -> None:
        try:
            _try_folder(self._base)
        except (FileNotFoundError, NotADirectoryError):
            raise SourceError(
                f"{self._base} does not exist. Create or mount it, or mend the source's 'path'."
            ) from None
        except OSError as error:
            raise SourceError(
                f"{self._base} cannot be read: {error.strerror}. Check its permissions and those "
                "of the folders above it."
            ) from None

    def _unreadable(self, name: str, error: OSError) -> str:
        return (
            f"{self._prefix}{name} cannot be read: {error.strerror}. "
            "Check its permissions, or leave it out with 'exclude'."
        )


def _children(folder: Path, prefix: str, globs: Globs) -> list[tuple[str, Globs]]:
    """A name that the glob spells out is looked up, which needs no right to list the folder."""
    if all(rest and not WILDCARD.search(rest[0]) for rest in globs):
        _try_folder(folder)
        names = list({rest[0] for rest in globs})
    else:
        names = os.listdir(folder)  # noqa: PTH208
    if () in globs:
        return [(prefix + name, _MATCHED) for name in names]
    return [(prefix + name, left) for name in names if (left := after(globs, name))]


def _is_absent(path: Path, error: OSError) -> bool:
    """Whether `error` means that nothing is there. A link that leads nowhere is something."""
    if not isinstance(error, FileNotFoundError):
        return False
    try:
        path.lstat()
    except OSError as again:
        return isinstance(again, FileNotFoundError)
    return False


def _try_folder(folder: Path) -> None:
    """Raise unless names in the folder can be looked up."""
    os.stat(f"{folder}/.")  # noqa: PTH116
