"""Failing each storage call in turn.

Calls from the same lines of code, as for one file after another, are tried once, at a seeded turn
and in one seeded way. With LOGPOND_EVERY_FAULT=1, every turn is tried in every way.
"""

import os
import random
import sys
import threading
from collections import defaultdict
from contextlib import contextmanager, suppress

from logpond.base.errors import LogpondError


@contextmanager
def noted(turn, call, way):
    try:
        yield
    except Exception as error:
        error.add_note(f"The fault was {way}, at turn {turn}: {call}")
        raise


def ways_to_try(ways, turn):
    return ways if os.environ.get("LOGPOND_EVERY_FAULT") else [random.Random(turn).choice(ways)]


class Injector:
    def __init__(self, depth):
        """`depth` is how many of Logpond's frames tell one call from another."""
        self._thread, self._depth = threading.get_ident(), depth
        self.calls, self._target, self._way = [], None, None
        self.is_armed = False

    def way_to_fail(self, name):
        """Note a call that the test's thread is making, and say how it is to fail, if it is."""
        if not self.is_armed:
            return None
        frame, lines = sys._current_frames()[self._thread], []
        while frame and len(lines) < self._depth:
            if frame.f_globals["__name__"].startswith("logpond."):
                lines.append(f"{frame.f_globals['__name__']}:{frame.f_lineno}")
            frame = frame.f_back
        call = name, *lines
        is_due = call not in self.calls if self._target is None else len(self.calls) == self._target
        self.calls.append(call)
        return self._way if is_due else None

    def attempt(self, work, turn=None, way=None):
        """Whether the work reported success. With a way but no turn, each new call fails once.

        Any error must be one that a command explains.
        """
        self.calls, self._target, self._way, self.is_armed = [], turn, way, True
        try:
            with suppress(LogpondError, OSError):
                work()
                return True
            return False
        finally:
            self.is_armed = False
            assert turn is None or turn < len(self.calls), "the fault was never reached"

    def turns(self):
        """The turns to fail, each with its call, from the last attempt."""
        alike, seeded = defaultdict(list), random.Random(20240301)
        for turn, call in enumerate(self.calls):
            alike[turn if os.environ.get("LOGPOND_EVERY_FAULT") else call].append((turn, call))
        return sorted(seeded.choice(turns) for turns in alike.values())
