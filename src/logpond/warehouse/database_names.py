"""Letting a query say `marts.url_traffic` whatever the cluster calls that database."""

from collections.abc import Mapping

from logpond.warehouse.statements import tokens_of


def with_real_names(sql: str, tables: Mapping[str, str], engine: str = "hive") -> str:
    """Replace each `schema.table` that `tables` has, other than in strings and comments."""
    tokens = tokens_of(sql, engine)
    words = [sql[token.start : token.end + 1].strip("`").lower() for token in tokens]
    for n in reversed(range(len(tokens) - 2)):
        if (real := tables.get("".join(words[n : n + 3]))) and words[n - 1 : n] != ["."]:
            sql = sql[: tokens[n].start] + real + sql[tokens[n + 2].end + 1 :]
    return sql
