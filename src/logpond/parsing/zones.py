"""A time zone as a time or its pattern spells it: `+08:00`, `GMT+8`, `CEST` or `Asia/Tokyo`."""

import re
from datetime import UTC, datetime, timedelta
from functools import cache, lru_cache
from zoneinfo import ZoneInfo, available_timezones

# A fixed offset from UTC, or the key of a zone whose offset varies.
Zone = timedelta | str

# Abbreviations by their hours from UTC. Some, such as CST and IST, stand for several zones.
_NAMES_AT = {
    -10: "HST",
    -9: "AKST",
    -8: "PST AKDT",
    -7: "MST PDT",
    -6: "MDT",
    -5: "EST CDT",
    -4: "EDT",
    -3.5: "NST",
    -3: "BRT ART ADT",
    -2.5: "NDT",
    0: "Z UT UTC GMT WET",
    1: "CET MEZ BST WEST WAT",
    2: "CEST MESZ EET SAST CAT",
    3: "EEST EAT MSK IDT",
    5: "PKT",
    7: "ICT WIB",
    8: "HKT SGT MYT PHT AWST WITA",
    9: "JST KST WIT",
    9.5: "ACST",
    10: "AEST",
    10.5: "ACDT",
    11: "AEDT",
    12: "NZST",
    13: "NZDT",
}
_OFFSETS = {name: timedelta(hours=at) for at, names in _NAMES_AT.items() for name in names.split()}
_AMBIGUOUS = ("CST", "IST", "AST", "GST", "SST")
# Arabia, Bangladesh, the Gulf and Singapore, whose zones the database names only by their offsets.
_ALSO_NAMED = {"AST": "+03", "BST": "+06", "GST": "+04", "SST": "+08"}

_OFFSET = r"(?:GMT|UTC|UT)? ?([+-])(0?[0-9]|1[0-4])(?::?(00|30|45))?"
_KEY = r"[A-Z][A-Za-z]+(?:/[A-Z][A-Za-z0-9_+-]+)+"
# Splits a logged time into its clock and its zone. A name in brackets may follow an offset.
ZONE_AT_END = (
    r"^(?P<clock>.*?(?:[0-9]:[0-9]{2}(?::[0-9]{2})?|[0-9]{6})(?:[.,][0-9]+)?(?: ?[AP]M)?) *[(\[]?"
    rf"(?P<zone>{_KEY}|{_OFFSET}|[A-Z]{{1,4}})"
    r"[)\]]?(?: [A-Z]{3,4}| ?\([A-Za-z ]+\)|\[[A-Za-z/_]+\])?$"
)


def zone_of_pattern(spelling: str, own_zone: str) -> Zone | None:
    """The zone that a pattern's times are in. None if the one that it names cannot be told."""
    if (name := zone_in_pattern(spelling)) is None:
        return own_zone
    zone = zone_named(name, own_zone)
    # The zone database has no names for many zones, so a rare one is taken as the source's.
    is_own = zone is None and name not in _AMBIGUOUS and own_zone != "UTC"
    return own_zone if is_own else zone


def zone_in_pattern(spelling: str) -> str | None:
    """The zone that is written into a strftime pattern, if any."""
    literal = re.sub(r"%[-_0.:#]*[0-9]?[A-Za-z%+]", "\0", spelling)
    if (key := re.search(_KEY, literal)) and key[0] in _keys():
        return key[0]
    # After a bare %m or %H, a hyphen and two digits are a day or a minute.
    before = r"(?:(?<=[ (\[])|(?=GMT|UT|\+|-[0-9]{2}:?[0-9]{2})|(?<=%[STR])|(?<=:%M)|(?<=f))"
    if offset := re.search(rf"{before}{_OFFSET}(?![0-9])", spelling.replace("\u2212", "-")):
        return offset[0].strip()
    words = re.findall("[A-Za-z]+", literal)
    names = (w.upper() for w in words if w.upper() in _OFFSETS or re.fullmatch("[A-Z]{2,3}T", w))
    return next(names, None)


@lru_cache(maxsize=4096)
def zone_named(name: str, own_zone: str) -> Zone | None:
    """None if it is unknown or ambiguous. What the source's own zone means by it comes first."""
    if found := re.fullmatch(_OFFSET, name.strip()):
        sign, hours, minutes = found.groups("0")
        return timedelta(hours=int(sign + hours), minutes=int(sign + minutes))
    if "/" in name:
        return name if name in _keys() else None
    own = _abbreviations(own_zone)
    if offsets := own.get(name) or own.get(_ALSO_NAMED.get(name, name)):
        return min(offsets) if len(offsets) == 1 else own_zone
    return _OFFSETS.get(name)


@cache
def _keys() -> set[str]:
    return available_timezones()


@cache
def _abbreviations(key: str) -> dict[str | None, set[timedelta]]:
    found: dict[str | None, set[timedelta]] = {}
    for year in range(1990, datetime.now(UTC).year + 1):
        for month in (1, 7):
            moment = datetime(year, month, 15, tzinfo=ZoneInfo(key))
            found.setdefault(moment.tzname(), set()).add(moment.utcoffset() or timedelta())
    return found
