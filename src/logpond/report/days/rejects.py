"""Samples of a day's rejects, which are all that the page needs the engine for."""

from collections import defaultdict
from typing import NamedTuple

from logpond.pipeline.status import day_statuses
from logpond.report.figures import fetch_all, query_text
from logpond.report.masking import mask
from logpond.warehouse.engine import HasWarehouse
from logpond.warehouse.quoting import quoting_for

LINES_EACH, MOST_LINES = 3, 30


class Sample(NamedTuple):
    source: str
    reason: str
    file: str
    records: int
    line_no: int
    excerpt: str


def reject_samples(project: HasWarehouse, dataset: str, dt: str) -> list[list[Sample]]:
    """A few lines for each reason and file, the commonest first."""
    sources = [
        quoting_for(project.settings.engine).text(source["source"])
        for day in day_statuses(project, [dt])
        for each in day["datasets"]
        for source in each["sources"]
        if each["dataset"] == dataset and source["rejected"]
    ]
    if not sources:
        return []
    sql = query_text(
        "day_rejects", dt=dt, sources=", ".join(sources), each=LINES_EACH, most=MOST_LINES
    )
    groups = defaultdict(list)
    for sample in sorted(fetch_all(project.engine, {Sample: sql}, mask)[Sample]):
        groups[sample.source, sample.reason, sample.file, sample.records].append(sample)
    return sorted(groups.values(), key=lambda group: -group[0].records)
