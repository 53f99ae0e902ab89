"""A source's files: where they are kept, and which of them are ready to land."""

import logging
import re
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import date
from fnmatch import fnmatchcase
from typing import IO, Protocol

from xxhash import xxh3_64_intdigest

from logpond.base.days import date_in_key, date_in_path
from logpond.config.sources import SourceSettings

log = logging.getLogger(__name__)

WILDCARD = re.compile(r"[*?\[]")

# A crashed Flume agent leaves acknowledged events in a `.tmp` file for ever.
TMP_WAIT_SECONDS = 3600


Complain = Callable[[str], None]


@dataclass(frozen=True, slots=True)
class SourceFile:
    # What messages and rejects call it, and what the store opens. Never holds a password.
    path: str
    size: int
    modified: float
    etag: str | None = None

    @property
    def stamp(self) -> int:
        """Changes when the file does, so that one already seen need not be opened."""
        known = f"{self.path}\0{self.size}\0{self.modified}{self.etag or ''}"
        return xxh3_64_intdigest(known.encode()) >> 1


class FileStore(Protocol):
    # Whether it is no fault if its folder is missing or empty, as for a retired source.
    may_be_gone: bool

    @property
    def root(self) -> str:
        """What the path of every file under the source's root starts with."""

    def walk(self, enter: Callable[[str], bool], complain: Complain) -> Iterator[SourceFile]:
        """The files under the source's path whose names, and whose folders', `enter` allows.

        `enter` gets paths below the source's root, with a `/` after a folder's.
        """

    def relative(self, path: str) -> str:
        """A file's path below the source's root. Just its name, if it is from an earlier root."""

    def open(self, path: str) -> AbstractContextManager[IO[bytes]]:
        """The file's bytes. `read(n)` returns fewer than n only at the end of the file."""

    def exists(self, path: str) -> bool:
        """Whether there is anything at a path, which is absolute or below the source's root.

        Raises OSError if that cannot be found out.
        """


def ready_files(
    store: FileStore, settings: SourceSettings, complain: Complain, *, had_files: bool = False
) -> Iterator[SourceFile]:
    """The files to land. Warns when a glob or `exclude` leaves none, as a slip in either does.

    A source that `had_files` and now has none at all is a problem: a lost mount looks like that.
    """
    any_wanted = any_excluded = False
    is_empty = True
    has_dated_keys = settings.since and settings.is_in_bucket

    def report(problem: str) -> None:
        nonlocal is_empty
        is_empty = False
        complain(problem)

    def enter(relative: str) -> bool:
        nonlocal any_excluded, is_empty
        if relative.rstrip("/").rpartition("/")[2].startswith((".", "_")):
            return False
        if settings.exclude and _names_excluded(settings, relative):
            any_excluded = True
            return False
        is_folder = relative.endswith("/")
        day = date_in_path(relative) if is_folder else None
        if has_dated_keys and not is_folder:
            day = date_in_key(relative.rpartition("/")[2])
        is_early = (day or date.max) < (settings.since or date.min)
        is_empty &= is_folder and not is_early
        return not is_early

    settled = time.time() - TMP_WAIT_SECONDS
    for file in store.walk(enter, report):
        if settings.exclude and _path_excluded(settings, file.path):
            any_excluded = True
            continue
        any_wanted = True
        if not (file.path.endswith(".tmp") and file.modified > settled):
            yield file

    without_login = settings.model_dump(include={"path"})["path"]
    may_be_empty = settings.may_be_empty or store.may_be_gone
    if any_excluded and not any_wanted:
        log.warning("'exclude' leaves out every file in %s. Is it too wide?", without_login)
    elif had_files and is_empty and not may_be_empty:
        complain(
            f"{without_login} had files before, and has none now. Check that it is mounted. If "
            "its files are removed after landing, give the source 'may_be_empty: true'."
        )
    elif not any_wanted and not may_be_empty and WILDCARD.search(without_login):
        log.warning("No file matches %s. If one should, fix the source's 'path'.", without_login)


def is_excluded(store: FileStore, settings: SourceSettings, path: str) -> bool:
    return _path_excluded(settings, path) or _names_excluded(settings, store.relative(path))


def _names_excluded(settings: SourceSettings, relative: str) -> bool:
    """Whether a glob matches any run of names below the source's root."""
    wrapped = f"/{relative.rstrip('/')}/"
    return any(fnmatchcase(wrapped, f"*/{_bare(glob)}/*") for glob in settings.exclude)


def _path_excluded(settings: SourceSettings, path: str) -> bool:
    """Only a glob that spells a path sees the folders above the root: `log*` is not `logs/`."""
    return any("/" in _bare(glob) and fnmatchcase(path, glob) for glob in settings.exclude)


def _bare(glob: str) -> str:
    return glob.removeprefix("**/").strip("/")
