"""How long work tells its caller how far it is, without knowing who listens."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Advance = Callable[[int], None]


class Progress:
    """Shows nothing. The command line has a subclass that draws bars."""

    @contextmanager
    def step(self, description: str, total: int | None = None) -> Iterator[Advance]:
        yield lambda amount: None


class OnWork(Progress):
    """Shows what `shown` does, and calls `action` at each step that has work to measure."""

    def __init__(self, shown: Progress, action: Callable[[], object]) -> None:
        self._shown, self._action = shown, action

    @contextmanager
    def step(self, description: str, total: int | None = None) -> Iterator[Advance]:
        if total:
            self._action()
        with self._shown.step(description, total) as advance:
            yield advance


SILENT = Progress()
