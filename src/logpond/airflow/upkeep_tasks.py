"""Erasure, retention and compaction as Airflow tasks."""

import logging
from datetime import UTC, datetime

from airflow.sdk import TriggerRule, task

from logpond.api.project import Project
from logpond.base.days import describe

log = logging.getLogger(__name__)


@task
def finish_erasures() -> None:
    """Complete any `logpond forget` that was interrupted. Catch-up then rebuilds its days."""
    from logpond.privacy import erasure

    erasure.finish_erasures(Project.from_environment())


@task(trigger_rule=TriggerRule.ALL_DONE)
def expire() -> None:
    """Drop the days that `retention` has run out for, and seal those that lose landed rows."""
    from logpond.maintenance import retention

    expiry = retention.expire(Project.from_environment(), datetime.now(UTC))
    for table, dt in expiry.partitions:
        log.info("Dropped %s of %s.", dt, table)
    if expiry.postponed:
        log.warning("Kept until they are built: %s.", describe(expiry.postponed))


@task(trigger_rule=TriggerRule.ALL_DONE)
def compact() -> None:
    """Merge the small landed files of settled days, and delete versions that were replaced."""
    from logpond.maintenance import compaction

    for partition in compaction.compact(Project.from_environment(), datetime.now(UTC)):
        log.info("Merged the small files of %s for %s.", partition.table_name, partition.dt)
