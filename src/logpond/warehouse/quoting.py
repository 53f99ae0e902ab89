"""How names and values are spelled in each engine's SQL."""

import re
from dataclasses import dataclass

from logpond.base.errors import InputError

# Text that means the same between quotes to every engine, to Jinja, to PyHive's % formatting,
# to Hive's ${variables}, and to clients that split on semicolons or strip comments.
_PLAIN = re.compile(r"(?!.*--)(?:(?![\U00010000-\U0010ffff])[\w ./:+@,()&=<>-])*")


def literal(text: str, engine: str) -> str:
    """For Logpond's own paths and comments. Other text needs `Quoting.text`."""
    from sqlglot import exp

    return exp.Literal.string(text).sql(engine)


def identifier(name: str, engine: str) -> str:
    from sqlglot import exp

    return exp.to_identifier(name, quoted=True).sql(engine)


def quoted(database: str, table: str) -> str:
    """A table's name on Hive or Spark."""
    return f"{identifier(database, 'hive')}.{identifier(table, 'hive')}"


@dataclass(frozen=True)
class Quoting:
    """SQL that means the same after it has been stored, or has passed through dbt."""

    quote: str
    from_hex: str
    pick: str

    @property
    def _engine(self) -> str:
        return "hive" if self.quote == "`" else "duckdb"

    def name(self, name: str) -> str:
        if not name or not _PLAIN.fullmatch(name):
            raise InputError(
                f"The column name {name!r} cannot be written safely in SQL. "
                "Rename the column, or give an expression for it in `columns`."
            )
        return identifier(name, self._engine)

    def text(self, value: str) -> str:
        """Anything but plain text goes as hexadecimal, which no layer on the way can misread.

        Escaping is not enough: servers fill in ${...} between quotes, and sqlglot writes a NUL
        before digits in a way that Hive and Spark read as another character.
        """
        if _PLAIN.fullmatch(value):
            return literal(value, self._engine)
        return self.from_hex.format(value.encode().hex())


def double(value: float) -> str:
    """Without an exponent the literal would be a DECIMAL, which rounds and overflows."""
    digits = repr(float(value))
    return digits if "e" in digits else f"{digits.removesuffix('.0')}e0"


_HIVEQL = Quoting("`", "decode(unhex('{}'), 'UTF-8')", "elt({position}, {items})")
_DIALECTS = {
    "duckdb": Quoting('"', "decode(unhex('{}'))", "list_value({items})[{position}]"),
    "hive": _HIVEQL,
    "spark": _HIVEQL,
}


def quoting_for(engine: str) -> Quoting:
    if engine not in _DIALECTS:
        raise InputError(f"There is no SQL for {engine!r}. Use one of: {', '.join(_DIALECTS)}.")
    return _DIALECTS[engine]
