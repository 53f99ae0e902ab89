"""Child processes and folders that end with their owner, even one killed with no warning."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import PIPE, Popen
from tempfile import gettempdir
from uuid import uuid4


@contextmanager
def child_process_group() -> Iterator[int]:
    """The id of a process group whose members are stopped when the block or this process ends."""
    with _afterwards("kill -TERM 0") as watcher:
        yield watcher


@contextmanager
def temporary_folder(parent: Path | None = None, prefix: str = "logpond-") -> Iterator[Path]:
    """A private temporary folder, which is deleted when the block or this process ends."""
    folder = Path(parent or gettempdir(), prefix + uuid4().hex).absolute()
    with _afterwards('[ ! -e "$1" ] || command -p rm -rf -- "$1"', str(folder)):
        folder.mkdir(mode=0o700)
        yield folder


@contextmanager
def _afterwards(command: str, *arguments: str) -> Iterator[int]:
    """A shell that waits on a pipe, which the system closes however this process ends."""
    # A supervisor may signal every process of a job at once, and the watcher must outlast them.
    script = f"trap '' HUP INT TERM; echo ready; read -r line; {command}"
    shell = ["/bin/sh", "-c", script, "sh", *arguments]
    with Popen(shell, stdin=PIPE, stdout=PIPE, process_group=0) as watcher:
        try:
            assert watcher.stdout
            watcher.stdout.readline()
            yield watcher.pid
        finally:
            # Closing is not enough while a forked child holds the pipe too.
            watcher.communicate(b"\n")
