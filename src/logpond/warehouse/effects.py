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
    r"(use|reset|attach|detach|load(?! data)|prepare|declare|commit|rollback|end)\b"
    r"|begin( transaction.*)?$|(set|pragma) .*(=| to )|set (time zone|schema|role) "
    r"|create (or replace )?temp(orary)? "
)
_CHANGE = re.compile(
    r"(with .*?\) )?(?!.*persistent secret)"
    r"(?P<verb>create|insert|update|delete|merge|drop|alter|truncate|comment|copy(?= \S+ from)) "
    r"((or|replace|ignore|into|from|on|if|not|exists|table|view|column|schema|macro|function) )*"
    r"(?P<target>\S+)"
)
_WAREHOUSE = re.compile(r"(memory\.)?(landed|marts)(\.|$)")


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
        is_in_use |= is_attached and statement.outline.startswith("use ")
        if _FOR_THE_SESSION.match(statement.outline):
            yield Effect.SESSION
        elif not (change := _CHANGE.match(statement.outline)):
            yield Effect.ROWS
        elif keeps_changes or is_in_use:
            yield Effect.LASTING_CHANGE
        elif _WAREHOUSE.match(change["target"]):
            yield Effect.WAREHOUSE_CHANGE
        elif is_attached and "." in change["target"]:
            yield Effect.LASTING_CHANGE
        else:
            yield Effect.NEW_IN_MEMORY if change["verb"] == "create" else Effect.SESSION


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
