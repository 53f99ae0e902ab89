"""What the interest models read besides the logs: the reference files, settings and the tree."""

from collections.abc import Callable
from typing import Any

from sqlalchemy import Connection

from logpond.catalog.database import counter
from logpond.config.project import HasSettings
from logpond.interests.attributes import scoring_sql
from logpond.interests.context import USER_TEXTS, Record, read_cells, read_devices, read_users
from logpond.interests.subscribers import opted_out
from logpond.interests.tree import from_json
from logpond.interests.versions import VERSION, load_tree
from logpond.pipeline.plugins import Reference, ReferenceSet, input_table
from logpond.warehouse.quoting import quoting_for
from logpond.warehouse.tables import Table


def _opt_outs(project: HasSettings) -> list[Record]:
    return [{"subscriber_key": key} for key in sorted(opted_out(project))]


def _reference(table: Table, read: Callable[[HasSettings], list[Record]]) -> Reference:
    return Reference(
        table, lambda project, _: read(project) if project.settings.interests.enabled else []
    )


def _tree(project: HasSettings, db: Connection) -> list[Record]:
    """A table and not a variable, since dbt parses the whole project again when one changes."""
    if not project.settings.interests.enabled or not (newest := load_tree(db)):
        return []
    tree, engine = from_json(newest.document), project.settings.engine
    return [{"scoring_sql": scoring_sql(tree, engine, spread_missing=newest.spread_missing)}]


def _variables(project: HasSettings, db: Connection) -> dict[str, Any]:
    settings = project.settings.interests
    devices = read_devices(project) if settings.enabled else []
    literal = quoting_for(project.settings.engine).text
    return {
        "interests_enabled": settings.enabled,
        "thin_seconds": f"{settings.thin_within.total_seconds():.6f}",
        "sample_per_day": settings.sample_per_day,
        "bytes_weight": settings.bytes_weight,
        "sources_with_devices": [
            name
            for name, source in project.sources.items()
            if "device_id" in source.format.supplied
        ],
        "sensitive_categories": [literal(name) for name in settings.sensitive],
        "match_agents": any(device["matched_by"] == "agent" for device in devices),
    }


_DEVICE_COLUMNS = ("matched_by", "device_key", "device_kind", "device_brand", "device_size")

REFERENCES = ReferenceSet(
    "http",
    tables=(
        _reference(input_table("interest_opt_outs", "subscriber_key"), _opt_outs),
        _reference(
            input_table("interest_users", "subscriber_key", *USER_TEXTS, age="double"), read_users
        ),
        _reference(input_table("interest_devices", *_DEVICE_COLUMNS), read_devices),
        _reference(input_table("interest_cells", "cell", "place"), read_cells),
        Reference(input_table("interest_tree", "scoring_sql"), _tree),
    ),
    variables=_variables,
    versions=lambda db: {VERSION: counter(db, VERSION)},
)
