"""Listing and opening a source's files, on any file system."""

import logging
import posixpath
import re
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import takewhile
from typing import IO

from logpond.base.byte_streams import as_file
from logpond.base.errors import SourceError
from logpond.config.sources import MAX_EXPANSION
from logpond.storage.filesystem import Entry
from logpond.storage.session import Session
from logpond.storage.source_files import TMP_WAIT_SECONDS, WILDCARD, Complain, SourceFile

log = logging.getLogger(__name__)

# What clients call a file while they upload it. Such a file waits, as Flume's `.tmp` does.
UPLOADING = ("._COPYING_", ".part", ".filepart", ".partial", ".uploading")
# A file changed this recently may still be growing. It allows for a server's clock being off.
FRESH_SECONDS = 300
DEEPEST = 32

# The rests of a glob that may yet match below a folder. An empty one has matched.
Globs = frozenset[tuple[str, ...]]
MATCHED: Globs = frozenset([()])


def split_glob(pattern: str) -> tuple[str, tuple[str, ...]]:
    """The path before the first wildcard, and the names from there on."""
    names = [name for name in posixpath.normpath(pattern).split("/") if name]
    fixed = list(takewhile(lambda name: not WILDCARD.search(name), names))
    return "/" + "/".join(fixed), tuple(names[len(fixed) :])


def after(globs: Globs, name: str) -> Globs:
    """What is left of `globs` below `name`. A matched folder is read whole."""
    if () in globs:
        return MATCHED
    left: set[tuple[str, ...]] = set()
    for glob in globs:
        if glob == ("**",):
            left.add(())
        elif glob[0] == "**":
            left |= {glob, *after(frozenset([glob[1:]]), name)}
        elif name == glob[0] or fnmatchcase(name, glob[0]):
            left.add(glob[1:])
    return frozenset(left)


class Store:
    """A file's path is its address without the login."""

    max_expansion = MAX_EXPANSION
    encoding = "utf-8"
    may_be_gone = False

    def __init__(self, session: Session, server: str, pattern: str, quiet_seconds: float) -> None:
        self._session = session
        self._server = server
        self._base, self._glob = split_glob(pattern)
        self._quiet_seconds = quiet_seconds

    @property
    def root(self) -> str:
        return self._shown(self._base)

    def walk(self, enter: Callable[[str], bool], complain: Complain) -> Iterator[SourceFile]:
        now = time.time()
        fresh: list[SourceFile] = []
        for file in self._files(enter, complain):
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
        root = self._shown(self._layout[0])
        return path.removeprefix(root) if path.startswith(root) else posixpath.basename(path)

    @contextmanager
    def open(self, path: str) -> Iterator[IO[bytes]]:
        with closing(self._session.read(path.removeprefix(self._server))) as pieces:
            yield as_file(pieces)

    def exists(self, path: str) -> bool:
        return self._session.stat(self.locate(path)) is not None

    def locate(self, path: str) -> str:
        """The file system's own name for a path that is absolute or below the source's root."""
        return posixpath.normpath(posixpath.join(self._layout[0], path))

    @cached_property
    def _layout(self) -> tuple[str, Globs, str | None]:
        """The source's root folder with a `/` after it, the glob below it, and its identity."""
        root, glob = self._base, self._glob
        try:
            found = self._session.stat(root)
        except OSError as error:
            raise SourceError(self._unreadable(root, error.strerror or error)) from None
        if found is None and self.may_be_gone:
            return root.rstrip("/") + "/", frozenset([glob]), None
        if found is None:
            raise SourceError(self._missing())
        if not found.is_folder:
            root, name = posixpath.split(root)
            glob = (name, *glob)
        return root.rstrip("/") + "/", frozenset([glob]), found.identity

    def _files(self, enter: Callable[[str], bool], complain: Complain) -> Iterator[SourceFile]:
        """fsspec's own `glob` lists folders that cannot match, and stops at the first error."""
        root, globs, identity = self._layout
        waiting, visited = [("", globs)], {(identity, globs)}
        while waiting:
            folder, globs = waiting.pop()
            for entry in self._entries(root + folder, globs, complain):
                name, left = folder + entry.name + "/" * entry.is_folder, after(globs, entry.name)
                may_match = () in left or (left and (entry.is_folder or entry.problem))
                if not (may_match and enter(name)):
                    continue
                shown = self._shown(root + name)
                if self._is_garbled(root + folder, entry):
                    complain(f"{shown!a}: the name is not one line of UTF-8. Rename it.")
                elif entry.problem:
                    complain(self._unreadable(root + name, entry.problem))
                elif not entry.is_folder:
                    yield SourceFile(shown, entry.size, entry.modified, entry.etag)
                elif entry.identity is None and name.count("/") > DEEPEST:
                    complain(f"{shown} is over {DEEPEST} folders deep. Look for a looping link.")
                elif entry.identity is None or (entry.identity, left) not in visited:
                    visited.add((entry.identity, left))
                    waiting.append((name, left))

    def _entries(self, folder: str, globs: Globs, complain: Complain) -> list[Entry]:
        try:
            return self._list(folder, globs)
        except FileNotFoundError:
            # A folder that was rotated away since it was listed is no fault.
            return []
        except OSError as error:
            problem = self._unreadable(folder, error.strerror or error)
            if folder == self._layout[0]:
                raise SourceError(problem) from None
            complain(problem)
            return []

    def _unchanged(self, files: list[SourceFile], complain: Complain) -> Iterator[SourceFile]:
        """Look again after a while, and leave out what is still being uploaded."""
        time.sleep(self._quiet_seconds)
        folders = {file.path.removeprefix(self._server).rpartition("/")[0] for file in files}
        now = {
            SourceFile(self._shown(f"{folder}/{entry.name}"), entry.size, entry.modified)
            for folder in folders
            for entry in self._entries(folder, MATCHED, complain)
        }
        for file in files:
            if file in now:
                yield file
            else:
                log.info("%s is still being uploaded. A later run lands it.", file.path)

    def _list(self, folder: str, globs: Globs) -> list[Entry]:
        return self._session.entries(folder.rstrip("/") or "/")

    def _shown(self, path: str) -> str:
        return self._server + path

    def _is_garbled(self, folder: str, entry: Entry) -> bool:
        """Some servers list a stand-in for each byte that is not UTF-8, and then lack that name."""
        if re.search("[\ud800-\udfff\r\n]", name := entry.name):
            return True
        try:
            return bool(re.search("[?\ufffd]", name)) and self._session.stat(folder + name) is None
        except OSError:
            return True

    def _missing(self) -> str:
        return (
            f"{self.root} does not exist, or this user may not see it. Fix the source's 'path', "
            "which starts at the server's top folder."
        )

    def _unreadable(self, path: str, cause: object) -> str:
        return (
            f"{self._shown(path)} cannot be read: {cause}. "
            "Check its permissions, or leave it out with 'exclude'."
        )
