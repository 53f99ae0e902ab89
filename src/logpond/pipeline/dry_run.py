"""Saying what a run would do, and changing nothing."""

from collections.abc import Collection, Iterator

from logpond.base.days import describe
from logpond.base.errors import SourceError
from logpond.catalog.database import HasCatalog
from logpond.catalog.ledger import has_delivered, seen_stamps
from logpond.config.project import Source
from logpond.pipeline.plugins import HasPipeline
from logpond.pipeline.run import chosen_days
from logpond.storage.source_files import ready_files
from logpond.storage.sources import open_store


def describe_run(
    project: HasPipeline, days: Collection[str] | None, accept: str | None
) -> Iterator[str]:
    if mismatch := project.find_mismatch():
        raise mismatch
    for source in project.sources.values():
        describe_landing = _describe_topic if source.settings.topic else _describe_files
        yield from describe_landing(project, source)
    keys = chosen_days(project, days, accept) if project.has_catalog else set()
    for dataset in sorted({dataset for dataset, _ in keys}):
        yield f"Would build {dataset}: {describe(dt for name, dt in keys if name == dataset)}."
    which = "the days" if days is None else "those of the named days"
    yield f"Would {'also build' if keys else 'build only'} {which} that new files touch."


def _describe_topic(project: HasCatalog, source: Source) -> Iterator[str]:
    from logpond.landing.kafka.status import topic_status

    if not source.settings.land:
        yield f"{source.name}: live only, so nothing would land."
        return
    status = topic_status(project, source)
    outlook = status.problem or f"would read up to {status.landing_lag:,} new message(s)."
    yield f"{source.name}: {outlook}"


def _describe_files(project: HasCatalog, source: Source) -> Iterator[str]:
    seen: set[int] = set()
    problems: list[str] = []
    had_files = False
    try:
        with open_store(project, source) as store:
            if project.has_catalog:
                with project.catalog.read() as db:
                    seen = seen_stamps(db, source.name)
                    had_files = has_delivered(db, source.name, store.root)
            files = ready_files(store, source.settings, problems.append, had_files=had_files)
            sizes = [file.size for file in files if file.stamp not in seen]
        yield f"{source.name}: would read {len(sizes):,} new file(s), {sum(sizes):,} bytes."
    except SourceError as error:
        problems.append(str(error))
    yield from (f"{source.name}: {problem}" for problem in problems)
