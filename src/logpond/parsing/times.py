"""Reading event times, and placing them on the warehouse's clock."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, time, timedelta

import polars as pl

from logpond.base.errors import SettingsError
from logpond.config.formats import ISO_TIMES
from logpond.config.project import Source
from logpond.parsing import dates
from logpond.parsing.zones import ZONE_AT_END, zone_in_pattern, zone_named, zone_of_pattern

EARLIEST = datetime(1990, 1, 1, tzinfo=UTC)
FURTHEST_AHEAD = timedelta(days=1)

_MICROSECONDS = {
    "epoch_seconds": 1_000_000,
    "epoch_milliseconds": 1_000,
    "epoch_microseconds": 1,
    "epoch_nanoseconds": 0.001,
}
_UNSEPARATED = re.compile(r"(?:%[YymdHMS]){2,}")
_GIVES_ZONE = re.compile(r"%[:#]*z|%[+s]|^epoch_")
_YEAR_3000 = datetime(3000, 1, 1, tzinfo=UTC)
_YEAR_9000 = 2.2e17
_MOMENT = pl.Datetime("us", "UTC")


def place_in_time(
    text: pl.Series, folder_days: pl.Series, source: Source, date_orders: pl.Series | None = None
) -> pl.DataFrame:
    """`event_time`, `local_time` and `dt` where the time can be believed, else a `bad_time`."""
    spellings = source.format.spellings
    by_folder = source.format.dated_by == "folder"
    if by_folder:
        moments = _on_folder_days(text, folder_days, source)
    else:
        moments = _read_in_order(text, spellings, source, date_orders)
    moment = pl.col("moment")
    problem = (
        pl.when(pl.col("folder_day").is_null() & by_folder)
        .then(pl.lit("the file's path holds no date; put it in a folder such as 2024-03-02"))
        .when(moment.is_null())
        .then(_why_unread(text.set(moments.is_not_null(), None), source))
        .when(moment < EARLIEST)
        .then(pl.lit("the time is before 1990"))
        .when(moment > datetime.now(UTC) + FURTHEST_AHEAD)
        .then(pl.lit("the time is more than a day ahead of the clock"))
    )
    believed = pl.when(pl.col("bad_time").is_null()).then(moment)
    local = believed.dt.convert_time_zone(source.warehouse_zone.key).dt.replace_time_zone(None)
    return (
        pl.DataFrame({"moment": moments, "folder_day": folder_days})
        .with_columns(bad_time=problem)
        .select("bad_time", event_time=believed.dt.replace_time_zone(None), local_time=local)
        .with_columns(dt=pl.col("local_time").dt.date())
    )


def in_utc(text: pl.Series, source: Source, date_orders: pl.Series | None = None) -> pl.Series:
    """A time other than the event's, spelled in the same way or as in ISO 8601."""
    own = source.format.spellings if source.format.dated_by == "line" else ()
    return _read_in_order(text, [*own, *ISO_TIMES], source, date_orders).dt.replace_time_zone(None)


def _on_folder_days(text: pl.Series, days: pl.Series, source: Source) -> pl.Series:
    if "event_time" in source.format.supplied:
        spellings = [f"%Y-%m-%d {each}" for each in source.format.spellings]
        return _read(days.cast(pl.String) + " " + text, spellings, source.log_zone.key)
    # The warehouse's midnight, so that the row's day is the folder's in any zone.
    starts = {
        day: datetime.combine(day, time(), source.warehouse_zone).astimezone(UTC)
        for day in days.drop_nulls().unique()
    }
    return days.replace_strict(starts, default=None, return_dtype=_MOMENT)


def _names(spellings: Sequence[str]) -> str:
    named = [*spellings[:3], "the like"] if len(spellings) > 4 else spellings
    return f"{' or '.join(named)} (see the source's 'time_formats')"


def _why_unread(unread: pl.Series, source: Source) -> pl.Expr:
    spellings, zone = source.format.spellings, source.log_zone.key
    usual = pl.lit(f"the time is missing, impossible, or not spelled as {_names(spellings)}")
    if not unread.count():
        return usual
    names = unread.str.extract_groups(ZONE_AT_END).struct.field("zone")
    unknown = [
        n
        for n in names.drop_nulls().unique()
        if n not in ("AM", "PM") and zone_named(n, zone) is None
    ]
    no_zone = (
        "the time's zone is unknown, or could be any of several; "
        "set the source's 'timezone' to the place that uses that name"
    )
    no_order = (
        "the date is ambiguous: it is not spelled as 2024-03-14, and its file does not settle "
        "whether the day or the month is first; set the source's 'time_formats', such as "
        "'%d/%m/%Y %H:%M:%S'"
    )
    is_ambiguous = unread.str.contains(dates.AMBIGUOUS) & dates.takes_any_order(source.format)
    return (
        pl.when(names.is_in(unknown))
        .then(pl.lit(no_zone))
        .when(is_ambiguous)
        .then(pl.lit(no_order))
        .otherwise(usual)
    )


