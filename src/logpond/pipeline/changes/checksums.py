"""Checksums of the models, reference files and settings that can change a dataset's rows.

Settings that are applied at landing are not among them: no rebuild would make a difference.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from hashlib import file_digest, sha256
from pathlib import Path

from pydantic import BaseModel, SecretStr
from xxhash import xxh3_128

from logpond.base.fingerprints import fingerprint
from logpond.catalog.builds import Build
from logpond.catalog.built_with import BuiltWith, save_built_with
from logpond.catalog.days import is_derived
from logpond.catalog.erasures import load_erasures
from logpond.pipeline.model_files import dataset_of
from logpond.pipeline.plugins import HasPipeline
from logpond.warehouse.tables import LOAD_AUDIT, Table

UNREADABLE = "unreadable"
_AUDIT = LOAD_AUDIT.removeprefix("marts.")
# The rest of that section is about training.
_INTERESTS = ("thin_within", "sensitive", "bytes_weight", "sample_per_day")
_INTEREST_FILES = ("users", "devices", "cells", "opt_out")


class Checksums:
    """The project as it is now. `sites` are those of a day's sources that have that role."""

    def __init__(self, project: HasPipeline) -> None:
        self._project = project
        self._files: dict[Path, str] = {}

    def of(self, dataset: str, sources: Collection[str], sites: Collection[str]) -> BuiltWith:
        return BuiltWith(
            project=self.project,
            models=self.models(dataset, has_sites=bool(sites)),
            reference_files=self.reference_files(dataset, has_sites=bool(sites)),
            settings=self.settings(dataset, sources, sites),
        )

    @cached_property
    def project(self) -> str:
        files = {str(place): self._file(file) for place, file in self._project.model_files.items()}
        return fingerprint(files, {name: _declared(t) for name, t in self._project.models.items()})

    def marts(self, dataset: str, *, has_sites: bool) -> list[Table]:
        return [
            table
            for table in self._project.models.values()
            if table.schema == "marts" and table.dataset == dataset
            if has_sites or not table.is_for_sites
        ]

    def models(self, dataset: str, *, has_sites: bool) -> dict[str, str]:
        """The dataset's marts and all that they are built from, but for other datasets' marts."""
        graph, tables = self._project.graph, self._project.models
        names = [table.name for table in self.marts(dataset, has_sites=has_sites)]
        names += [_AUDIT] if dataset in self._project.datasets else []
        found: dict[str, str] = {}
        while names:
            name = names.pop()
            if name in found or name in graph.broken or name not in graph.nodes:
                continue
            node, table = graph.nodes[name], tables.get(name)
            # A derived mart goes stale when a mart that it reads is published again.
            owners = (dataset,) if table and is_derived(dataset) else (None, dataset)
            if node.kind != "source" and dataset_of(node.place) in owners:
                found[name] = fingerprint(node.checksum, table and _declared(table))
                names += node.parents
        return found

    def reference_files(self, dataset: str, *, has_sites: bool) -> dict[str, str]:
        """By the setting that names each, so a file may move."""
        settings = self._project.settings
        names = {"call": ["contacts"], "http": _INTEREST_FILES * settings.interests.enabled}
        files = {f"reference.{n}": getattr(settings.reference, n) for n in names.get(dataset, ())}
        # Under a hash key, landing has looked the countries up.
        if has_sites and not settings.privacy.hash_key:
            files["site.geoip"] = settings.site.geoip
        categories = settings.recognise.list_categories
        # It comes with the first list.
        if dataset == "http" and (self._project.root / categories).exists():
            files["recognise.list_categories"] = categories
        return {name: self._file(self._project.root / file) for name, file in files.items() if file}

    def settings(
        self, dataset: str, sources: Collection[str], sites: Collection[str]
    ) -> dict[str, str]:
        """Those at their default are left out, so a release that adds one outdates nothing."""
        values = self._settings(dataset, sources, sites)
        return {name: fingerprint(value) for name, value in values if value is not None}

    def _settings(
        self, dataset: str, sources: Collection[str], sites: Collection[str]
    ) -> Iterator[tuple[str, object]]:
        settings = self._project.settings
        for name in sources:
            yield f"sources.{name}.role", "site" if name in sites else None
            if source := self._project.sources.get(name):
                yield f"sources.{name}.dedupe", source.format.dedupe
                yield f"sources.{name}.host", source.settings.host if name in sites else None
        files = self.reference_files(dataset, has_sites=False)
        if any(name.startswith("reference.") for name in files):
            yield "country", settings.country
            yield from _given("reference", settings.reference, ["encoding"])
        if dataset == "search":
            yield "search_forms", settings.search_forms or None
        if dataset == "http":
            interests = ["enabled", *_INTERESTS * settings.interests.enabled]
            yield from _given("interests", settings.interests, interests)
            yield from _given("ranking", settings.ranking, type(settings.ranking).model_fields)
        if sites:
            names = type(settings.site).model_fields.keys() - {"geoip"}
            yield from _given("site", settings.site, names)

    def _file(self, path: Path) -> str:
        if path not in self._files:
            try:
                with path.open("rb") as file:
                    self._files[path] = file_digest(file, xxh3_128).hexdigest()
            except OSError:
                self._files[path] = UNREADABLE
        return self._files[path]


def _declared(table: Table) -> str | None:
    """Inferred columns follow from the query, and are known only once it has run."""
    return None if table.is_inferred else table.layout


def _given(prefix: str, section: BaseModel, names: Collection[str]) -> Iterator[tuple[str, object]]:
    for name, value in section.model_dump(include=set(names), exclude_defaults=True).items():
        if isinstance(value, SecretStr):
            yield f"{prefix}.{name}", sha256(value.get_secret_value().encode()).hexdigest()
        else:
            yield f"{prefix}.{name}", value


def record_checksums(project: HasPipeline, build: Build) -> Build:
    """Note on each pinned day what it is built with. The caller holds the warehouse's lease."""
    sources = defaultdict(set)
    for counts in build.pins.counts:
        sources[counts.dataset, counts.dt].add(counts.source)
    alike = {key: (key[0], frozenset(sources[key])) for key in build.keys}
    now, sites = Checksums(project), set(build.pins.site_sources or ())
    records = {each: now.of(*each, sites & each[1]) for each in set(alike.values())}
    with project.catalog.write() as db:
        digests = {each: save_built_with(db, record) for each, record in records.items()}
        erasures = sum(each.finished for each in load_erasures(db))
    days = tuple(
        day.changed(built_with=digests[alike[day.dataset, day.dt]], erasures=erasures)
        if (day.dataset, day.dt) in alike
        else day
        for day in build.pins.days
    )
    return build.changed(pins=build.pins.changed(days=days))
