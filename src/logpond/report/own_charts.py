"""The charts and tables that a project's own marts ask for, under `config.meta.report`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field

from logpond.base.bundled import DBT_PROJECT
from logpond.base.errors import SettingsError, suggest
from logpond.config.section import ONE_OR_MANY, Section, read_yaml
from logpond.pipeline.plugins import HasPipeline
from logpond.report.figures import Query, query_text
from logpond.report.palette import COLOURS
from logpond.report.scope import Scope
from logpond.report.units import shortened
from logpond.warehouse.quoting import identifier
from logpond.warehouse.tables import Table

MOST_ROWS = 100

Columns = Annotated[tuple[str, ...], ONE_OR_MANY]


class Request(Section):
    kind: Literal["line", "bar", "table"]
    title: str = ""
    values: Columns = Field(min_length=1, max_length=len(COLOURS))
    by: Columns = ()
    aggregate: Literal["sum", "min", "max", "avg"] = "sum"
    limit: int = Field(10, ge=1, le=MOST_ROWS)


@dataclass(frozen=True)
class OwnChart:
    table: Table
    request: Request

    @property
    def is_by_day(self) -> bool:
        """Whether it is drawn with days along its axis. The others are lists."""
        kind = self.request.kind
        return kind == "line" or (kind == "bar" and self.request.by in ((), ("dt",)))

    @property
    def labels(self) -> Sequence[str]:
        """The columns that tell its rows, or its lines, apart."""
        by = self.request.by
        return [name for name in by if name != "dt"] if self.is_by_day else by or ["dt"]

    def query(self, days: Sequence[str], scope: Scope, engine: str) -> Query:
        request, types = self.request, {c.name: c.type for c in self.table.columns}
        groups = [identifier(name, engine) for name in self.labels]
        labels = {f"label_{n}": f"cast({name} as string)" for n, name in enumerate(groups)}
        labels = labels or {"label_0": "''"}
        fields: dict[str, Any] = dict.fromkeys(labels, str)
        columns = dict(labels)
        for n, name in enumerate(request.values):
            is_whole = types[name] != "double" and request.aggregate != "avg"
            fields[f"value_{n}"] = (int if is_whole else float) | None
            columns[f"value_{n}"] = f"{request.aggregate}({identifier(name, engine)})"
        # Hive drops the `desc` of a bare column that an inner window has partitioned by.
        newest_first = "cast(replace(label_0, '-', '') as int) desc"
        order = [newest_first] if "dt" in self.labels[:1] else []
        sql = query_text(
            "own_chart",
            table=self.table.qualified,
            first=days[0],
            last=days[-1],
            scope=scope.conditions(self.table, engine),
            day="dt" if self.is_by_day else "''",
            groups=", ".join(["dt", *groups] if self.is_by_day else groups),
            columns=", ".join(f"{sql} as {name}" for name, sql in columns.items()),
            fields=", ".join(fields),
            labels=", ".join(labels),
            aggregate=request.aggregate,
            order=", ".join([*order, *(f"{c} nulls last" for c in ("weight desc", *labels))]),
            limit=min(request.limit, len(COLOURS)) if self.is_by_day else request.limit,
        )
        head = [("place", int), ("dt", str), ("group_count", int)]
        return NamedTuple("Row", [*head, *fields.items()]), sql  # type: ignore[return-value]

    def cells(self, row: Any) -> tuple[Sequence[str], Sequence[float | None]]:
        """A row's labels, and its values."""
        return row[3 : 3 + len(self.labels)], row[-len(self.request.values) :]

    def series(self, rows: Sequence[Any], days: Sequence[str]) -> list[dict[str, Any]]:
        """One for each value or each group, with a gap on the days that have no row."""
        lines: dict[tuple[int, str], dict[str, float | None]] = {}
        for row in rows:
            labels, values = self.cells(row)
            group = " · ".join(shortened(label) or "None" for label in labels)
            for name, value in zip(self.request.values, values, strict=True):
                lines.setdefault((row.place, group or name), {})[row.dt] = value
        return [
            {"name": name, "colour": colour, "x": days, "y": [values.get(dt) for dt in days]}
            for ((_, name), values), colour in zip(lines.items(), COLOURS, strict=False)
        ]


def own_charts(project: HasPipeline) -> Iterator[OwnChart]:
    marts = {table.name: table for table in project.models.values() if table.schema == "marts"}
    refused = {place.stem for place in project.refused_files}
    for place, file in sorted(project.model_files.items()):
        if place in project.refused_files:
            continue
        if place.parts[0] != "models" or place.suffix != ".yml" or file.is_relative_to(DBT_PROJECT):
            continue
        for model in _key(read_yaml(file), "models") or ():
            metas = _key(_key(model, "config"), "meta"), _key(model, "meta")
            if not (asked := _key(metas[0], "report") or _key(metas[1], "report")):
                continue
            origin, table = f"{file}: {_key(model, 'name')}: report", marts.get(_key(model, "name"))
            if _key(model, "name") in refused or (table and not table.columns):
                continue
            if not table:
                raise SettingsError(f"{origin}: only a model in models/marts can be in the report.")
            for each in asked if isinstance(asked, list) else [asked]:
                if not isinstance(each, dict):
                    raise SettingsError(f"{origin}: write a chart as {{kind: line, values: NAME}}.")
                chart = OwnChart(table, Request.parse(each, origin))
                _check(chart, origin)
                yield chart


def _key(block: object, name: str) -> Any:
    """The rest of the file is dbt's to judge."""
    return block.get(name) if isinstance(block, dict) else None


def _check(chart: OwnChart, origin: str) -> None:
    request, columns = chart.request, ["dt", *chart.table.column_names]
    named = [*request.by, *request.values]
    for name in named:
        if name not in columns:
            raise SettingsError(f"{origin}: there is no column '{name}'. {suggest(name, columns)}")
        if named.count(name) > 1:
            raise SettingsError(f"{origin}: '{name}' is named twice. Remove one.")
    numbers = [each.name for each in chart.table.columns if each.is_number and not each.identity]
    for name in request.values:
        if name not in numbers:
            raise SettingsError(
                f"{origin}: 'values' are numbers that are not ids, and '{name}' is not one. "
                "Move it to 'by'."
            )
    if chart.is_by_day and chart.labels and len(request.values) > 1:
        raise SettingsError(
            f"{origin}: with 'by', a line chart shows one column. Keep one in 'values', "
            "and ask for another chart for the rest."
        )