def _read_in_order(
    text: pl.Series, spellings: Sequence[str], source: Source, of_file: pl.Series | None
) -> pl.Series:
    zone = source.log_zone.key
    if not (
        dates.leaves_order_open(source.format) and text.str.contains(f"^{dates.EITHER_ORDER}").any()
    ):
        return _read(text, spellings, zone)
    orders = dates.orders_shown(text, of_file)
    moments = _read(text.set(orders.is_not_null(), None), spellings, zone)
    for order in orders.drop_nulls().unique():
        in_order = dates.spellings_in_order(order, spellings, source.format)
        moments = moments.fill_null(_read(text.set(orders.ne_missing(order), None), in_order, zone))
    return moments


def _read(text: pl.Series, spellings: Sequence[str], zone: str) -> pl.Series:
    """A zone at the end of a time is read even where no spelling has one."""
    moments = _first_that_fits(text, spellings, zone)
    if moments.null_count() == text.null_count():
        return moments
    parts = text.set(moments.is_not_null(), None).str.extract_groups(ZONE_AT_END).struct
    names = parts.field("zone")
    plain = [re.sub(" ?%[:#]*z$", "", each) for each in spellings]
    plain = [each for each in plain if not (_GIVES_ZONE.search(each) or zone_in_pattern(each))]
    if not (plain and names.count()):
        return moments
    clocks = _first_that_fits(parts.field("clock"), plain, "UTC")
    zones = {name: zone_named(name, zone) for name in names.drop_nulls().unique()}
    fixed = {name: each for name, each in zones.items() if isinstance(each, timedelta)}
    offsets = names.replace_strict(fixed, default=None, return_dtype=pl.Duration("us"))
    moments = moments.fill_null(clocks - offsets)
    for name, key in zones.items():
        if isinstance(key, str):
            moments = moments.fill_null(
                pl.select(_in_zone(pl.when(names == name).then(clocks), key)).to_series()
            )
    return moments


def _in_zone(clock: pl.Expr, key: str) -> pl.Expr:
    # When clocks go back, an hour happens twice; a time with no offset is taken as the first.
    local = clock.dt.replace_time_zone(key, ambiguous="earliest", non_existent="null")
    return local.dt.convert_time_zone("UTC")


def _first_that_fits(text: pl.Series, spellings: Sequence[str], zone: str) -> pl.Series:
    first, *others = spellings
    try:
        moments = text.to_frame("text").select(_spelled(pl.col("text"), first, zone)).to_series()
    except (pl.exceptions.ComputeError, pl.exceptions.InvalidOperationError) as error:
        reason = str(error).partition("\n")[0]
        raise SettingsError(f"'{first}' in 'time_formats' cannot be used: {reason}") from None
    if others and (unread := text.set(_is_likely(moments), None)).count():
        later = _first_that_fits(unread, others, zone)
        return later.zip_with(_is_likely(later) | moments.is_null(), moments)
    return moments


def _is_likely(moments: pl.Series) -> pl.Series:
    """Milliseconds read as seconds are not, nor is the year 24, so a later spelling wins."""
    return ((moments >= EARLIEST) & (moments < _YEAR_3000)).fill_null(False)


def _spelled(text: pl.Expr, spelling: str, zone: str) -> pl.Expr:
    if spelling in _MICROSECONDS:
        # Digits only: a spreadsheet's 1.37E+12 has lost the time that it stood for.
        digits = pl.when(text.str.contains(r"^[0-9]+(\.[0-9]*)?$")).then(text)
        microseconds = digits.cast(pl.Float64, strict=False) * _MICROSECONDS[spelling]
        return microseconds.round().clip(0, _YEAR_9000).cast(pl.Int64).cast(_MOMENT)
    # Python's %f is the fraction of a second. Polars would read it as a count of nanoseconds.
    if ",%f" in spelling:
        text = text.str.replace("(:[0-9]{2}),([0-9])", "${1}.${2}")
    spelling = re.sub("[.,]%f", "%.f", spelling).replace("%f", "%6f")
    # With nothing between them, the parts of 2024030209101 could be read in more than one way.
    for run in _UNSEPARATED.findall(spelling):
        width = len(run) + 2 * run.count("%Y")
        end = "" if spelling.partition(run)[2].startswith("%") else "(?:[^0-9]|$)"
        text = pl.when(text.str.contains(rf"(?:^|[^0-9])[0-9]{{{width}}}{end}")).then(text)
    if "%H" in spelling and "%M" not in spelling:
        # Polars takes no hour without minutes.
        text, spelling = text + " 00", f"{spelling} %M"
    parsed = text.str.to_datetime(spelling, time_unit="us", strict=False)
    if "%s" in spelling:
        return _in_zone(parsed, "UTC")
    if _GIVES_ZONE.search(spelling):
        return parsed.dt.convert_time_zone("UTC")
    written = zone_of_pattern(spelling, zone)
    if isinstance(written, str):
        return _in_zone(parsed, written)
    return _in_zone(parsed, "UTC") - pl.lit(written, pl.Duration("us"))
