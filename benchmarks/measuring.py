"""Running a command from start to exit, and measuring it with all of its child processes."""

import resource
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

import psutil

SAMPLE_SECONDS = 0.1


@dataclass(frozen=True)
class Measured:
    seconds: float
    # The most that all of its processes held at once.
    peak_bytes: int
    output: str
    messages: str
    cpu_seconds: float


def measure(
    title: str | None, command: Sequence[object], env: Mapping[str, str] | None = None
) -> Measured:
    """Run a command, and print its figures if it has a title."""
    with TemporaryFile("w+") as output, TemporaryFile("w+") as messages:
        cpu_before, started, peak = _cpu_of_children(), time.perf_counter(), 0
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=messages, env=env)
        while process.poll() is None:
            peak = max(peak, _resident_bytes(process.pid))
            with suppress(subprocess.TimeoutExpired):
                process.wait(SAMPLE_SECONDS)
        seconds, cpu = time.perf_counter() - started, _cpu_of_children() - cpu_before
        output.seek(0)
        messages.seek(0)
        if process.returncode:
            sys.exit(f"{process.args}: status {process.returncode}\n{messages.read()[-3000:]}")
        if title:
            print(f"{seconds:7.1f} s {cpu:7.1f} s of CPU {peak / 1e9:6.2f} GB  {title}", flush=True)
        return Measured(seconds, peak, output.read(), messages.read(), cpu)


def logpond(title: str | None, folder: Path, *arguments: object) -> Measured:
    return measure(title, [sys.executable, "-m", "logpond", "-C", folder, *arguments])


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _resident_bytes(pid: int) -> int:
    total = 0
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in (root, *root.children(recursive=True)):
            total += process.memory_info().rss
    return total
