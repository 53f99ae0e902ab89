"""Commands that start a project."""

import logging
import shlex
from pathlib import Path
from typing import Annotated, Literal

import typer

from logpond.cli.console import Bars
from logpond.cli.options import project_folder
from logpond.cli.output import print_table

log = logging.getLogger(__name__)
app = typer.Typer()

_TOP_URLS = """
select traffic_rank, url, requests, total_bytes, round(cumulative_share, 3) as cumulative_share
from marts.url_traffic
where dt = '{day}' and traffic_rank <= 10
order by traffic_rank
"""

_NEXT = """
Try next:
  {logpond} status
  {logpond} sql "select category, sum(total_bytes) as bytes from marts.category_traffic group by category order by bytes desc"
  {logpond} sql "select file, line_no, reason from landed.rejects"
  {logpond} kb review --limit 10
  {logpond} airflow standalone"""  # noqa: E501


@app.command()
def init(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Created if it is missing.")],
) -> None:
    """Start a project: a commented logpond.yml, and the checks as files to edit."""
    from logpond.scaffold import create_project

    folder = project_folder(context) / folder
    create_project(folder)
    log.info(
        "Created %s. Put logs in %s or add a source, try it with `logpond -C %s preview web`, "
        "then `run`.",
        *(folder / "logpond.yml", folder / "logs" / "web", folder),
    )


@app.command()
def demo(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to put it.")] = Path(
        "demo"
    ),
    engine: Annotated[
        Literal["duckdb", "hive", "spark"],
        typer.Option(help="hive and spark need the servers of `make services-up`."),
    ] = "duckdb",
) -> None:
    """Make a project with a sample week of logs, and run it to the end.

    The logs have torn lines, a replayed batch and a late file, as real ones do.
    """
    from logpond.demo.project import LAST_DAY, open_demo
    from logpond.pipeline.run import run

    folder = project_folder(context) / folder
    if engine == "duckdb":
        project = open_demo(folder)
    else:
        from logpond.demo.cluster import settings_for

        project = open_demo(folder, settings_for(engine, folder))
    if not run(project, progress=Bars()).ok:
        raise typer.Exit(1)
    with project.engine.query(_TOP_URLS.format(day=LAST_DAY)) as top:
        print_table(top.columns, list(top.rows), f"\nThe top URLs on {LAST_DAY}")
    print(_NEXT.format(logpond=f"logpond -C {shlex.quote(str(folder))}"))
