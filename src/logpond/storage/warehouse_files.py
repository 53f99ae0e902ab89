"""The file system under the warehouse. Paths are relative to its root and use `/`."""

import grp
import os
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property
from hashlib import file_digest
from pathlib import Path
from posixpath import basename, dirname
from typing import Protocol

from xxhash import xxh3_64

from logpond.base.errors import EngineError, SettingsError
from logpond.storage.disk import DISK

VERSIONS = "_versions"
STAGING = "_staging"
BUILDS = "_builds"
SET_ASIDE = "_set_aside"
# The folders that readers see. Any other holds work in progress.
_SHOWN = (VERSIONS, SET_ASIDE, "landed", "marts")


class LostMoveError(EngineError):
    """A file is neither where it was staged, nor where it was to go."""

    def __init__(self, path: str, target: str) -> None:
        super().__init__(
            f"The warehouse has lost {path} on its way to {target}. Put it back, or see what "
            "`logpond doctor --repair` would do."
        )


class Storage(Protocol):
    """Only the answer "no such file" means that a file is gone. Any other failure is raised."""

    # Above one where a move takes as long as a copy.
    moves_at_once: int = 1

    def writing(self, folder: str) -> AbstractContextManager[Path]:
        """A local folder whose files are safely in `folder` once the block ends."""

    def reading(self, path: str) -> AbstractContextManager[Path]:
        """The file or folder at `path`, on a local disk for as long as the block lasts."""

    def scratch(self, folder: str) -> AbstractContextManager[Path]:
        """An empty local folder that is thrown away. `folder` says who sweeps it after a crash."""

    def names(self, folder: str) -> list[str]:
        """What is directly in `folder`, in order. A missing folder is empty, as is a file."""

    def move(self, path: str, target: str) -> None:
        """Move a file or folder in one step, unless `target` shows that this is done.

        If neither is there, it raises `LostMoveError`.
        """

    def copy(self, path: str, target: str) -> None: ...

    def delete(self, path: str) -> None:
        """Delete a file or a whole folder, if it is there."""

    def checksum(self, path: str) -> str | None:
        """A digest of the file's bytes. None where the file system checks them on every read."""
        return None

    def inode(self) -> int | None:
        """That of the warehouse's folder, if it is on a local disk."""
        return None


def move_all(storage: Storage, moves: Mapping[str, str]) -> None:
    with ThreadPoolExecutor(storage.moves_at_once) as pool:
        each = pool.map if storage.moves_at_once > 1 else map
        list(each(storage.move, moves.keys(), moves.values()))


def move_what_is_there(storage: Storage, moves: Mapping[str, str]) -> set[str]:
    """Make the moves, and return the staged paths of those whose file is in neither place."""
    lost = set()
    for staged, target in moves.items():
        try:
            storage.move(staged, target)
        except LostMoveError:
            lost.add(staged)
    return lost


def has_changed(storage: Storage, path: str, checksum: str | None) -> bool:
    """Whether a file is known to differ from the one that had this checksum."""
    return checksum is not None and storage.checksum(path) not in (None, checksum)


def missing_files(storage: Storage, paths: Iterable[str]) -> set[str]:
    """Those of `paths` that are not there, by one listing of each folder."""
    paths = set(paths)
    listed = {folder: set(storage.names(folder)) for folder in sorted(set(map(dirname, paths)))}
    return {path for path in paths if basename(path) not in listed[dirname(path)]}


class LocalStorage:
    """Open to its owner, and for reading to `group`, whatever the umask."""

    moves_at_once = 1

    def __init__(self, root: Path, group: str | None = None) -> None:
        self.root = root
        self.group = group
        self._is_restricted = False

    @contextmanager
    def writing(self, folder: str) -> Iterator[Path]:
        yield (local := self._make_work_folder(folder))
        for file in DISK.find(str(local)):
            with Path(file).open("rb") as handle:
                os.fsync(handle.fileno())

    @contextmanager
    def reading(self, path: str) -> Iterator[Path]:
        yield self.root / path

    @contextmanager
    def scratch(self, folder: str) -> Iterator[Path]:
        self.delete(folder)
        try:
            yield self._make_work_folder(folder)
        finally:
            self.delete(folder)

    def names(self, folder: str) -> list[str]:
        return DISK.names(str(self.root / folder))

    def move(self, path: str, target: str) -> None:
        with suppress(FileNotFoundError):
            self._share(self.root / path)
            self.make_folder(dirname(target))
        if not DISK.move_once(str(self.root / path), str(self.root / target)):
            raise LostMoveError(path, target)

    def copy(self, path: str, target: str) -> None:
        # Data files never change, so a second name is as good as a copy.
        (self.root / target).parent.mkdir(parents=True, exist_ok=True)
        (self.root / target).hardlink_to(self.root / path)

    def delete(self, path: str) -> None:
        DISK.delete_if_there(str(self.root / path))

    def checksum(self, path: str) -> str | None:
        with (self.root / path).open("rb") as file:
            return file_digest(file, xxh3_64).hexdigest()

    def inode(self) -> int | None:
        return self.root.stat().st_ino if self.root.exists() else None

    def make_folder(self, folder: str) -> None:
        """Make a folder that readers see, and those above it."""
        self._restrict()
        local = self.root
        for name in folder.split("/"):
            (local := local / name).mkdir(exist_ok=True)
            self._share(local)

    def _make_work_folder(self, folder: str) -> Path:
        self._restrict()
        top = self.root / folder.partition("/")[0]
        top.mkdir(0o700, exist_ok=True)
        top.chmod(0o700)
        (self.root / folder).mkdir(parents=True, exist_ok=True)
        return self.root / folder

    def _restrict(self) -> None:
        """Once only, or a process with older settings would let the last group back in."""
        self.root.mkdir(0o700, parents=True, exist_ok=True)
        if not self._is_restricted and not self._is_shared(self.root):
            self._share_all()
        self._is_restricted = True

    def _share_all(self) -> None:
        """The root opens last, so after a crash the next process does it all again."""
        self._set_access(self.root, 0o700)
        for top in _SHOWN:
            for path, info in DISK.find(str(self.root / top), withdirs=True, detail=True).items():
                # Another process may be sweeping replaced versions.
                with suppress(FileNotFoundError):
                    if info["type"] != "other":
                        self._share(Path(path))
        self._share(self.root)

    def _share(self, path: Path) -> None:
        if not self._is_shared(path):
            self._set_access(path, self._mode_of(path))

    def _is_shared(self, path: Path) -> bool:
        found = path.stat()
        return found.st_mode & 0o777 == self._mode_of(path) and self._gid in (-1, found.st_gid)

    def _mode_of(self, path: Path) -> int:
        return (0o750 if path.is_dir() else 0o640) & (0o777 if self.group else 0o700)

    def _set_access(self, path: Path, mode: int) -> None:
        try:
            os.chown(path, -1, self._gid)
            path.chmod(mode)
        except PermissionError:
            member = f", who must be in the group '{self.group}'" if self.group else ""
            raise SettingsError(
                f"Logpond cannot set who may read {path}. Run it as the owner of that path{member}."
            ) from None

    @cached_property
    def _gid(self) -> int:
        """To `chown`, -1 is whichever group a file has."""
        try:
            return grp.getgrnam(self.group).gr_gid if self.group else -1
        except KeyError:
            raise SettingsError(
                f"privacy.group: this computer has no group '{self.group}'. Create it, or name "
                "one of those that `id -Gn` lists."
            ) from None
