"""Released modules and names that have moved. Each can still be imported from its old place."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any, ClassVar

# From the old place to the new one, below `logpond`. A module's line stands for all of its names
# that have no `module:name` line of their own.
MOVED = {
    "airflow.access:OWN_PAGE_HEADER": "api.own_page:OWN_PAGE_HEADER",
    "airflow.export_tasks": "airflow.tasks",
    "airflow.interest_tasks": "airflow.tasks",
    "airflow.knowledge_tasks": "airflow.tasks",
    "airflow.macros": "airflow.plugin",
    "airflow.markers": "airflow.tasks",
    "airflow.notices:CHECKS_QUOTED": "monitoring.runs:CHECKS_QUOTED",
    "airflow.notices:LONGEST_TEXT": "monitoring.notices:LONGEST_TEXT",
    "airflow.notices:Notice": "monitoring.notices:Notice",
    "airflow.requests": "airflow.run_days",
    "airflow.tasks:start_builds": "api.steps:start_builds",
    "airflow.upkeep_tasks": "airflow.tasks",
    "airflow.views": "airflow.plugin",
    "bundled": "base.bundled",
    "calls.lookup:calls_of": "api.released:calls_of",
    "calls.numbers": "config.phone_numbers",
    "calls.numbers:Numbering": "config.subscriber_ids:SubscriberIds",
    "calls.numbers:numbering_of": "config.subscriber_ids:subscriber_ids",
    "calls.references": "calls.plugin",
    "catalog.announcements": "catalog.days",
    "catalog.record": "catalog.database",
    "cli.calls": "cli.query",
    "cli.crawl:template": "cli.templates:app",
    "cli.crawl:try_template": "cli.templates:try_template",
    "cli.groups": "cli.main",
    "cli.query:sql": "cli.sql:sql",
    "cli.stream": "cli.pipeline",
    "cli.upkeep": "cli.maintenance",
    "config.airflow": "config.settings",
    "config.exports": "config.settings",
    "config.privacy": "config.settings",
    "connections": "config.connections",
    "datasets": "config.datasets",
    "datasets.model_files": "pipeline.model_files",
    "datasets.model_tables": "pipeline.model_tables",
    "datasets.search_forms": "pipeline.references",
    "datasets.search_forms:REFERENCES": "pipeline.references:SEARCH_FORMS",
    "days": "base.days",
    "demo.cluster": "demo.project",
    "demo.interests:show_audience": "cli.demo:show_audience",
    "demo.tour": "cli.demo",
    "errors": "base.errors",
    "export.batches": "export.extracts",
    "export.debts": "export.pending",
    "export.debts:Debt": "export.pending:PendingExport",
    "export.debts:doubt": "api.released:doubt",
    "export.debts:doubt_table": "export.pending:mark_table_unconfirmed",
    "export.debts:settle": "api.released:settle",
    "export.debts:table_debts": "export.pending:pending_exports",
    "export.dialects": "export.databases",
    "export.dialects:Dialect": "export.databases:Database",
    "export.send:Project": "api.project:Project",
    "export.send:owe_again": "export.send:mark_unsent",
    "export.send:send_exports": "pipeline.run:after_publishing",
    "export.sender": "export.transfer",
    "export.sender:send_debts": "export.transfer:send_pending",
    "export.sender:settle": "export.transfer:record_sent",
    "export.status": "export.pending",
    "fingerprints": "base.fingerprints",
    "interests.tree.dialects": "warehouse.quoting",
    "interests.tree.dialects:Dialect": "warehouse.quoting:Quoting",
    "interests.tree.dialects:dialect_of": "warehouse.quoting:quoting_for",
    "knowledge.harvest:SAVE_EVERY_SECONDS": "knowledge.notebook:SAVE_EVERY_SECONDS",
    "knowledge.recognise.extraction": "knowledge.recognise.templates",
    "knowledge.recognise.links": "knowledge.recognise.templates",
    "knowledge.recognise.urls": "knowledge.recognise.templates",
    "knowledge.references": "knowledge.plugin",
    "knowledge.review:ORIGIN": "knowledge.labelling:ORIGIN",
    "knowledge.review:add_label": "knowledge.labelling:add_label",
    "knowledge.review:undo_label": "knowledge.labelling:undo_label",
    "knowledge.rule_base:Rule": "catalog.rules:Rule",
    "knowledge.rule_base:VERSION": "catalog.rules:VERSION",
    "knowledge.rule_base:load_rules": "catalog.rules:load_rules",
    "knowledge.rule_index": "knowledge.rule_base",
    "landing.accounts": "landing.line_counts",
    "landing.accounts:Accounts": "landing.line_counts:LineCounter",
    "landing.drop": "landing.sources",
    "landing.files": "storage.source_files",
    "landing.files:date_in_path": "base.days:date_in_path",
    "landing.messages": "landing.reports",
    "landing.parse": "parsing",
    "landing.parse.cells": "parsing.cells",
    "landing.parse.chunks": "parsing.chunks",
    "landing.parse.chunks:Surroundings": "parsing.chunks:LineContext",
    "landing.parse.delimited": "parsing.delimited",
    "landing.parse.headers": "parsing.header_rows",
    "landing.parse.headings": "parsing.column_names",
    "landing.parse.http": "parsing.http",
    "landing.parse.json_lines": "parsing.json_lines",
    "landing.parse.log4j": "parsing.log4j",
    "landing.parse.parser": "parsing.parser",
    "landing.parse.splitting": "parsing.parser",
    "landing.parse.times": "parsing.times",
    "landing.parse.urls": "parsing.urls",
    "landing.parse.values": "parsing.values",
    "landing.pieces": "base.byte_streams",
    "landing.planning": "landing.new_files",
    "landing.plans:LandingReport": "landing.reports:LandingReport",
    "landing.reading:LONGEST_LINE": "config.formats:LONGEST_LINE",
    "landing.stores": "storage.sources",
    "landing.stores.addresses": "storage.sources",
    "landing.stores.ftp": "storage.ftp",
    "landing.stores.ftp:FtpServer": "storage.ftp:FtpFileSystem",
    "landing.stores.hdfs": "storage.hdfs",
    "landing.stores.hdfs:HdfsServer": "storage.hdfs:HdfsFileSystem",
    "landing.stores.local": "storage.local",
    "landing.stores.remote": "storage.stores",
    "landing.stores.remote:RemoteStore": "storage.stores:Store",
    "landing.stores.server": "storage.filesystem",
    "landing.stores.server:Server": "storage.filesystem:FileSystem",
    "landing.stores.session": "storage.session",
    "landing.stores.session:T": "base.retries:Result",
    "landing.stores.sftp": "storage.sftp",
    "landing.stores.sftp:SftpServer": "storage.sftp:SftpFileSystem",
    "pipeline.dbt_workspace": "pipeline.transform",
    "pipeline.expectations": "pipeline.validator",
    "pipeline.expectations:Judge": "pipeline.validator:Validator",
    "pipeline.references:REFERENCE_SETS": "api.released:REFERENCE_SETS",
    "pipeline.references:reference_inputs": "api.released:reference_inputs",
    "pipeline.references:reference_sets": "api.released:reference_sets",
    "pipeline.transform:CACHED_PARSES": "pipeline.dbt.process:CACHED_PARSES",
    "pipeline.transform:FULL_DISK_BYTES": "pipeline.dbt.process:FULL_DISK_BYTES",
    "pipeline.transform:PARSED": "pipeline.dbt.process:PARSED",
    "pipeline.transform:PING_SECONDS": "config.hive:IDLE_SESSION_SECONDS",
    "privacy.forgotten": "landing.forgotten",
    "privacy.key": "catalog.identity",
    "privacy.pseudonyms": "config.subscriber_ids",
    "privacy.screening": "landing.forgotten",
    "privacy.screening:pseudonymised": "parsing.parser:pseudonymised",
    "progress": "base.progress",
    "project": "api.project",
    "project:Source": "config.project:Source",
    "report.health:Objection": "report.health:FailedCheck",
    "report.health:accounts": "report.health:record_counts",
    "report.health:objections": "report.health:failed_checks",
    "report.lineage": "report.sites",
    "report.review": "api.review_page",
    "report.review:ORIGIN": "knowledge.review:ORIGIN",
    "report.review:add_label": "knowledge.review:add_label",
    "report.review:undo_label": "knowledge.review:undo_label",
    "report.union": "report.figures",
    "scaffold": "api.scaffold",
    "sheets": "base.sheets",
    "stream.checkpoints": "stream.output",
    "stream.client": "landing.kafka.client",
    "stream.compaction": "landing.kafka.commit",
    "stream.consumer:Pulse": "stream.consumer:Heartbeat",
    "stream.drain": "landing.kafka.drain",
    "stream.group": "landing.kafka.status",
    "stream.haul": "landing.kafka.messages",
    "stream.haul:Haul": "landing.kafka.messages:LineBuffer",
    "stream.landing": "landing.kafka.commit",
    "stream.messages": "landing.kafka.messages",
    "stream.offsets": "landing.kafka.offsets",
    "stream.offsets:Bookmarks": "landing.kafka.offsets:LandedOffsets",
    "stream.positions": "landing.kafka.positions",
    "stream.reader": "landing.kafka.reader",
    "stream.schema": "catalog.schema",
    "stream.schema:consumers": "catalog.schema:kafka_consumers",
    "stream.schema:landings": "catalog.schema:kafka_landings",
    "stream.schema:offsets": "catalog.schema:kafka_offsets",
    "stream.status": "landing.kafka.status",
    "stream.wrapper": "landing.kafka.avro",
    "tether": "base.cleanup",
    "tether:tethered_folder": "base.cleanup:temporary_folder",
    "tether:tethered_group": "base.cleanup:child_process_group",
    "upkeep": "maintenance",
    "upkeep.compaction": "maintenance.compaction",
    "upkeep.doctor": "maintenance.doctor",
    "upkeep.doctor.agreement": "maintenance.doctor.warehouse",
    "upkeep.doctor.checks": "api.doctor",
    "upkeep.doctor.checks:MEND_THAT": "api.doctor:FIX_THAT",
    "upkeep.doctor.deletions": "maintenance.retention",
    "upkeep.doctor.deletions:OVERDUE": "base.findings:OVERDUE",
    "upkeep.doctor.deletions:check_erasures": "privacy.pending:check_erasures",
    "upkeep.doctor.findings": "base.findings",
    "upkeep.doctor.mend": "maintenance.doctor.repair",
    "upkeep.doctor.mend:mend": "maintenance.doctor.repair:repair",
    "upkeep.doctor.mend:plan_mending": "maintenance.doctor.repair:plan_repair",
    "upkeep.doctor.records": "maintenance.doctor.survey",
    "upkeep.doctor.rows": "maintenance.doctor.rows",
    "upkeep.doctor.settings": "maintenance.doctor.setup",
    "upkeep.doctor.settings:MEND_FILE": "maintenance.doctor.setup:FIX_FILE",
    "upkeep.doctor.sources": "maintenance.doctor.setup",
    "upkeep.doctor.surroundings": "maintenance.doctor.setup",
    "upkeep.doctor.surroundings:check_exports": "export.pending:check_exports",
    "upkeep.doctor.survey": "maintenance.doctor.survey",
    "upkeep.retention": "maintenance.retention",
    "warehouse.duckdb:ROWS_PER_FETCH": "warehouse.duckdb_session:ROWS_PER_FETCH",
    "warehouse.follow": "warehouse.sync",
    "warehouse.follow:IDLE_BUILD_SECONDS": "catalog.builds:IDLE_BUILD_SECONDS",
    "warehouse.hdfs": "storage.hdfs_warehouse",
    "warehouse.hdfs:entries": "storage.hdfs:entries",
    "warehouse.metastore:Dialect": "warehouse.metastore:DdlSyntax",
    "warehouse.metastore:quoted": "warehouse.quoting:quoted",
    "warehouse.parquet:TYPES": "config.polars_types:TYPES",
    "warehouse.references": "pipeline.plugins",
    "warehouse.retries": "base.retries",
    "warehouse.storage": "storage.warehouse_files",
    "warehouse.views:render_views": "api.views:render_views",
    "webhdfs": "storage.hdfs",
}


class _OldModule(ModuleType):
    """Reads and sets a name that it no longer has wherever that name now is."""

    # pytest undoes a patch of a name that is not in the module's `__dict__` by deleting it.
    _replaced: ClassVar[dict[tuple[ModuleType, str], list[object]]] = defaultdict(list)

    def _place_of(self, name: str) -> tuple[ModuleType, str] | None:
        old = self.__name__.removeprefix("logpond.")
        if name.startswith("__") or f"{old}.{name}" in MOVED:
            return None
        if not (new := MOVED.get(f"{old}:{name}") or MOVED.get(old)):
            return None
        module, _, new_name = new.partition(":")
        return import_module(f"logpond.{module}"), new_name or name

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return [each for each in dir(self) if not each.startswith("_")]
        if place := self._place_of(name):
            return getattr(*place)
        raise AttributeError(f"module '{self.__name__}' has no attribute '{name}'")

    def __setattr__(self, name: str, value: object) -> None:
        if place := self._place_of(name):
            if hasattr(*place):
                self._replaced[place].append(getattr(*place))
            setattr(*place, value)
        else:
            super().__setattr__(name, value)

    def __delattr__(self, name: str) -> None:
        if (place := self._place_of(name)) and self._replaced[place]:
            setattr(*place, self._replaced[place].pop())
        elif place:
            delattr(*place)
        else:
            super().__delattr__(name)

    def __dir__(self) -> set[str]:
        old = self.__name__.removeprefix("logpond.")
        names = {key.partition(":")[2] for key in MOVED if key.startswith(f"{old}:")}
        successor = vars(import_module(f"logpond.{MOVED[old]}")) if old in MOVED else ()
        return {*vars(self), *names, *successor}


class _Loader(SourceFileLoader):
    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _OldModule(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        if self.path:
            super().exec_module(module)


class _Finder:
    """Answers for modules that are gone, and for those that are still there but have lost names."""

    _modules = frozenset(f"logpond.{key.partition(':')[0]}" for key in MOVED)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self._modules:
            return None
        if name.removeprefix("logpond.") in MOVED:
            return ModuleSpec(name, _Loader(name, ""), is_package=True)
        if spec := PathFinder.find_spec(name, path):
            spec.loader = _Loader(name, str(spec.origin))
        return spec


def install() -> None:
    sys.meta_path.insert(0, _Finder())
