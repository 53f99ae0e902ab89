"""What the splitters share: a field's text, tidied, and several fields joined into one."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import polars as pl

from logpond.base.errors import SettingsError
from logpond.config.formats import EXTRA, Format

# What a spreadsheet shows in a cell that it could not work out. It starts as a comment does.
ERROR_CELL = r"^#(?:N/A|DIV/0!|REF!|VALUE!|NAME\?|NUM!|NULL!)"
_GROUP = re.compile(r"\(\?P<(\w+)>")
# The most groups that the quickest of Polars' regex engines fills.
_QUICK_GROUPS = 16


def tidy(value: pl.Expr) -> pl.Expr:
    """A value without the spaces around it. Empty and `-` are NULL."""
    return _unless_empty(value.str.strip_chars())


def tidied(fields: pl.DataFrame) -> pl.DataFrame:
    """`tidy` for every column, in steps, since Polars works an expression out at each use."""
    stripped = fields.select(pl.all().str.strip_chars())
    return stripped.select(_unless_empty(pl.col(name)) for name in stripped.columns)


def _unless_empty(stripped: pl.Expr) -> pl.Expr:
    return pl.when((stripped != "") & (stripped != "-")).then(stripped)


def joined(column: str, parts: Sequence[pl.Expr], declared: Format | None = None) -> pl.Expr:
    """A date and a time are joined by a space, and other fields by hyphens."""
    if len(parts) < 2:
        return parts[0] if parts else pl.lit(None, pl.String)
    if declared and column in declared.first_of:
        return pl.coalesce(parts)
    is_summed = column == "duration_ms" and declared and declared.duration_unit
    separator = " " if column == "event_time" or is_summed else "-"
    return tidy(pl.concat_str(parts, separator=separator, ignore_nulls=True))


def matched_groups(lines: pl.Series, declared: Format) -> tuple[pl.DataFrame, pl.Series]:
    """The tidied groups of the first pattern that fits each line, and whether any does."""
    found = pl.DataFrame({name: lines.clear(len(lines)) for name in declared.groups})
    fits = pl.repeat(False, len(lines), eager=True)
    for pattern in declared.pattern or ():
        with regex_setting("pattern"):
            if fits.all():
                # No line is left for it, but a mistake in it should show now.
                lines.head(1).str.contains(pattern)
                continue
            groups = _groups(lines.set(fits, None), pattern, declared)
        fits |= groups.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
        # A line may fit and fill no group. Only the few that are left are searched again.
        if len(left := (~fits).arg_true()):
            fits.scatter(left, lines.gather(left).str.contains(pattern).fill_null(False))
        named = (name for name in groups.columns if not name.isdigit())
        found = found.with_columns(pl.coalesce(name, groups[name]) for name in named)
    found = tidied(found)
    extras = (found[str(group)].alias(EXTRA + key) for key, group in declared.extra.items())
    return found.drop(set(map(str, declared.extra.values()))).with_columns(extras), fits


def _groups(lines: pl.Series, pattern: str, declared: Format) -> pl.DataFrame:
    """A web server's usual line is read quicker in several passes than in one of many groups."""
    names = _GROUP.findall(pattern)
    is_usual = declared.escaping and (declared.pattern or ())[:-1][:1] == (pattern,)
    if len(names) <= _QUICK_GROUPS or not is_usual:
        return lines.str.extract_groups(pattern).struct.unnest()
    passes = (
        _with_only(names[start : start + _QUICK_GROUPS], pattern)
        for start in range(0, len(names), _QUICK_GROUPS)
    )
    found = (lines.str.extract_groups(each).struct.unnest() for each in passes)
    return pl.DataFrame({group.name: group for groups in found for group in groups})


def _with_only(names: list[str], pattern: str) -> str:
    return _GROUP.sub(lambda group: group[0] if group[1] in names else "(?:", pattern)


@contextmanager
def regex_setting(key: str) -> Iterator[None]:
    try:
        yield
    except pl.exceptions.ComputeError as error:
        raise SettingsError(f"The format's '{key}' is not valid: {error}") from None
