"""Letting a query say `marts.url_traffic` whatever the cluster calls that database."""

import re
from collections.abc import Mapping

_TOKENS = re.compile(
    r"""
    '(?:[^'\\]|\\.)*' | "(?:[^"\\]|\\.)*" | --[^\n]* | /\*.*?\*/
    | (?<![\w.`]) `?(?P<schema>\w+)`? \s*\.\s* `?(?P<table>\w+)`?
    | `[^`]*`
    """,
    re.VERBOSE | re.DOTALL,
)


def with_real_names(sql: str, tables: Mapping[str, str]) -> str:
    """Replace each `schema.table` that `tables` has, other than in strings and comments."""

    def real(token: re.Match[str]) -> str:
        name = f"{token['schema']}.{token['table']}".lower()
        return tables.get(name, token[0]) if token["schema"] else token[0]

    return _TOKENS.sub(real, sql)
