"""What a remote store needs of FTP, SFTP and HDFS."""

from collections.abc import Generator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

PIECE_BYTES = 256 * 1024


@dataclass(frozen=True, slots=True)
class Entry:
    name: str
    is_folder: bool
    size: int = 0
    modified: float = 0
    # The same for every way to a folder, where the server has links.
    identity: str | None = None
    # Why nothing more is known of a name that is listed.
    problem: str | None = None


@dataclass(frozen=True)
class Login:
    host: str
    port: int | None
    user: str | None
    password: str | None = field(repr=False)
    timeout: float
    ca_file: Path | None
    key_file: Path | None
    known_hosts: Path | None
    host_key: str | None


class RefusedError(Exception):
    """The login failed, or the server did not prove who it is. Trying again would not help."""


class Server(Protocol):
    """It connects when needed, and again after `close`. Paths are absolute.

    A call raises ConnectionError if trying again may help, and another OSError if the fault is
    with that path.
    """

    def stat(self, path: str) -> Entry | None:
        """None only if it is known that nothing is there."""

    def entries(self, folder: str) -> list[Entry]: ...

    def read(self, path: str, offset: int) -> Generator[bytes]: ...

    def close(self) -> None: ...
