"""Which sources have landed lines, and under which settings those lines were read."""

from sqlalchemy import Connection, select

from logpond.base.errors import SourceError
from logpond.base.fingerprints import fingerprint
from logpond.catalog.database import mark, remove, set_mark
from logpond.catalog.schema import marks
from logpond.config.project import HasSettings, Source

_MARK = "readings of "


def reading_of(source: Source) -> str:
    """A fingerprint of the settings that decide what a line becomes."""
    declared = source.settings.fingerprinted(source.format)
    own = {"encoding", "region", "host", "logger", "drop_params"}
    return fingerprint(
        source.settings.model_dump(include=own) | source.settings.delivery,
        source.settings.kafka.header,
        {key: value for key, value in declared.items() if key not in ("description", "dedupe")},
        source.log_zone,
        source.warehouse_zone,
        source.numbering.prefixed,
    )


def past_readings(db: Connection, source: str) -> set[str]:
    return set((mark(db, _MARK + source) or "").split())


def note_reading(db: Connection, source: Source) -> None:
    readings = past_readings(db, source.name) | {reading_of(source)}
    set_mark(db, _MARK + source.name, " ".join(sorted(readings)))


def note_redo(db: Connection, source: Source) -> None:
    """A redo has named the files that it could not read again, and another would not help them."""
    if past_readings(db, source.name):
        set_mark(db, _MARK + source.name, reading_of(source))


def forget_readings(db: Connection, source: str) -> None:
    remove(db, marks, [{"name": _MARK + source}])


def move_readings(db: Connection, old: str, new: str) -> None:
    db.execute(marks.update().filter_by(name=_MARK + old).values(name=_MARK + new))


def former_sources(db: Connection, project: HasSettings) -> list[str]:
    """The sources that have landed lines, and are no longer in the settings."""
    return sorted(landed_sources(db) - project.sources.keys())


def renamed_error(what: str, former: str, source: str) -> SourceError:
    return SourceError(
        f"{what} has already landed under the name '{former}', which is no longer in the "
        f"settings. Nothing was landed, as it would count twice. If '{former}' was renamed, run "
        f"`logpond rename-source {former} {source}`. If its rows should go instead, run "
        f"`logpond land --drop {former}`."
    )


def landed_sources(db: Connection) -> set[str]:
    found = db.execute(select(marks.c.name).where(marks.c.name.startswith(_MARK)))
    return {row.name.removeprefix(_MARK) for row in found}
