"""Python scripts in processes of their own, forked from one that has done their slow imports.

The fork server of `multiprocessing` would run the caller's own script again in each process, and
is refused to a daemon such as a Celery worker.
"""

import atexit
import json
import os
import socket
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from signal import SIGKILL
from threading import RLock

from logpond.base import fork_server


class Forked:
    """The part of `subprocess.Popen` that waits for a process, or ends it."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self.returncode: int | None = None

    def wait(self, timeout: float | None = None) -> int:
        if self.returncode is None:
            self._connection.settimeout(timeout)
            try:
                # Only a server that was killed says nothing.
                self.returncode = int(self._connection.recv(16) or -SIGKILL)
            except TimeoutError:
                raise subprocess.TimeoutExpired("a forked script", timeout or 0) from None
            self._connection.close()
        return self.returncode

    def kill(self) -> None:
        with suppress(OSError):
            self._connection.shutdown(socket.SHUT_WR)


class ForkServer:
    """It starts with the first script, and ends with this process or after an idle while."""

    def __init__(self, imports: str, idle_seconds: float = 120) -> None:
        """`imports` is code that starts no thread, since a fork would lose it."""
        self._imports, self.idle_seconds, self._lock = imports, idle_seconds, RLock()
        self._control: socket.socket | None = None
        self._server: subprocess.Popen[bytes] | None = None
        self._identity: tuple[int, int] | None = None
        atexit.register(self.stop)
        os.register_at_fork(after_in_child=self._disown)

    def run(
        self,
        script: str,
        arguments: Sequence[str],
        *,
        folder: Path,
        environment: Mapping[str, str],
        streams: Sequence[int],
        group: int,
    ) -> Forked:
        """Start a script, with these descriptors for input, output and errors, in that group."""
        os.umask(umask := os.umask(0o077))
        request = {
            "script": script,
            "arguments": list(arguments),
            "folder": str(folder.absolute()),
            "environment": dict(environment),
            "umask": umask,
            "group": group,
        }
        line = json.dumps(request).encode() + b"\n"
        with self._lock:
            with suppress(ConnectionError):
                return self._submit(line, streams, self.start(environment))
            # The server has ended, having been idle.
            self.stop()
            return self._submit(line, streams, self.start(environment))

    def start(self, environment: Mapping[str, str]) -> socket.socket:
        """Begin the imports, unless a server is there. A fork of this process shares it."""
        with self._lock:
            return self._start(environment)

    def _start(self, environment: Mapping[str, str]) -> socket.socket:
        # A fork that has changed its user or its session cannot.
        if self._identity != (identity := (os.getuid(), os.getsid(0))):
            self.stop()
        if self._control is None:
            ours, theirs = socket.socketpair()
            arguments = [fork_server.__file__, self._imports, str(self.idle_seconds)]
            with theirs:
                self._server = subprocess.Popen(
                    [sys.executable, "-P", *arguments],
                    cwd="/",
                    env=environment,
                    stdin=theirs.fileno(),
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    process_group=0,
                )
            self._control, self._identity = ours, identity
        return self._control

    def stop(self) -> None:
        """Scripts that are running still finish."""
        if self._control and self._server:
            with suppress(OSError):
                self._control.shutdown(socket.SHUT_WR)
            self._server.wait()
        if self._control:
            self._control.close()
        self._control = self._server = None

    def _disown(self) -> None:
        self._server, self._lock = None, RLock()

    @staticmethod
    def _submit(line: bytes, streams: Sequence[int], control: socket.socket) -> Forked:
        ours, theirs = socket.socketpair()
        try:
            with theirs:
                socket.send_fds(control, [b"."], [theirs.fileno(), *streams])
            ours.settimeout(None)
            ours.sendall(line)
            if ours.recv(1) != fork_server.ACCEPTED:
                raise ConnectionError("its fork server has ended")
        except BaseException:
            ours.close()
            raise
        return Forked(ours)
