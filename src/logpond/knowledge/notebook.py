"""Saving what a crawl finds, a few seconds' worth at a time."""

import time

from logpond.catalog.database import HasCatalog
from logpond.knowledge.collecting.records import Collected, save_records
from logpond.knowledge.collecting.runs import Run, save_runs
from logpond.knowledge.crawl.outcome import Result
from logpond.knowledge.instance_base import Instance, load_instances, save_instances
from logpond.knowledge.visits import Visit, save_visits

# A killed crawl repeats no more than this much of its work.
SAVE_EVERY_SECONDS = 2.0


class Notebook:
    def __init__(self, project: HasCatalog) -> None:
        self._project = project
        self.runs: dict[str, Run] = {}
        self._visits: dict[str, Visit] = {}
        self._instances: dict[str, Instance | None] = {}
        self._records: dict[str, Collected] = {}
        self._saved_at = time.monotonic()

    def add(self, visit: Visit, instance: Instance | None) -> None:
        self._visits[visit.url] = visit
        # A URL that gave no page this time keeps its label until that expires.
        if visit.result == Result.FETCHED and (instance or visit.url not in self._instances):
            self._instances[visit.url] = instance
        self._save_if_due()

    def add_record(self, record: Collected) -> None:
        self._records[record.record_id] = record
        self._save_if_due()

    def add_label(self, instance: Instance) -> None:
        """For a URL that was not fetched itself, or that was under another spelling."""
        if _outranks(instance, self._instances.get(instance.url)):
            self._instances[instance.url] = instance

    def close(self) -> None:
        self._save()

    def _save_if_due(self) -> None:
        if time.monotonic() - self._saved_at >= SAVE_EVERY_SECONDS:
            self._save()

    def _save(self) -> None:
        with self._project.catalog.write() as db:
            save_visits(db, self._visits.values())
            kept = load_instances(db, self._instances)
            found = self._instances.items()
            save_instances(db, {url: new for url, new in found if _outranks(new, kept.get(url))})
            changed = save_records(db, self._records.values(), self._project.settings.zone)
            for template, count in changed.items():
                self.runs[template].changed_records += count
            save_runs(db, self.runs.values())
        self._visits, self._instances, self._records = {}, {}, {}
        self._saved_at = time.monotonic()


def _outranks(new: Instance | None, old: Instance | None) -> bool:
    """A template that read the page knows more than a list's item, and an item more than none."""
    if old is None:
        return True
    if new is None:
        return old.method != "item"
    return (new.method, old.method) != ("item", "template")
