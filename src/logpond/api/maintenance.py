"""Erasure, retention and compaction: as one command, and as steps for a scheduler."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime

from logpond.api.project import Project
from logpond.base.days import describe
from logpond.base.progress import Progress
from logpond.catalog.erasures import unfinished_erasures
from logpond.pipeline.run import after_publishing

log = logging.getLogger(__name__)

# What is done, to what, and on which days.
Action = tuple[str, str, str]


def maintain(project: Project, progress: Progress, *, confirm: bool) -> tuple[list[Action], bool]:
    """What was done, or without `confirm` would be, and whether it all succeeded."""
    from logpond.maintenance import compaction, retention, timestamps
    from logpond.privacy import erasure

    now = datetime.now(UTC)
    with project.catalog.read() as db:
        erasures = unfinished_erasures(db)
    if confirm:
        reencoded = timestamps.reencode_days(project, progress)
        if erasures and erasure.finish_erasures(project, progress):
            log.info("Totals count the erased people until `logpond run` builds their days again.")
        expiry, merged = retention.expire(project, now), compaction.compact(project, now, progress)
    else:
        reencoded = timestamps.days_to_reencode(project)
        expiry = retention.plan_expiry(project, now)
        merged = compaction.plan_compaction(project, now)
    if expiry.postponed:
        log.warning("Kept until they are built: %s. Run `logpond run`.", describe(expiry.postponed))
    actions = [
        *_by_name(
            "rewrite",
            ((f"timestamps as {project.settings.hive.timestamps}", dt) for dt in reencoded),
        ),
        *(("finish", f"erasure {each.erasure_id}", "") for each in erasures),
        *_by_name("drop", expiry.partitions),
        *_by_name("mark as expired", expiry.sealed),
        *_by_name("compact", (p.key for p in merged if p.key not in expiry.partitions)),
    ]
    # Even with no actions: a target that was down last time still holds the days that expired then.
    if confirm and after_publishing(project, progress):
        return actions, False
    with project.catalog.read() as db:
        if is_stuck := confirm and erasures and unfinished_erasures(db):
            log.error("An erasure could not be finished. `logpond doctor` says why.")
    return actions, not is_stuck


def finish_erasures(project: Project) -> None:
    """Complete any `logpond forget` that was interrupted. Catch-up then rebuilds its days."""
    from logpond.privacy import erasure

    erasure.finish_erasures(project)


def expire(project: Project) -> None:
    """Drop the days that `retention` has run out for, and seal those that lose landed rows."""
    from logpond.maintenance import retention

    expiry = retention.expire(project, datetime.now(UTC))
    for table, dt in expiry.partitions:
        log.info("Dropped %s of %s.", dt, table)
    if expiry.postponed:
        log.warning("Kept until they are built: %s.", describe(expiry.postponed))


def compact(project: Project) -> None:
    """Merge the small landed files of settled days, and delete versions that were replaced."""
    from logpond.maintenance import compaction

    for partition in compaction.compact(project, datetime.now(UTC)):
        log.info("Merged the small files of %s for %s.", partition.table_name, partition.dt)


def _by_name(verb: str, keys: Iterable[tuple[str, str]]) -> list[Action]:
    days = defaultdict(list)
    for name, dt in keys:
        days[name].append(dt)
    return [(verb, name, describe(dts)) for name, dts in sorted(days.items())]
