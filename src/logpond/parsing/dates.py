"""Dates such as 02/03/2024, whose order a day above 12 shows: their own, or one in their file."""

import re
from collections.abc import Sequence

import polars as pl

from logpond.config.formats import Format

DAY_FIRST, MONTH_FIRST = "day first", "month first"

_REST = "[/.-][0-9]{2}(?:[0-9]{2})?(?:[^0-9/.-]|$)"
_MONTH, _LATE_DAY = "(?:0?[1-9]|1[0-2])", "(?:1[3-9]|2[0-9]|3[01])"
SHOWS = {
    DAY_FIRST: f"{_LATE_DAY}[/.-]{_MONTH}{_REST}",
    MONTH_FIRST: f"{_MONTH}[/.-]{_LATE_DAY}{_REST}",
}
EITHER_ORDER = f"[0-9]{{1,2}}[/.-][0-9]{{1,2}}{_REST}"
AMBIGUOUS = rf"^{_MONTH}[/.-]{_MONTH}[/.-][0-9]{{4}}"

_STARTS = {DAY_FIRST: "%d{0}%m{0}%Y", MONTH_FIRST: "%m{0}%d{0}%Y"}
_CLOCKS = (" %H:%M:%S%.f", " %H:%M", "", " %I:%M:%S %p", " %I:%M %p")


def order_of(spelling: str) -> str | None:
    if re.match(r"%-?[de][/.-]%-?m", spelling):
        return DAY_FIRST
    return MONTH_FIRST if re.match(r"%-?m[/.-]%-?[de]", spelling) else None


def takes_any_order(declared: Format) -> bool:
    return declared.dated_by == "line" and (declared.any_date_order or not declared.time_formats)


def leaves_order_open(declared: Format) -> bool:
    """Whether a file's dates decide their order, and not the format."""
    return takes_any_order(declared) or SHOWS.keys() <= set(map(order_of, declared.spellings))


def orders_shown(times: pl.Series, of_file: pl.Series | None = None) -> pl.Series:
    """For each time that starts with such a date, the order that it shows, or else its file's."""
    text = pl.col("text")
    return (
        times.to_frame("text")
        .select(
            pl.coalesce(
                *(
                    pl.when(text.str.contains(f"^{SHOWS[each]}")).then(pl.lit(each))
                    for each in SHOWS
                ),
                pl.when(text.str.contains(f"^{EITHER_ORDER}")).then(of_file).cast(pl.String),
            )
        )
        .to_series()
    )


def spellings_in_order(order: str, spellings: Sequence[str], declared: Format) -> list[str]:
    usual = [_STARTS[order].format(mark) + clock for mark in "/-." for clock in _CLOCKS]
    own = [each for each in spellings if order_of(each) in (order, None)]
    return [*usual, *own] if takes_any_order(declared) else own
