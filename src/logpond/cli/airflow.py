"""Airflow's own command, set up for the project."""

import typer

from logpond.cli.options import open_project

app = typer.Typer()


@app.command(
    context_settings={
        "allow_extra_args": True,
        "ignore_unknown_options": True,
        "allow_interspersed_args": False,
    }
)
def airflow(context: typer.Context) -> None:
    """Run any Airflow command with this project's DAGs, time zone and own Airflow home.

    `logpond airflow standalone` starts Airflow on http://127.0.0.1:8080.

    `logpond airflow backfill create --dag-id logpond_daily --from-date 2024-03-01 --to-date
    2024-03-07` builds those local days.
    """
    from logpond.airflow.launch import become_airflow

    become_airflow(open_project(context), context.args or ["--help"])
