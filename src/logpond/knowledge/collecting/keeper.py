"""Deciding which of a template's records to keep, and giving their labels to their URLs."""

import time
from collections.abc import Callable
from dataclasses import replace

from logpond.catalog.database import HasCatalog
from logpond.knowledge.collecting.records import Identities, known_digests
from logpond.knowledge.collecting.runs import Run
from logpond.knowledge.crawl.outcome import Outcome
from logpond.knowledge.instance_base import Instance
from logpond.knowledge.landed_urls import as_logged
from logpond.knowledge.notebook import Notebook
from logpond.knowledge.recognise.template_folder import template_name
from logpond.knowledge.recognise.templates import Fields, Label, Record, Template, extra_of

DetailReader = Callable[[str, Template], Fields | Outcome]


class StopError(Exception):
    """A record has met the template's stop condition. The message says which."""


class Keeper:
    """One template's records in one run."""

    def __init__(self, project: HasCatalog, template: Template, notebook: Notebook) -> None:
        self._project, self._notebook, self.template = project, notebook, template
        name = template_name(project, template.path)
        self.run = Run(name)
        self._identities = Identities(name, template)
        self.stops_at_known = False
        self._taken: set[str] = set()
        self.content = self._identities.content

    def keep(self, url: str, listed: Record, read_detail: DetailReader | None = None) -> None:
        """Its detail page is fetched only if what the list shows has not ruled it out."""
        unkeyed = self._identities.without_key(url, listed)
        if not self._passes(listed):
            return
        record, is_whole = listed, True
        record_id = self._identities.by_key(listed)
        is_named = record_id is not None or set(self.template.spec.key) <= listed.fields.keys()
        if is_named and not self._is_first(record_id or unkeyed):
            return
        if read_detail and self.template.spec.detail_fields:
            record, is_whole = self._with_detail(listed, read_detail)
            if not self._passes(record):
                return
        record_id = record_id or self._identities.by_key(record) or unkeyed
        if not is_named and not self._is_first(record_id):
            return
        self.run.note_record(record.fields)
        # A detail page that is down today must not wipe out what it gave before.
        if is_whole or not self._is_known(record_id):
            self._notebook.add_record(self._identities.collected(record_id, url, record))
            self.label_detail(record)

    def label_detail(self, record: Record) -> None:
        if record.detail_url and (label := self.template.label_of(record.fields)):
            for url in as_logged(self._project, record.detail_url):
                instance = self.instance(url, label, extra_of(record.fields))
                self._notebook.add_label(replace(instance, method="item"))

    def instance(self, url: str, label: Label, extra: Fields) -> Instance:
        return Instance(
            url=url,
            **vars(label),
            method="template",
            recogniser=self.template.path.name,
            confidence=1.0,
            extra=extra,
            crawled_at=time.time(),
        )

    def _passes(self, record: Record) -> bool:
        stop = self.template.spec.stop.when
        if stop and stop.field in record.fields and stop.holds(record.fields):
            raise StopError(f"It stopped at a record whose {stop.field} met the condition.")
        return self.template.accepts(record.fields)

    def _is_first(self, record_id: str) -> bool:
        if record_id in self._taken:
            return False
        if self.stops_at_known and self._is_known(record_id):
            raise StopError("It stopped at a record that it had collected before.")
        self._taken.add(record_id)
        return True

    def _is_known(self, record_id: str) -> bool:
        with self._project.catalog.read() as db:
            return bool(known_digests(db, [record_id]))

    def _with_detail(self, listed: Record, read_detail: DetailReader) -> tuple[Record, bool]:
        none: Fields = dict.fromkeys(self.template.spec.detail_fields, ())
        found = read_detail(listed.detail_url, self.template) if listed.detail_url else none
        if isinstance(found, Outcome):
            self.run.note_failure(found)
            return replace(listed, fields={**listed.fields, **none}), False
        return replace(listed, fields={**listed.fields, **found}), True
