"""Child processes that end with their parent, even one that is killed with no warning."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

# The system closes the pipe however this process ends. The shell then signals its own group.
_WATCH = ("/bin/sh", "-c", "read -r line; kill -TERM 0")


@contextmanager
def tethered_group() -> Iterator[int]:
    """The id of a process group whose members are stopped when the block or this process ends."""
    with subprocess.Popen(_WATCH, stdin=subprocess.PIPE, process_group=0) as watcher:
        yield watcher.pid
