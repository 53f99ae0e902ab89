"""Calls to a file system that outlast dropped connections."""

import logging
from collections.abc import Callable, Generator
from contextlib import closing
from datetime import date
from functools import partial
from typing import Any

from logpond.base.errors import SourceError
from logpond.base.retries import Result, retry_policy
from logpond.storage.filesystem import Entry, FileSystem, RefusedError

log = logging.getLogger(__name__)

FIRST_PAUSE_SECONDS = 0.5
LONGEST_PAUSE_SECONDS = 30.0
# A resumed read starts this far back, and must find the same bytes: the file may be a new one.
OVERLAP_BYTES = 4096


class Session:
    def __init__(self, server: FileSystem, name: str, retries: int) -> None:
        self._server = server
        self._name = name
        pauses = FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS
        self._retry = retry_policy(ConnectionError, retries, *pauses, before_sleep=self._hang_up)
        # Once the server is given up, thousands of files must not each wait for it in turn.
        self._given_up: str | None = None
        # After a failed read, asking for a size shows whether the server is still there.
        self._asks_size = not server.notices_short_reads

    def stat(self, path: str) -> Entry | None:
        return self._call(self._server.stat, path)

    def entries(self, folder: str) -> list[Entry]:
        return self._call(self._server.entries, folder)

    def search(self, folder: str, start: str, since: date | None) -> list[Entry]:
        return self._call(partial(self._server.search, start=start, since=since), folder)

    def read(self, path: str) -> Generator[bytes]:
        """Every byte once. Raises FileNotFoundError if the file is removed or replaced."""
        size, done, tail = 0, 0, b""
        try:
            for attempt in self._retry:
                with attempt, closing(self._read_after(path, done, tail)) as pieces:
                    if self._asks_size:
                        size = self._least_size(path, size)
                    for piece in pieces:
                        # Only the failures in a row that bring no new bytes count.
                        done, attempt.retry_state.attempt_number = done + len(piece), 1
                        tail = (tail + piece[-OVERLAP_BYTES:])[-OVERLAP_BYTES:]
                        yield piece
                    if done < size:
                        raise ConnectionError(f"the server sent {done:,} of {size:,} bytes")
        except RefusedError as error:
            self._asks_size = True
            raise SourceError(f"{self._name}: {error}") from None
        except ConnectionError as error:
            self._asks_size = True
            raise SourceError(
                f"{self._name}{path} broke off at byte {done:,}: {error}. None of it was landed. "
                "The next run tries again."
            ) from None

    def _least_size(self, path: str, before: int) -> int:
        """The file may grow, and HDFS lists an open one as shorter."""
        entry = self.stat(path)
        if entry is None or entry.size < before:
            raise FileNotFoundError(path)
        return entry.size

    def _read_after(self, path: str, done: int, tail: bytes) -> Generator[bytes]:
        with closing(self._server.read(path, done - len(tail))) as pieces:
            for piece in pieces:
                if not tail.startswith(piece[: len(tail)]):
                    raise FileNotFoundError(path)
                piece, tail = piece[len(tail) :], tail[len(piece) :]
                if piece:
                    yield piece
        if tail:
            raise ConnectionError("the server sent less than it had before")

    def _call(self, call: Callable[[str], Result], path: str) -> Result:
        try:
            if self._given_up is None:
                return self._retry(call, path)
        except RefusedError as error:
            self._given_up = f"{self._name}: {error}"
        except ConnectionError as error:
            self._given_up = (
                f"{self._name} cannot be reached: {error}. Check the address and that the server "
                "is up. The next run tries again."
            )
        raise SourceError(self._given_up)

    def _hang_up(self, state: Any) -> None:
        log.info("%s: %s. Connecting again.", self._name, state.outcome.exception())
        self._server.close()
