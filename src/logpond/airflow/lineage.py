"""Telling OpenLineage which tables a task has read and written, if its provider is set up."""

import logging
from collections.abc import Collection, Iterable
from importlib.util import find_spec
from typing import Any

from logpond.api.project import Project
from logpond.catalog.days import DayKey, is_derived
from logpond.catalog.derived import load_derived
from logpond.config.project import Source
from logpond.warehouse.login import with_login
from logpond.warehouse.tables import REJECTS

log = logging.getLogger(__name__)


def report_landing(project: Project, source: Source) -> None:
    if _is_on():
        landed = [f"landed.{source.format.dataset}", REJECTS.qualified]
        _emit([_source(project, source)], _tables(project, landed))


def report_publishing(project: Project, published: Collection[DayKey]) -> None:
    if not (published and _is_on()):
        return
    datasets = {dataset for dataset, _ in published}
    with project.catalog.read() as db:
        derived = load_derived(db)
    read = {f"landed.{name}" for name in datasets if not is_derived(name)}
    read |= {table for name in datasets & derived.keys() for table in derived[name].reads}
    written = (
        name
        for name, table in project.tables.items()
        if table.schema == "marts" and table.dataset in datasets
    )
    _emit(_tables(project, read), _tables(project, written))


def _is_on() -> bool:
    if not find_spec("airflow.providers.openlineage"):
        return False
    if not find_spec("airflow.providers.openlineage.api"):
        log.warning("Tables are not reported: upgrade apache-airflow-providers-openlineage.")
        return False
    from airflow.providers.openlineage.api import is_openlineage_active

    return bool(is_openlineage_active())


def _emit(inputs: list[Any], outputs: list[Any]) -> None:
    from airflow.providers.openlineage.api import emit_dataset_lineage

    emit_dataset_lineage(inputs=inputs, outputs=outputs)


def _source(project: Project, source: Source) -> Any:
    """Named as in OpenLineage's conventions, and never with its login."""
    from openlineage.client.event_v2 import Dataset

    settings = source.settings
    if topic := settings.topic:
        return Dataset(f"kafka://{topic.servers.split(',')[0]}", topic.name)
    if address := settings.address:
        return Dataset(address.server, address.path.lstrip("/" if settings.is_in_bucket else ""))
    return Dataset("file", str(project.root / settings.path))


def _tables(project: Project, names: Iterable[str]) -> list[Any]:
    from openlineage.client.event_v2 import Dataset
    from openlineage.client.facet_v2 import schema_dataset

    settings, databases = project.settings, {}
    namespace = f"duckdb://{(project.root / settings.warehouse).resolve()}"
    if settings.engine != "duckdb":
        hive = with_login(settings.hive, project.state_dir)
        namespace = f"hive://{hive.zookeeper.split(',')[0] if hive.zookeeper else hive.address}"
        databases = hive.databases.model_dump()

    field, datasets = schema_dataset.SchemaDatasetFacetFields, []
    for table in (project.tables[name] for name in sorted(names) if name in project.tables):
        columns = [field(each.name, each.type, each.description) for each in table.columns]
        schema = schema_dataset.SchemaDatasetFacet([*columns, field("dt", "string")])
        name = f"{databases.get(table.schema, table.schema)}.{table.name}"
        datasets.append(Dataset(namespace, name, facets={"schema": schema}))
    return datasets
