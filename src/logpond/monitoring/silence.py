"""One notice when a source goes quiet, and one when it returns.

The catalog holds each source's latest silence, with what each channel has been told of it. So
whichever run comes next sends what is left, be it from cron or from Airflow.
"""

import logging
from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import Connection

from logpond.base.errors import LogpondError
from logpond.catalog.database import HasCatalog, Record, mark, remove, set_mark
from logpond.catalog.leases import lease
from logpond.catalog.schema import marks
from logpond.config.project import HasSettings, Source
from logpond.config.settings import Level
from logpond.landing.arrivals import SILENCE, load_arrival
from logpond.monitoring.freshness import (
    is_silent,
    length_of,
    load_freshness,
    local_time,
    quiet_since,
    start_waiting,
)
from logpond.monitoring.notices import Channel, Notice, channel_keys

log = logging.getLogger(__name__)

LEVEL: Level = "warning"


class Silence(Record):
    since: float
    # The arrival before it, if one is known, and that in words.
    after: float | None
    last_record: str
    ended_at: float | None = None
    # The channels that know that it began, and those that have yet to hear that it ended.
    told: frozenset[str] = frozenset()
    awaiting_end: frozenset[str] = frozenset()


def tell_of_silence(project: HasCatalog, channels: Sequence[Channel], looked_at: float) -> None:
    """Judge the sources as of `looked_at`, when landing began, since the run may have been long.

    What goes wrong is only logged.
    """
    watched = [source for source in project.sources.values() if source.settings.expect_every]
    wanted = [channel for channel in channels if LEVEL in channel.when]
    try:
        start_waiting(project)
        _forget_unwatched(project)
        for source in watched:
            # A source may have come back and gone quiet again since the last run.
            _note_end(project, source)
            _tell(project, source, wanted)
            if _note_start(project, source, looked_at):
                _tell(project, source, wanted)
    except LogpondError as error:
        log.warning("The sources could not be checked for silence. %s", error)


def _forget_unwatched(project: HasCatalog) -> None:
    """Or a source whose `expect_every` is put back would be told of an old silence."""
    others = [source for source in project.sources.values() if not source.settings.expect_every]
    with project.catalog.read() as db:
        left = [source for source in others if _load(db, source)]
    for source in left:
        with project.catalog.write() as db:
            _save(db, source, None)


def _note_start(project: HasCatalog, source: Source, looked_at: float) -> bool:
    with project.catalog.write() as db:
        arrival, known = load_arrival(db, source.name), _load(db, source)
        if not is_silent(source, arrival, looked_at):
            return False
        last_record = load_freshness(db, source, looked_at).last_record
        if is_new := known is None or known.ended_at is not None:
            since = quiet_since(source, arrival)
            _save(
                db, source, Silence(since=since, after=arrival.arrived_at, last_record=last_record)
            )
    log.warning("%s is silent: %s.", source.name, last_record)
    return is_new


def _note_end(project: HasCatalog, source: Source) -> None:
    keys = frozenset(channel_keys(project.settings, LEVEL))
    with project.catalog.write() as db:
        if (silence := _load(db, source)) is None:
            return
        arrived_at = load_arrival(db, source.name).arrived_at
        if silence.ended_at is not None:
            _save(db, source, silence.changed(awaiting_end=silence.awaiting_end & keys))
        elif arrived_at and arrived_at > (silence.after or 0):
            _save(db, source, silence.changed(ended_at=arrived_at, awaiting_end=keys))
            log.info("%s is delivering again.", source.name)
        elif source.is_retired:
            _save(db, source, None)


def _tell(project: HasCatalog, source: Source, channels: Sequence[Channel]) -> None:
    for channel in channels:
        if _next_notice(project, source, channel) is None:
            continue
        with lease(project.catalog, channel.lease_name):
            while (due := _next_notice(project, source, channel)) and channel.send(due[1]):
                _note_told(project, source, channel, *due)


def _next_notice(
    project: HasCatalog, source: Source, channel: Channel
) -> tuple[Silence, Notice] | None:
    with project.catalog.read() as db:
        silence = _load(db, source)
    if silence is None or (silence.ended_at and channel.key not in silence.awaiting_end):
        return None
    if channel.key not in silence.told:
        return silence, _went_quiet(project, source, silence)
    if silence.ended_at:
        return silence, _came_back(project, source, silence.since, silence.ended_at)
    return None


def _note_told(
    project: HasCatalog, source: Source, channel: Channel, silence: Silence, notice: Notice
) -> None:
    with project.catalog.write() as db:
        if (latest := _load(db, source)) is None or latest.since != silence.since:
            return
        awaiting_end = (
            latest.awaiting_end - {channel.key} if notice.resolved else latest.awaiting_end
        )
        _save(
            db, source, latest.changed(told=latest.told | {channel.key}, awaiting_end=awaiting_end)
        )


def _went_quiet(project: HasSettings, source: Source, silence: Silence) -> Notice:
    limit = length_of(source.settings.expect_every or timedelta())
    return Notice(
        LEVEL,
        f"{project.root.name}: source {source.name} is silent",
        f"{source.name} should deliver a record at least every {limit}, and {silence.last_record}. "
        "Check what writes and ships its logs. If it has ended for good, set its 'until'.",
    )


def _came_back(project: HasSettings, source: Source, since: float, ended_at: float) -> Notice:
    return Notice(
        LEVEL,
        f"{project.root.name}: source {source.name} is back",
        f"A record of {source.name} arrived at {local_time(source, ended_at)}, after "
        f"{length_of(timedelta(seconds=ended_at - since))} without one.",
        resolved=True,
    )


def _load(db: Connection, source: Source) -> Silence | None:
    stored = mark(db, SILENCE + source.name)
    return Silence.model_validate_json(stored) if stored else None


def _save(db: Connection, source: Source, silence: Silence | None) -> None:
    if silence and (silence.awaiting_end or not silence.ended_at):
        set_mark(db, SILENCE + source.name, silence.model_dump_json())
    else:
        remove(db, marks, [{"name": SILENCE + source.name}])
