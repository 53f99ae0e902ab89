"""`airflow standalone`, listening on the loopback address only, and stopping cleanly on SIGTERM."""

import signal
from typing import Any

from airflow.__main__ import main
from airflow.cli.commands import standalone_command

from logpond.airflow.launch import with_local_logs


class _LocalComponent(standalone_command.SubCommand):
    def __init__(self, parent: Any, name: str, command: list[str], env: dict[str, str]) -> None:
        super().__init__(parent, name, with_local_logs(command), env)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    standalone_command.SubCommand = _LocalComponent  # type: ignore[misc]
    # `main` writes airflow.cfg. Without it, each part would make up a signing key of its own.
    main()  # type: ignore[no-untyped-call]
