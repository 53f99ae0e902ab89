"""A source's files: where they are kept, and which of them are ready to land."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from datetime import date
from fnmatch import fnmatchcase
from typing import IO, Protocol

from xxhash import xxh3_64_intdigest

from logpond.config.sources import SourceSettings

# A crashed Flume agent leaves acknowledged events in a `.tmp` file for ever.
TMP_WAIT_SECONDS = 3600

_DATE = re.compile(
    r"(?<!\d)((?:19|20)\d\d)[-/_.]?(?:month=)?(\d\d)[-/_.]?(?:day=)?(\d\d)(?=(?:\d\d){0,3}(?!\d))"
)

Complain = Callable[[str], None]


@dataclass(frozen=True, slots=True)
class SourceFile:
    # What messages and rejects call it, and what the store opens. Never holds a password.
    path: str
    size: int
    modified: float

    @property
    def stamp(self) -> int:
        """Changes when the file does, so that one already seen need not be opened."""
        return xxh3_64_intdigest(f"{self.path}\0{self.size}\0{self.modified}".encode()) >> 1


class FileStore(Protocol):
    def walk(self, enter: Callable[[str], bool], complain: Complain) -> Iterator[SourceFile]:
        """The files under the source's path whose names, and whose folders', `enter` allows.

        `enter` gets paths below the source's root, with a `/` after a folder's.
        """

    def relative(self, path: str) -> str:
        """A file's path below the source's root."""

    def open(self, path: str) -> AbstractContextManager[IO[bytes]]:
        """The file's bytes. `read(n)` returns fewer than n only at the end of the file."""

    def exists(self, path: str) -> bool:
        """Whether there is anything at a path, which is absolute or below the source's root."""


def ready_files(
    store: FileStore, settings: SourceSettings, complain: Complain
) -> Iterator[SourceFile]:
    def enter(relative: str) -> bool:
        if relative.rstrip("/").rpartition("/")[2].startswith((".", "_")):
            return False
        if settings.since and relative.endswith("/"):
            return (date_in_path(relative) or date.max) >= settings.since
        return True

    settled = time.time() - TMP_WAIT_SECONDS
    for file in store.walk(enter, complain):
        still_open = file.path.endswith(".tmp") and file.modified > settled
        if not still_open and not is_excluded(store, settings, file.path):
            yield file


def is_excluded(store: FileStore, settings: SourceSettings, path: str) -> bool:
    """A glob may match the whole path, or any run of names below the source's root."""
    if not settings.exclude:
        return False
    wrapped = f"/{store.relative(path)}/"
    return any(
        fnmatchcase(path, glob)
        or fnmatchcase(wrapped, f"*/{glob.removeprefix('**/').strip('/')}/*")
        for glob in settings.exclude
    )


def date_in_path(path: str) -> date | None:
    """The last date that a path spells, as in `2024-03-02`, `20240302` or `2024/03/02`."""
    for year, month, day in reversed(_DATE.findall(path)):
        with suppress(ValueError):
            return date(int(year), int(month), int(day))
    return None
