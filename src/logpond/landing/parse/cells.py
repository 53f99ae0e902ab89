"""What the splitters share: a field's text, tidied, and several fields joined into one."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import polars as pl

from logpond.errors import SettingsError

# What a spreadsheet shows in a cell that it could not work out. It starts as a comment does.
ERROR_CELL = r"^#(?:N/A|DIV/0!|REF!|VALUE!|NAME\?|NUM!|NULL!)"


def tidy(value: pl.Expr) -> pl.Expr:
    """A value without the spaces around it. Empty and `-` are NULL."""
    stripped = value.str.strip_chars()
    return pl.when((stripped != "") & (stripped != "-")).then(stripped)


def joined(column: str, parts: Sequence[pl.Expr]) -> pl.Expr:
    """A date and a time are joined by a space, and other fields by hyphens."""
    if len(parts) < 2:
        return parts[0] if parts else pl.lit(None, pl.String)
    separator = " " if column == "event_time" else "-"
    return tidy(pl.concat_str(parts, separator=separator, ignore_nulls=True))


@contextmanager
def regex_setting(key: str) -> Iterator[None]:
    try:
        yield
    except pl.exceptions.ComputeError as error:
        raise SettingsError(f"The format's '{key}' is not valid: {error}") from None
