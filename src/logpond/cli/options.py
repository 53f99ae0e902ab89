"""What several commands take: the project, and a choice of days."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from logpond.base.days import day_range
from logpond.base.errors import SettingsError
from logpond.cli.console import Bars

if TYPE_CHECKING:
    from logpond.api.pond import Pond
    from logpond.api.project import Project

OneDay = Annotated[
    str | None, typer.Option("--date", metavar="DAY", help="One day, as YYYY-MM-DD.")
]
FirstDay = Annotated[
    str | None, typer.Option("--from", metavar="DAY", help="The first day of a range.")
]
LastDay = Annotated[
    str | None,
    typer.Option("--to", metavar="DAY", help="The last day of the range, which is included."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Encoding = Annotated[
    str, typer.Option(help="The file's encoding, such as gb18030.", show_default="utf-8")
]


def project_folder(context: typer.Context) -> Path:
    folder: Path = context.obj
    return folder


def open_project(context: typer.Context) -> "Project":
    from logpond.api.project import Project

    return Project(project_folder(context))


def open_pond(context: typer.Context) -> "Pond":
    from logpond.api.pond import Pond

    return Pond(project_folder(context), progress=Bars())


def chosen_ends(
    date: str | None, first: str | None, last: str | None
) -> tuple[str, str] | tuple[None, None]:
    """The first and last day that the options name, if they name any."""
    if date is not None and (first or last):
        raise SettingsError("Give either --date, or --from and --to.")
    if (first is None) != (last is None):
        raise SettingsError("--from and --to go together. For one day, use --date.")
    if first is not None and last is not None:
        return first, last
    return (None, None) if date is None else (date, date)


def chosen_range(date: str | None, first: str | None, last: str | None) -> list[str] | None:
    ends = chosen_ends(date, first, last)
    return None if ends[0] is None else day_range(*ends)
