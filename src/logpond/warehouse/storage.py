"""The file system under the warehouse. Paths are relative to its root and use `/`."""

import os
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol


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


@dataclass(frozen=True)
class LocalStorage:
    root: Path

    @contextmanager
    def writing(self, folder: str) -> Iterator[Path]:
        local = self.root / folder
        local.mkdir(parents=True, exist_ok=True)
        yield local
        for file in local.rglob("*.parquet"):
            with file.open("rb") as handle:
                os.fsync(handle.fileno())

    @contextmanager
    def reading(self, path: str) -> Iterator[Path]:
        yield self.root / path

    @contextmanager
    def scratch(self, folder: str) -> Iterator[Path]:
        self.delete(folder)
        (self.root / folder).mkdir(parents=True)
        try:
            yield self.root / folder
        finally:
            self.delete(folder)

    def names(self, folder: str) -> list[str]:
        try:
            return sorted(entry.name for entry in (self.root / folder).iterdir())
        except FileNotFoundError:
            return []

    def move(self, path: str, target: str) -> None:
        with suppress(FileNotFoundError):
            (self.root / path).rename(self._with_parents(target))

    def copy(self, path: str, target: str) -> None:
        # Data files never change, so a second name is as good as a copy.
        self._with_parents(target).hardlink_to(self.root / path)

    def delete(self, path: str) -> None:
        local = self.root / path
        with suppress(FileNotFoundError):
            if local.is_dir() and not local.is_symlink():
                shutil.rmtree(local)
            else:
                local.unlink()

    def _with_parents(self, path: str) -> Path:
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        return self.root / path
