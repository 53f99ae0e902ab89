"""The file system under the warehouse. Paths are relative to its root and use `/`."""

import grp
import os
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from posixpath import dirname
from typing import Protocol

from logpond.errors import SettingsError

# The folders that readers see. Any other holds work in progress.
_SHOWN = ("_versions", "landed", "marts")


class Storage(Protocol):
    def writing(self, folder: str) -> AbstractContextManager[Path]:
        """A local folder whose files are safely in `folder` once the block ends."""

    def reading(self, path: str) -> AbstractContextManager[Path]:
        """The file or folder at `path`, on a local disk for as long as the block lasts."""

    def scratch(self, folder: str) -> AbstractContextManager[Path]:
        """An empty local folder that is thrown away. `folder` says who sweeps it after a crash."""

    def names(self, folder: str) -> list[str]:
        """What is directly in `folder`, in order. A missing folder is empty."""

    def move(self, path: str, target: str) -> None:
        """Move a file in one step. Does nothing if it has been moved already."""

    def copy(self, path: str, target: str) -> None: ...

    def delete(self, path: str) -> None:
        """Delete a file or a whole folder, if it is there."""


class LocalStorage:
    """Open to its owner, and for reading to `group`, whatever the umask."""

    def __init__(self, root: Path, group: str | None = None) -> None:
        self.root = root
        self.group = group
        self._is_restricted = False

    @contextmanager
    def writing(self, folder: str) -> Iterator[Path]:
        yield (local := self._make_work_folder(folder))
        for file in local.rglob("*.parquet"):
            with file.open("rb") as handle:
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
        try:
            return sorted(entry.name for entry in (self.root / folder).iterdir())
        except FileNotFoundError:
            return []

    def move(self, path: str, target: str) -> None:
        with suppress(FileNotFoundError):
            self._share(self.root / path)
            self.make_folder(dirname(target))
            (self.root / path).rename(self.root / target)

    def copy(self, path: str, target: str) -> None:
        # Data files never change, so a second name is as good as a copy.
        (self.root / target).parent.mkdir(parents=True, exist_ok=True)
        (self.root / target).hardlink_to(self.root / path)

    def delete(self, path: str) -> None:
        local = self.root / path
        with suppress(FileNotFoundError):
            if local.is_dir() and not local.is_symlink():
                shutil.rmtree(local)
            else:
                local.unlink()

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
        for top in (self.root / name for name in _SHOWN):
            for folder, _, files in os.walk(top):
                for path in (Path(folder, name) for name in ("", *files)):
                    # Another process may be sweeping replaced versions.
                    with suppress(FileNotFoundError):
                        self._share(path)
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
