"""Files on a server, whatever its protocol."""

import logging
import posixpath
import re
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import IO

from logpond.base.byte_streams import as_file
from logpond.base.errors import SourceError
from logpond.config.sources import MAX_EXPANSION
from logpond.storage.globs import Globs, after
from logpond.storage.server import Entry
from logpond.storage.session import Session
from logpond.storage.source_files import TMP_WAIT_SECONDS, WILDCARD, Complain, SourceFile

log = logging.getLogger(__name__)

# What clients call a file while they upload it. Such a file waits, as Flume's `.tmp` does.
UPLOADING = ("._COPYING_", ".part", ".filepart", ".partial", ".uploading")
# A file changed this recently may still be growing. It allows for a server's clock being off.
FRESH_SECONDS = 300
DEEPEST = 32


def split_glob(pattern: str) -> tuple[str, tuple[str, ...]]:
    """The path before the first wildcard, and the names from there on."""
    names = [name for name in posixpath.normpath(pattern).split("/") if name]
    fixed = list(takewhile(lambda name: not WILDCARD.search(name), names))
    return "/" + "/".join(fixed), tuple(names[len(fixed) :])


@dataclass
class _Walk:
    enter: Callable[[str], bool]
    complain: Complain
    visited: set[str] = field(default_factory=set)


class RemoteStore:
    """A file's path is its address without the login."""

    max_expansion = MAX_EXPANSION

    def __init__(self, session: Session, server: str, pattern: str, quiet_seconds: float) -> None:
        self._session = session
        self._server = server
        self._pattern = pattern
        self._quiet_seconds = quiet_seconds

    @property
    def root(self) -> str:
        return self._server + split_glob(self._pattern)[0]

    def walk(self, enter: Callable[[str], bool], complain: Complain) -> Iterator[SourceFile]:
        now = time.time()
        fresh: list[SourceFile] = []
        for file in self._files(_Walk(enter, complain), "", frozenset([self._layout[1]])):
            if file.path.endswith(UPLOADING) and file.modified > now - TMP_WAIT_SECONDS:
                continue
            watched = self._quiet_seconds and not file.path.endswith(".tmp")
            if watched and file.modified > now - FRESH_SECONDS - self._quiet_seconds:
                fresh.append(file)
            else:
                yield file
        if fresh:
            yield from self._unchanged(fresh, complain)

    def relative(self, path: str) -> str:
        root = self._server + self._layout[0]
        return path.removeprefix(root) if path.startswith(root) else posixpath.basename(path)

    @contextmanager
    def open(self, path: str) -> Iterator[IO[bytes]]:
        with closing(self._session.read(path.removeprefix(self._server))) as pieces:
            yield as_file(pieces)

    def exists(self, path: str) -> bool:
        return self._session.stat(self.locate(path)) is not None

    def locate(self, path: str) -> str:
        """The server's own name for a path that is absolute or below the source's root."""
        return posixpath.normpath(posixpath.join(self._layout[0], path))

    @cached_property
    def _layout(self) -> tuple[str, tuple[str, ...]]:
        """The source's root folder, with a `/` after it, and the glob below it."""
        root, glob = split_glob(self._pattern)
        try:
            found = self._session.stat(root)
        except OSError as error:
            raise SourceError(self._unreadable(root, error)) from None
        if found is None:
            raise SourceError(
                f"{self._server}{root} does not exist, or this user may not see it. Mend the "
                "source's 'path', which starts at the server's top folder."
            )
        if not found.is_folder:
            root, name = posixpath.split(root)
            glob = (name, *glob)
        return root.rstrip("/") + "/", glob

    def _files(self, walk: _Walk, folder: str, globs: Globs) -> Iterator[SourceFile]:
        path = self._layout[0] + folder
        for entry in self._entries(path, walk.complain):
            name = folder + entry.name + "/" * entry.is_folder
            left = after(globs, entry.name)
            if not (() in left or (left and (entry.is_folder or entry.problem))):
                continue
            if not walk.enter(name):
                continue
            shown = self._server + self._layout[0] + name
            if self._is_garbled(f"{path}{entry.name}", entry):
                walk.complain(f"{shown!a}: the name is not one line of UTF-8. Rename it.")
            elif entry.problem:
                walk.complain(self._unreadable(path + entry.name, OSError(entry.problem)))
            elif not entry.is_folder:
                yield SourceFile(shown, entry.size, entry.modified)
            elif name.count("/") > DEEPEST:
                walk.complain(f"{shown} is over {DEEPEST} folders deep. Look for a looping link.")
            elif entry.identity is None or entry.identity not in walk.visited:
                walk.visited.add(entry.identity or "")
                yield from self._files(walk, name, left)

    def _is_garbled(self, path: str, entry: Entry) -> bool:
        """Some servers list a stand-in for each byte that is not UTF-8, and then lack that name."""
        if re.search("[\ud800-\udfff\r\n]", entry.name):
            return True
        try:
            return bool(re.search("[?\ufffd]", entry.name)) and self._session.stat(path) is None
        except OSError:
            return True

    def _entries(self, folder: str, complain: Complain) -> list[Entry]:
        try:
            entries = self._session.entries(folder.rstrip("/") or "/")
        except FileNotFoundError:
            # A folder that was rotated away since it was listed is no fault.
            return []
        except OSError as error:
            complain(self._unreadable(folder, error))
            return []
        return [e for e in entries if e.name not in ("", ".", "..") and "/" not in e.name]

    def _unchanged(self, files: list[SourceFile], complain: Complain) -> Iterator[SourceFile]:
        """Look again after a while, and leave out what is still being uploaded."""
        time.sleep(self._quiet_seconds)
        folders = {file.path.removeprefix(self._server).rpartition("/")[0] for file in files}
        now = {
            SourceFile(f"{self._server}{folder}/{entry.name}", entry.size, entry.modified)
            for folder in folders
            for entry in self._entries(folder, complain)
        }
        for file in files:
            if file in now:
                yield file
            else:
                log.info("%s is still being uploaded. A later run lands it.", file.path)

    def _unreadable(self, path: str, error: OSError) -> str:
        return (
            f"{self._server}{path} cannot be read: {error.strerror or error}. "
            "Check its permissions, or leave it out with 'exclude'."
        )
