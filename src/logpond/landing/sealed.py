"""Sealed days, whose marts can never be built again.

Lines that arrive for one are counted as erased, and nothing of them is kept. So a redo must not
move a line onto such a day, where it would vanish, nor off it, where it would count twice.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
from sqlalchemy import Connection

from logpond.catalog.database import HasCatalog
from logpond.catalog.days import Audit, Day, DayKey, load_days
from logpond.catalog.leases import Lease
from logpond.catalog.ledger import Content, SourceCounts, Tally, source_counts
from logpond.config.project import Source
from logpond.landing.batch import BatchReader
from logpond.landing.identity import Sighting
from logpond.landing.line_counts import LineCounter
from logpond.landing.lines import LineReader
from logpond.landing.plans import PlannedFile
from logpond.parsing.parser import parse_chunk
from logpond.storage.source_files import FileStore
from logpond.warehouse.change import Change
from logpond.warehouse.engine import HasWarehouse


def sealed_days(db: Connection) -> set[DayKey]:
    return {key for key, day in load_days(db).items() if day.sealed}


def moves_beside_sealed(
    before: Iterable[Mapping[DayKey, Tally]], after: Mapping[DayKey, int], sealed: set[DayKey]
) -> bool:
    """Whether lines that have landed fall on other days now, one of their days being sealed."""
    tallies = [each for by_day in before for each in by_day.items()]
    counts: Counter[DayKey] = Counter()
    for key, tally in tallies:
        counts[key] += tally.records_read
    # After one redo, the rows that are in a sealed day's marts count as erased.
    has_rows = any(tally.rows_landed or tally.erased for _, tally in tallies)
    return has_rows and counts != Counter(after) and not sealed.isdisjoint([*counts, *after])


def moving_beside_sealed(
    project: HasCatalog,
    source: Source,
    store: FileStore,
    contents: Sequence[Content],
    tallies: Mapping[int, Mapping[DayKey, Tally]],
    readable: Sequence[Sighting],
) -> list[Content]:
    """The contents that a redo must leave. If days are sealed, the files are parsed for this."""
    with project.catalog.read() as db:
        sealed = sealed_days(db)
    datasets = {source.format.dataset, *(key[0] for by_day in tallies.values() for key in by_day)}
    if not any(dataset in datasets for dataset, _ in sealed):
        return []
    by_identity = {content.identity: content for content in contents}
    held, files = {}, []
    for number, seen in enumerate(readable):
        ends = {text: stop for text, stop in seen.texts.items() if text in by_identity}
        if ends:
            held[number] = [by_identity[text] for text in ends]
            # What a file has gained since is new, wherever it falls.
            last = max(ends, key=lambda text: (ends[text], text))
            landed = replace(seen, identity=last) if ends[last] == last[0] else seen
            files.append(landed.planned(number, source.warehouse_zone))
    now = dict(_lines_by_day(source, store, files))
    return [
        content
        for number, own in held.items()
        if number not in now
        or moves_beside_sealed((tallies[each.file_id] for each in own), now[number], sealed)
        for content in own
    ]


def _lines_by_day(
    source: Source, store: FileStore, files: Sequence[PlannedFile]
) -> Iterator[tuple[int, dict[DayKey, int]]]:
    reader = BatchReader(store, LineReader(source), lambda amount: None)
    with TemporaryDirectory() as spool:
        counter = LineCounter(Path(spool))
        for chunk in reader.chunks(files):
            # Only counts are wanted, and no logged text may be left in a temporary folder.
            counter.add(parse_chunk(chunk, source).with_columns(line=pl.lit("")))
        for _ in counter.settle(reader.read):
            pass
    for file in map(counter.landed, reader.read):
        yield (
            file.content.file_id,
            {(source.format.dataset, t.dt): t.records_read for t in file.tallies},
        )


def audit_late_lines(project: HasWarehouse, warehouse: Lease, sealed: Collection[DayKey]) -> None:
    """No build will audit these days again, so their last audits take in what was read since."""
    if not sealed:
        return
    dts = {dt for _, dt in sealed}
    change = Change(project, warehouse, dts)
    with project.catalog.read() as db:
        counts = source_counts(db, dts)
    for key in sealed:
        of_day = (each for each in counts if (each.dataset, each.dt) == key)
        change.days[key] = _with_late_lines(change.days[key], of_day)
    with change.commit():
        pass


def _with_late_lines(day: Day, counts: Iterable[SourceCounts]) -> Day:
    if day.publication is None:
        return day
    audits = {audit.source: audit for audit in day.publication.audit}
    for each in counts:
        audit = audits.get(each.source, Audit(source=each.source))
        late = max(0, each.records_read - audit.records_read)
        audits[each.source] = audit.changed(
            records_read=audit.records_read + late, erased=audit.erased + late
        )
    return day.changed(publication=day.publication.changed(audit=tuple(audits.values())))
