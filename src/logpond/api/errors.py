"""Turning what the operating system refuses into Logpond's own error."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from logpond.base.errors import LogpondError


@contextmanager
def own_errors() -> Iterator[None]:
    try:
        yield
    except LogpondError:
        raise
    except Exception as error:
        # Polars has the system's error only as text.
        found = re.search(r"[^:]+ \(os error \d+\)", str(error))
        failure = str(error) if isinstance(error, OSError) else found and found[0].strip()
        if not failure:
            raise
        raise LogpondError(
            f"{failure}. Nothing that was committed is lost: fix this and run again."
        ) from error
