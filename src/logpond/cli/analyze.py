"""From log files to the report in one command."""

import logging
import shlex
import shutil
from pathlib import Path
from tempfile import mkdtemp
from typing import Annotated

import typer

from logpond.base.errors import SettingsError, SourceError
from logpond.cli.console import Bars
from logpond.cli.options import Encoding, project_folder

log = logging.getLogger(__name__)
app = typer.Typer()

ACCEPTED = "`logpond analyze` shows every day"


@app.command()
def analyze(
    context: typer.Context,
    paths: Annotated[
        list[str],
        typer.Argument(metavar="PATH...", help="Files, folders or globs, local or remote."),
    ],
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE", help="Where to write the report.")
    ] = Path("report.html"),
    keep: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Make the project here, not in a temporary folder."),
    ] = None,
    host: Annotated[
        str | None, typer.Option(help="The site's name, for lines that do not have it.")
    ] = None,
    timezone: Annotated[
        str, typer.Option(metavar="ZONE", help="The time zone in which days begin and end.")
    ] = "UTC",
    log_format: Annotated[
        str | None,
        typer.Option(
            metavar="TEXT", help="nginx's log_format or Apache's LogFormat, if you changed it."
        ),
    ] = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Write a report on some log files, with no set-up.

    It finds their format as `detect` does, makes a project, runs it, and says how to keep it.
    Days that fail their checks are in the report too, which says so.
    """
    from logpond.api.analysis import sources_for
    from logpond.api.detection import as_source_block
    from logpond.api.pond import Pond
    from logpond.api.scaffold import create_project

    folder = project_folder(context)
    output, kept = folder / output, keep and folder / keep
    if output.is_dir() or not output.parent.is_dir():
        raise SettingsError(f"{output} cannot be written. Name a file in a folder that exists.")
    if any(output.exists() and output.samefile(folder / p) for p in paths if (folder / p).exists()):
        raise SettingsError(f"{output} is one of the logs. Name another file for the report.")
    if kept and kept.exists():
        raise SettingsError(f"{kept} exists. Name a new folder for the project.")
    options = {"host": host, "log_format": log_format, "encoding": encoding}
    given = {key: value for key, value in options.items() if value not in (None, "utf-8")}

    root = kept or Path(mkdtemp(prefix="logpond-analysis-"))
    try:
        sources = sources_for(paths, folder, given, root, output)
        # The report shows neither, and they would take a second dbt run.
        derived = {"active_subscribers": False, "cohort_retention": False}
        create_project(root, as_source_block(sources), {"timezone": timezone, "derived": derived})
        pond = Pond(root, progress=Bars())
        result = pond.run(accept=ACCEPTED)
        if not pond.status().days:
            raise SourceError("No line of these logs was read, so there is nothing to report.")
        print(pond.report(output))
    except BaseException:
        shutil.rmtree(root, ignore_errors=True)
        raise
    _say_how_to_keep(root, is_kept=bool(kept))
    if not result.ok:
        raise typer.Exit(1)


def _say_how_to_keep(root: Path, *, is_kept: bool) -> None:
    name = shlex.quote(str(root))
    if not is_kept:
        log.info(
            "The project, with a copy of the logs' rows, is in a temporary folder. Delete it with "
            "`rm -r %s`, or keep it with `mv %s pond`.",
            *(name, name),
        )
        name = "pond"
    log.info(
        "`logpond -C %s run` then adds new lines, and `logpond -C %s sql` queries it.", name, name
    )
