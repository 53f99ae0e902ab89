"""Background processes that outlive their starter and are found again by a recorded pid."""

import contextlib
import json
import os
import signal
import subprocess
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

from services.errors import ServiceError
from services.layout import folder, log_file

_GRACE_SECONDS = 30.0


@dataclass(frozen=True)
class Launch:
    """How to run a process."""

    command: tuple[str, ...]
    cwd: Path
    env: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Running:
    """A process that was started here. `started` tells it from a later owner of the same pid."""

    pid: int
    started: str
    port: int | None


def run(name: str, launch: Launch) -> None:
    """Run a preparing step to its end, with its output in the log of `name`."""
    if _open(name, launch).wait():
        raise ServiceError(f"{name} could not be prepared.\n{log_tail(name)}")


def spawn(name: str, launch: Launch, port: int | None = None) -> None:
    """Start a process in the background and record it under `name`."""
    child = _open(name, launch)
    _children[child.pid] = child
    record = Running(child.pid, _start_time(child.pid) or "", port)
    partial = _record_file(name).with_suffix(".partial")
    partial.write_text(json.dumps(asdict(record)))
    partial.replace(_record_file(name))


def running(name: str) -> Running | None:
    """Return the process recorded under `name`, if it is still alive."""
    try:
        record = Running(**json.loads(_record_file(name).read_text()))
    except FileNotFoundError:
        return None
    return record if _start_time(record.pid) == record.started else None


def recorded_names() -> list[str]:
    """Return the name of every recorded process, alive or not."""
    return sorted(path.stem for path in folder("pids").glob("*.json"))


def end(name: str, first_signal: signal.Signals = signal.SIGTERM) -> None:
    """Signal a recorded process and wait until it is gone; SIGKILL follows a grace period."""
    record = running(name)
    if record is not None:
        _signal(record.pid, first_signal)
        deadline = time.monotonic() + _GRACE_SECONDS
        while running(name):
            if time.monotonic() > deadline:
                _signal(record.pid, signal.SIGKILL)
            time.sleep(0.05)
        if child := _children.pop(record.pid, None):
            child.wait()
    _record_file(name).unlink(missing_ok=True)


def log_tail(name: str, lines: int = 40) -> str:
    """Return the end of a process's log, under a heading that names the file."""
    path = log_file(name)
    text = path.read_text(errors="replace") if path.exists() else ""
    # One Java stack trace would fill the tail and push out the message above it.
    messages = [line[:400] for line in text.splitlines() if not line.startswith("\t")]
    return "\n".join([f"The end of {path}:", *messages[-lines:]])


# Held so that a long-lived caller, such as a test run, reaps what it ends.
_children: dict[int, subprocess.Popen[bytes]] = {}


def _open(name: str, launch: Launch) -> subprocess.Popen[bytes]:
    log = log_file(name)
    if log.exists():
        log.replace(log.with_suffix(".previous.log"))
    with log.open("wb") as output:
        return subprocess.Popen(
            launch.command,
            cwd=launch.cwd,
            env={**os.environ, **launch.env},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )


def _record_file(name: str) -> Path:
    return folder("pids") / f"{name}.json"


def _signal(pid: int, number: signal.Signals) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, number)


def _start_time(pid: int) -> str | None:
    """Return when a process began, or None once it has let go of its ports and files."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except (FileNotFoundError, ProcessLookupError):
        return None if Path("/proc/self").exists() else _start_time_from_ps(pid)
    state, threads, started = fields[0], int(fields[17]), fields[19]
    # A killed JVM shows as a zombie while its other threads still hold its sockets.
    return None if state == "Z" and threads <= 1 else started


def _start_time_from_ps(pid: int) -> str | None:
    listing = subprocess.run(
        ["ps", "-o", "state=,lstart=", "-p", str(pid)],
        env={**os.environ, "LC_ALL": "C", "TZ": "UTC"},
        capture_output=True,
        text=True,
        check=False,
    )
    state, _, started = listing.stdout.strip().partition(" ")
    return started.strip() if state and not state.startswith("Z") else None
