"""Naming the format that would read a source whose lines are mostly rejects."""

import logging
from collections.abc import Iterator

from logpond.base.errors import LogpondError
from logpond.catalog.builds import Build
from logpond.catalog.days import DayKey
from logpond.config.project import Source
from logpond.landing.detection import (
    LINES_OF_EACH,
    better_format,
    better_format_of_rejects,
    sample_of,
)
from logpond.storage.sources import open_store
from logpond.warehouse.engine import HasWarehouse
from logpond.warehouse.quoting import quoting_for
from logpond.warehouse.tables import REJECTS

log = logging.getLogger(__name__)


def format_advice(project: HasWarehouse, build: Build) -> Iterator[tuple[DayKey, str]]:
    """A source is looked at once, on the last such day, and the advice goes to each of them."""
    wrong = [each for each in build.pins.counts if each.rejected > each.good_records]
    for name in sorted({each.source for each in wrong} & project.sources.keys()):
        keys = sorted((each.dataset, each.dt) for each in wrong if each.source == name)
        try:
            advice = _advice(project, project.sources[name], keys[-1][1])
        except LogpondError as error:
            log.warning("Could not try other formats on '%s': %s", name, error)
            continue
        if advice:
            redo = f"To use that, change logpond.yml and run `logpond land --redo {name}`"
            yield from ((key, f"{advice} {redo}") for key in keys)


def _advice(project: HasWarehouse, source: Source, dt: str) -> str | None:
    quoted = quoting_for(project.settings.engine)
    file, line, of = map(quoted.name, ("file", "line", "source"))
    sql = (
        f"select {file}, {line} from {REJECTS.qualified} "
        f"where dt = {quoted.text(dt)} and {of} = {quoted.text(source.name)} limit {LINES_OF_EACH}"
    )
    with project.engine.query(sql) as result:
        rejects = list(result.rows)
    # A file has its header and its wrapper too, but it may be gone.
    if not source.settings.topic:
        with open_store(project, source) as store:
            if sample := sample_of(store, {path for path, _ in rejects}, log.debug):
                return better_format(sample, source)
    return better_format_of_rejects([text for _, text in rejects if text], source)
