"""Reading event times, and placing them on the warehouse's clock."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

import polars as pl

from logpond.errors import SettingsError
from logpond.project import Source

EARLIEST = datetime(1990, 1, 1, tzinfo=UTC)
FURTHEST_AHEAD = timedelta(days=1)

_MICROSECONDS = {"epoch_seconds": 1_000_000, "epoch_milliseconds": 1_000}
_YEAR_9000 = 2.2e17
_MOMENT = pl.Datetime("us", "UTC")


def place_in_time(text: pl.Series, source: Source) -> pl.DataFrame:
    """`event_time`, `local_time` and `dt` where the time can be believed, else a `bad_time`."""
    spellings = source.format.time_formats
    moment = pl.col("moment")
    problem = (
        pl.when(moment.is_null())
        .then(pl.lit(f"the time is missing, impossible, or not spelled as {_names(spellings)}"))
        .when(moment < EARLIEST)
        .then(pl.lit("the time is before 1990"))
        .when(moment > datetime.now(UTC) + FURTHEST_AHEAD)
        .then(pl.lit("the time is more than a day ahead of the clock"))
    )
    believed = pl.when(pl.col("bad_time").is_null()).then(moment)
    local = believed.dt.convert_time_zone(source.warehouse_zone.key).dt.replace_time_zone(None)
    return (
        pl.DataFrame({"moment": _read(text, spellings, source.log_zone.key)})
        .with_columns(bad_time=problem)
        .select("bad_time", event_time=believed.dt.replace_time_zone(None), local_time=local)
        .with_columns(dt=pl.col("local_time").dt.date())
    )


def _names(spellings: Sequence[str]) -> str:
    return f"{' or '.join(spellings)} (see the source's 'time_formats')"


def _read(text: pl.Series, spellings: Sequence[str], zone: str) -> pl.Series:
    first, *others = spellings
    try:
        moments = text.to_frame("text").select(_spelled(pl.col("text"), first, zone)).to_series()
    except (pl.exceptions.ComputeError, pl.exceptions.InvalidOperationError) as error:
        raise SettingsError(f"'{first}' in 'time_formats' cannot be used: {error}") from None
    if others and moments.null_count() > text.null_count():
        return moments.fill_null(_read(text.set(moments.is_not_null(), None), others, zone))
    return moments


def _spelled(text: pl.Expr, spelling: str, zone: str) -> pl.Expr:
    if spelling in _MICROSECONDS:
        # Digits only: a spreadsheet's 1.37E+12 has lost the time that it stood for.
        digits = pl.when(text.str.contains(r"^[0-9]+(\.[0-9]*)?$")).then(text)
        microseconds = digits.cast(pl.Float64, strict=False) * _MICROSECONDS[spelling]
        return microseconds.round().clip(0, _YEAR_9000).cast(pl.Int64).cast(_MOMENT)
    parsed = text.str.to_datetime(spelling, time_unit="us", strict=False)
    if not any(code in spelling for code in ("%z", "%:z", "%#z", "%+")):
        # When clocks go back, an hour happens twice; a time with no zone is taken as the first.
        parsed = parsed.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null")
    return parsed.dt.convert_time_zone("UTC")
