"""The users, devices and cells files, as tables with one row per key."""

import logging
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from logpond.base.errors import InputError
from logpond.base.sheets import Row, key_heading, read_list, read_sheet
from logpond.config.project import HasSettings
from logpond.interests.subscribers import HEADINGS, checked_subscriber, keys_of, unwrapped

log = logging.getLogger(__name__)

Record = dict[str, str | float | None]

USER_TEXTS = ("gender", "occupation", "education")
DEVICE_TEXTS = ("kind", "brand", "size")
# Each is searched for in every distinct user agent.
MOST_AGENTS = 1000
OLDEST = 150

_MISSING = {"", "-", "?", "n/a", "#n/a", "nan", "null", "\\n", "unknown"}
_DECIMAL = re.compile(r"[0-9]+([.,][0-9]{1,2})?")


@dataclass(frozen=True)
class _File:
    path: Path
    key: str
    rows: list[Row]


def read_users(project: HasSettings) -> list[Record]:
    if not (file := _read(project, "users", HEADINGS, ("age", *USER_TEXTS))):
        return []
    records: Iterator[tuple[Row, Record]] = (
        (row, {"subscriber_key": key, "age": _age(file, row), **_texts(row, USER_TEXTS)})
        for row in file.rows
        if (typed := checked_subscriber(row.cells[file.key], file.path, row.line_no))
        for key in sorted(keys_of(typed, project.numbering))
    )
    return _last_of_each(file, records, "subscriber_key")


def read_cells(project: HasSettings) -> list[Record]:
    if not (file := _read(project, "cells", ("cell",), ("place",))):
        return []
    records = ((row, _texts(row, ("place",)) | {"cell": _key(row, "cell")}) for row in file.rows)
    return _last_of_each(file, records, "cell")


def read_devices(project: HasSettings) -> list[Record]:
    if not (file := _read(project, "devices", ("device_id", "user_agent"), DEVICE_TEXTS)):
        return []
    by_id = _last_of_each(file, _devices(file, "device_id", "id"), "device_key")
    if (pseudonyms := project.pseudonyms).key:
        by_id = [
            device | {"device_key": pseudonyms.of(spelling)}
            for device in by_id
            for spelling in {str(device["device_key"]), str(device["device_key"]).upper()}
        ]
    by_agent = _last_of_each(file, _devices(file, "user_agent", "agent"), "device_key")
    if len(by_agent) > MOST_AGENTS:
        raise InputError(
            f"{file.path} has over {MOST_AGENTS:,} user agents. List only the part that names "
            "the device, such as 'iPad', or list devices by device_id."
        )
    return by_id + by_agent


def _devices(file: _File, column: str, matched_by: str) -> Iterator[tuple[Row, Record]]:
    for row in file.rows:
        key = _key(row, column)
        if key and matched_by == "id":
            key = unwrapped(key, file.path, row.line_no)
        facts = {f"device_{name}": value for name, value in _texts(row, DEVICE_TEXTS).items()}
        yield row, {"matched_by": matched_by, "device_key": key, **facts}


def _read(
    project: HasSettings, name: str, keys: Sequence[str], facts: Sequence[str]
) -> _File | None:
    reference = project.settings.reference
    if (given := getattr(reference, name)) is None:
        return None
    path = project.root / given
    key = key_heading(path, read_list(path, reference.encoding), keys) or keys[0]
    sheet = read_sheet(path, [key], reference.encoding)
    if not set(facts) & set(sheet.columns):
        raise InputError(f"{path} has none of the columns {', '.join(facts)}. Check its header.")
    if unused := [column for column in sheet.columns if column not in (*keys, *facts)]:
        log.info("%s: not using %s. It can have: %s.", path, ", ".join(unused), ", ".join(facts))
    return _File(path, key, sheet.rows)


def _last_of_each(file: _File, records: Iterable[tuple[Row, Record]], key: str) -> list[Record]:
    """One record a key, so that a join can never multiply rows."""
    kept: dict[object, Record] = {}
    conflicts = set()
    for row, record in records:
        if record[key]:
            if kept.get(record[key], record) != record:
                conflicts.add(row.line_no)
            kept[record[key]] = record
    if conflicts:
        log.warning(
            "%s: %d row(s) repeat a key with other values, first on line %d. The last one counts.",
            *(file.path, len(conflicts), min(conflicts)),
        )
    return list(kept.values())


def _key(row: Row, column: str) -> str:
    return unicodedata.normalize("NFC", row.cells.get(column, "")).lower()


def _texts(row: Row, columns: Sequence[str]) -> Record:
    return {column: _text(row.cells.get(column, "")) for column in columns}


def _text(cell: str) -> str | None:
    """One spelling for `Male` and `MALE`, and for `6,1` and `6.10`: each is a branch otherwise."""
    text = " ".join(unicodedata.normalize("NFKC", cell).lower().split())
    if _DECIMAL.fullmatch(text):
        return repr(float(text.replace(",", "."))).removesuffix(".0")
    return None if text in _MISSING else text


def _age(file: _File, row: Row) -> float | None:
    if (text := _text(row.cells.get("age", ""))) in (None, "na"):
        return None
    if text and _DECIMAL.fullmatch(text) and float(text) <= OLDEST:
        return float(text)
    raise InputError(
        f"{file.path}, line {row.line_no}: the age {row.cells['age'][:60]!r} is not a number of "
        f"years from 0 to {OLDEST}. Correct it, or leave it empty."
    )
