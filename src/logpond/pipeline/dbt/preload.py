"""What dbt does at the start of every command, done once in the server that forks the commands.

It is run by its path, imports nothing of Logpond, and starts no thread.
"""

import atexit
import gc
import inspect
from contextlib import suppress
from importlib import import_module

# dbt builds a JSON schema for each of these when it first reads a project, and keeps it.
VALIDATED = {
    "dbt.contracts.project": ("Configuration", "ProfileConfig", "Project", "ProjectFlags"),
    "dbt.adapters.duckdb.credentials": ("DuckDBCredentials",),
}


def preload() -> None:
    # dbt makes millions of objects that last, which each garbage collection would go through again.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    for module in ("dbt.cli.main", "dbt.task.build", "dbt.adapters.duckdb.environments.local"):
        import_module(module)
    for module, names in VALIDATED.items():
        for name in names:
            # These are not dbt's public names, and a command works without this.
            with suppress(AttributeError):
                getattr(import_module(module), name).json_schema()
    # dbt looks at its own stack, and the first look goes through every module's file.
    inspect.stack()
