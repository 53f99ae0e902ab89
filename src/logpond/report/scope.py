"""The site or source that a report is narrowed to."""

from dataclasses import asdict, dataclass

from logpond.warehouse.quoting import quoting_for
from logpond.warehouse.tables import Table


@dataclass(frozen=True)
class Scope:
    host: str | None = None
    source: str | None = None

    @property
    def given(self) -> dict[str, str]:
        return {name: value for name, value in asdict(self).items() if value}

    def conditions(self, table: Table, engine: str) -> str:
        """SQL to add to a `where`, for the columns that `table` has."""
        text = quoting_for(engine).text
        return "".join(
            f" and {name} = {text(value)}"
            for name, value in self.given.items()
            if name not in self.ignored_by(table)
        )

    def ignored_by(self, table: Table) -> list[str]:
        has = [column.name for column in table.columns if column.type == "string"]
        return [name for name in self.given if name not in has]


EVERYTHING = Scope()
