"""Airflow's connections as plain values. Airflow is imported only when one is asked for."""

import logging
import os
import sys
import warnings
from collections.abc import Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from types import MappingProxyType
from typing import Any

from logpond.base.errors import SettingsError


@dataclass(frozen=True)
class Connection:
    """What was left empty in Airflow is None."""

    conn_id: str
    conn_type: str | None = None
    host: str | None = None
    port: int | None = None
    schema: str | None = None
    login: str | None = None
    password: str | None = field(default=None, repr=False)
    extra: Mapping[str, Any] = field(default_factory=dict, repr=False)

    def flag(self, name: str, default: bool = False) -> bool:
        """An extra that is on or off. In a connection's URI form it is text."""
        return str(self.extra.get(name, default)).lower() == "true"


def airflow_connection(conn_id: str, state_dir: Path | None = None) -> Connection:
    """Look a connection up as Airflow does: secrets backend, AIRFLOW_CONN_ variable, database.

    Outside Airflow, that is the Airflow in AIRFLOW_HOME, else the one in the project's `state_dir`.
    """
    if "airflow" not in sys.modules:
        _import_airflow(state_dir)
    from airflow.sdk.exceptions import AirflowNotFoundException

    try:
        found = _look_up(conn_id)
    except AirflowNotFoundException:
        raise SettingsError(
            f"The Airflow in {os.environ.get('AIRFLOW_HOME', '~/airflow')} has no connection "
            f"'{conn_id}'. Add it with `airflow connections add`, or export it as "
            f"AIRFLOW_CONN_{conn_id.upper()}."
        ) from None
    names = ("conn_type", "host", "port", "schema", "login", "password")
    values: dict[str, Any] = {name: getattr(found, name) or None for name in names}
    return Connection(conn_id, **values, extra=MappingProxyType(found.extra_dejson))


def _look_up(conn_id: str) -> Any:
    # A task asks the API server. Anything else has no such channel, and reads the database.
    if hasattr(sys.modules.get("airflow.sdk.execution_time.task_runner"), "SUPERVISOR_COMMS"):
        from airflow.sdk import Connection as TaskConnection

        return TaskConnection.get(conn_id)
    from airflow.models.connection import Connection as StoredConnection

    return StoredConnection.get_connection_from_secrets(conn_id)


def _import_airflow(state_dir: Path | None) -> None:
    """Importing Airflow takes over logging, and sends it to standard output, where results go."""
    from unittest.mock import patch

    if state_dir:
        os.environ.setdefault("AIRFLOW_HOME", str(state_dir / "airflow"))
    os.environ.setdefault("AIRFLOW__LOGGING__LOGGING_LEVEL", "WARNING")
    root = logging.getLogger()
    handlers, level = root.handlers[:], root.level
    # Its call of `dictConfig` would close the log files that the program has open.
    keep_handlers = patch("logging.config._clearExistingHandlers")
    with keep_handlers, warnings.catch_warnings(), redirect_stdout(sys.stderr):
        import_module("airflow")
    logging.getLogger("airflow").addHandler(logging.NullHandler())
    root.handlers[:] = handlers
    root.setLevel(level)
