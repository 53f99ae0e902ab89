"""Calls to a server that outlast dropped connections."""

import logging
import time
from collections.abc import Callable, Generator
from contextlib import closing
from typing import TypeVar

from logpond.base.errors import SourceError
from logpond.storage.server import Entry, RefusedError, Server

log = logging.getLogger(__name__)

T = TypeVar("T")

FIRST_PAUSE_SECONDS = 0.5
LONGEST_PAUSE_SECONDS = 30.0
# A resumed read starts this far back, and must find the same bytes: the file may be a new one.
OVERLAP_BYTES = 4096


class Session:
    def __init__(self, server: Server, name: str, retries: int) -> None:
        self._server = server
        self._name = name
        self._retries = retries
        # Once the server is given up, thousands of files must not each wait for it in turn.
        self._given_up: str | None = None

    def stat(self, path: str) -> Entry | None:
        return self._call(lambda: self._server.stat(path))

    def entries(self, folder: str) -> list[Entry]:
        return self._call(lambda: self._server.entries(folder))

    def read(self, path: str) -> Generator[bytes]:
        """Every byte once. Raises FileNotFoundError if the file is removed or replaced."""
        size, done, tail, failures = 0, 0, b"", 0
        while True:
            entry = self.stat(path)
            if entry is None or entry.size < size:
                raise FileNotFoundError(path)
            # Only a least length: the file may grow, and HDFS lists an open one as shorter.
            size = entry.size
            try:
                with closing(self._read_after(path, done, tail)) as pieces:
                    for piece in pieces:
                        done, failures = done + len(piece), 0
                        tail = (tail + piece[-OVERLAP_BYTES:])[-OVERLAP_BYTES:]
                        yield piece
                if done >= size:
                    return
                raise ConnectionError(f"the server sent {done:,} of {size:,} bytes")
            except RefusedError as error:
                raise SourceError(f"{self._name}: {error}") from None
            except ConnectionError as error:
                if failures == self._retries:
                    raise SourceError(
                        f"{self._name}{path} broke off at byte {done:,}: {error}. None of it was "
                        "landed. The next run tries again."
                    ) from None
                self._recover(error, failures)
                failures += 1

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

    def _call(self, call: Callable[[], T]) -> T:
        failures = 0
        while self._given_up is None:
            try:
                return call()
            except RefusedError as error:
                self._given_up = f"{self._name}: {error}"
            except ConnectionError as error:
                if failures < self._retries:
                    self._recover(error, failures)
                    failures += 1
                else:
                    self._given_up = (
                        f"{self._name} cannot be reached: {error}. Check the address and that "
                        "the server is up. The next run tries again."
                    )
        raise SourceError(self._given_up)

    def _recover(self, error: ConnectionError, failures: int) -> None:
        log.info("%s: %s. Connecting again.", self._name, error)
        self._server.close()
        time.sleep(min(FIRST_PAUSE_SECONDS * 2**failures, LONGEST_PAUSE_SECONDS))
