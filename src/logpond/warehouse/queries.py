"""Running the SQL that a user wrote, for `logpond sql` and for the Python API."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from logpond.base.errors import InputError
from logpond.warehouse.effects import Effect, effects_of, refuse_lost_effects
from logpond.warehouse.engine import EMPTY_QUERY, Engine
from logpond.warehouse.parameters import share_out
from logpond.warehouse.statements import Statement, split_statements

if TYPE_CHECKING:
    import pyarrow as pa


@dataclass(frozen=True)
class Script:
    """Statements that have been checked, to be run in order in one session."""

    statements: Sequence[Statement]
    values: Sequence[Sequence[object]]
    # The positions of the statements that give rows, or else that of the last.
    results: Sequence[int]

    def run(self, step: Callable[[int, str, Sequence[object]], None]) -> None:
        """Call `step` with each statement's position, text and values."""
        for n, statement in enumerate(self.statements):
            try:
                step(n, statement.text, self.values[n])
            except InputError as error:
                if len(self.statements) == 1:
                    raise
                raise InputError(f"In the statement on line {statement.line_no}: {error}") from None


def read_script(
    engine: Engine,
    sql: str,
    parameters: Sequence[object] = (),
    *,
    shell_history: Sequence[Statement] | None = None,
) -> Script:
    """`shell_history` is what has run so far, in a session that outlasts this text."""
    if not (statements := split_statements(sql, engine.name)):
        raise InputError(EMPTY_QUERY)
    in_session = [*(shell_history or ()), *statements]
    effects = list(effects_of(in_session, keeps_changes=engine.keeps_changes))[-len(statements) :]
    values = share_out(parameters, statements)
    refuse_lost_effects(statements, effects, in_shell=shell_history is not None)
    results = [n for n, effect in enumerate(effects) if effect is Effect.ROWS]
    return Script(statements, values, results or [len(statements) - 1])


def query_table(engine: Engine, sql: str, parameters: Sequence[object] = ()) -> "pa.Table":
    """The rows of the last query in `sql`. Each `?` in it stands for the next of `parameters`."""
    script = read_script(engine, sql, parameters)
    tables: list[pa.Table] = []
    with engine.session() as session:
        script.run(lambda _, text, values: tables.append(session.table(text, values)))
    return tables[script.results[-1]]
