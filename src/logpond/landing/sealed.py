"""Lines that arrive for a sealed day. They are counted as erased, and nothing of them is kept."""

from collections.abc import Collection, Iterable

from logpond.catalog.days import Audit, Day, DayKey
from logpond.catalog.leases import Lease
from logpond.catalog.ledger import SourceCounts, source_counts
from logpond.project import Project
from logpond.warehouse.change import Change


def audit_late_lines(project: Project, warehouse: Lease, sealed: Collection[DayKey]) -> None:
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
