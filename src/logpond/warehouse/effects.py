"""Telling what a statement does, and refusing one whose effect would be lost without a word."""

import logging
import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto

from logpond.base.errors import InputError
from logpond.warehouse.statements import Statement

log = logging.getLogger(__name__)

# These match a statement's outline.
_FOR_THE_SESSION = re.compile(
    r"(use|reset|attach|detach|load(?! data)|prepare|declare|start|commit|rollback|abort|end)\b"
    r"|begin( transaction.*)?$|(set|pragma) (?!\w+_info ).*(=| to )|set (time zone|schema|role) "
    r"|create (or replace )?temp(orary)? "
)
_CHANGE = re.compile(
    # What follows the last of the named queries, and no alias further on.
    r"(with (?>.*? (as|materialized) \( \) (?!,)))?(?!.*persistent secret)"
    r"(?P<verb>create|import|insert|update|delete|merge|drop|alter|truncate|comment"
    r"|copy(?= \S+ (\( \) )?from)) ((or|replace|ignore|into|from|on|if|not|exists|recursive|table"
    r"|view|column|schema|macro|function|sequence|type|unique|index(.*? on)?) )*(?P<target>\S+)"
)
_WRITES = re.compile(r"(copy|export|install|vacuum|analyze)\b")
_USE = re.compile(r"(use|set (schema|search_path)( =| to)?) (?P<target>\S+)")
_WAREHOUSE = re.compile(r"(memory\.)?(landed|marts)(\.|$)")
_IN_MEMORY = re.compile(r"(memory|main|temp|landed|marts)(\.|$)")


class Effect(Enum):
    ROWS = auto()
    LASTING_CHANGE = auto()
    # A setting, or a temporary object.
    SESSION = auto()
    # A table or view that is not called temporary, in a database that is.
    NEW_IN_MEMORY = auto()
    # A change to `landed` or `marts`, on an engine that only shows them.
    WAREHOUSE_CHANGE = auto()


def effects_of(statements: Sequence[Statement], *, keeps_changes: bool) -> Iterator[Effect]:
    """Each statement's effect, when they run in one session."""
    is_attached = is_in_use = False
    for statement in statements:
        is_attached |= statement.outline.startswith("attach ")
        if use := _USE.match(statement.outline):
            is_in_use = is_attached and not _IN_MEMORY.match(use["target"])
        if _FOR_THE_SESSION.match(statement.outline):
            yield Effect.SESSION
        elif not (change := _CHANGE.match(statement.outline)):
            yield Effect.LASTING_CHANGE if _WRITES.match(statement.outline) else Effect.ROWS
        elif keeps_changes or (is_in_use and not change["target"].startswith("memory.")):
            yield Effect.LASTING_CHANGE
        elif _WAREHOUSE.match(change["target"]):
            yield Effect.WAREHOUSE_CHANGE
        elif change["verb"] != "create" and " returning " in statement.outline:
            yield Effect.ROWS
        elif is_attached and "." in change["target"] and not _IN_MEMORY.match(change["target"]):
            yield Effect.LASTING_CHANGE
        else:
            yield Effect.NEW_IN_MEMORY if change["verb"] in ("create", "import") else Effect.SESSION


def refuse_lost_effects(
    statements: Sequence[Statement], effects: Sequence[Effect], *, in_shell: bool
) -> None:
    """What ends with the session is of use only to a later statement, here or in the shell."""
    useful = [n for n, each in enumerate(effects) if each in (Effect.ROWS, Effect.LASTING_CHANGE)]
    for n, (statement, effect) in enumerate(zip(statements, effects, strict=True)):
        is_used = bool(useful) and n < useful[-1]
        if effect is Effect.WAREHOUSE_CHANGE or (effect is Effect.NEW_IN_MEMORY and not is_used):
            raise InputError(
                f"{_named(statement)} would not last, so nothing was run: on the embedded engine "
                "only Logpond changes tables and views. To keep a table, add a dbt model to the "
                "project's models folder. To save rows, use `copy (select ...) to 'file.parquet'`. "
                "To remove rows, see `logpond forget` and `logpond maintain`. For one session, "
                "use `create temporary view NAME as ...; select ...`."
            )
    if not useful and not in_shell:
        raise InputError(
            f"{_named(statements[0])} would not last, so nothing was run: each command has a "
            "session of its own. Put the query that needs it in the same text, after a semicolon, "
            "or open the shell: `logpond sql` with no query."
        )
    for statement, effect in zip(statements, effects, strict=True):
        if effect is Effect.NEW_IN_MEMORY:
            log.warning("%s lasts only until this session ends.", _named(statement))


def _named(statement: Statement) -> str:
    return f"`{statement.outline.split()[0]} ...` on line {statement.line_no}"
