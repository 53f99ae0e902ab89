"""The terminal. Results go to standard output; messages and progress to standard error."""

import io
import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console
from rich.text import Text

from logpond.base.progress import Advance, Progress

errors = Console(stderr=True, highlight=False)

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_STYLES = {logging.WARNING: "yellow", logging.ERROR: "red"}


def harmless(value: object, style: str = "") -> Text:
    """Logged text as plain text: it can hold neither markup nor terminal control codes."""
    return Text(_CONTROL.sub(lambda match: ascii(match[0])[1:-1], str(value)), style=style)


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        errors.print(harmless(record.getMessage(), _STYLES.get(record.levelno, "")), soft_wrap=True)


def write_unicode() -> None:
    """Files and pipes get UTF-8, whatever the locale. A terminal shows what it can."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        if sys.stdout.isatty():
            sys.stdout.reconfigure(errors="backslashreplace")
        else:
            sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")


def show_messages(*, verbose: bool) -> None:
    logger = logging.getLogger("logpond")
    logger.handlers = [_Messages()]
    logger.propagate = False
    logger.setLevel(logging.DEBUG if verbose else logging.INFO)


class Bars(Progress):
    @contextmanager
    def step(self, description: str, total: int | None = None) -> Iterator[Advance]:
        columns = (
            bars.SpinnerColumn(),
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(),
            bars.TaskProgressColumn(),
            bars.TimeElapsedColumn(),
        )
        hidden = not sys.stderr.isatty()
        with bars.Progress(*columns, console=errors, transient=True, disable=hidden) as shown:
            task = shown.add_task(description, total=total)
            yield lambda amount: shown.advance(task, amount)
