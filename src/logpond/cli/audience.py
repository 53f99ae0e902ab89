"""Commands for campaigns."""

import logging
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from logpond.base.errors import InputError, SettingsError
from logpond.cli.options import AsJson, Encoding, open_project, project_folder
from logpond.cli.output import print_json, print_table

log = logging.getLogger(__name__)

WindowDays = Annotated[int, typer.Option(help="How many days to use, up to 90.")]
WindowEnd = Annotated[
    str | None,
    typer.Option(
        "--to", metavar="DAY", help="The last day to use.", show_default="the newest published"
    ),
]


class _SelectsByDefault(TyperGroup):
    """`audience video` is short for `audience select video`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if args and args[0] not in (*self.commands, *ctx.help_option_names):
            args = ["select", *args]
        return super().parse_args(ctx, args)


app = typer.Typer(
    cls=_SelectsByDefault,
    no_args_is_help=True,
    help="List subscribers for a campaign, and measure its effect.",
)


@app.command()
def select(
    context: typer.Context,
    category: Annotated[
        str, typer.Argument(help="A category or topic, or several with and, or, not and brackets.")
    ],
    days: WindowDays = 30,
    last: WindowEnd = None,
    region: Annotated[str, typer.Option(help="Count only this region's sources.")] = "",
    min_visits: Annotated[
        int, typer.Option(min=1, help="The fewest visits to each wanted category or topic.")
    ] = 1,
    top: Annotated[
        int | None, typer.Option(min=1, help="Keep only this many of the highest scores.")
    ] = None,
    observed_only: Annotated[
        bool, typer.Option("--observed-only", help="Leave out the tree's predictions.")
    ] = False,
    control: Annotated[
        float,
        typer.Option(
            metavar="SHARE", help="Hold out this share as a random control group, such as 0.1."
        ),
    ] = 0,
    seed: Annotated[
        int | None, typer.Option(help="A random seed, to draw the same control group again.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write here, not to standard output.")
    ] = None,
    with_country_code: Annotated[
        bool,
        typer.Option("--with-country-code", "--e164", help="Write numbers as +8613700000001."),
    ] = False,
    words: Annotated[
        list[str] | None, typer.Argument(help="The rest of an expression that is not in quotes.")
    ] = None,
) -> None:
    """Write the subscribers interested in categories or topics as CSV.

    Combine them as in "video and (sport or topic:football) and not games".
    The strongest interest comes first. With `-o video.csv`, the control group goes to
    `video.control.csv`. The word `select` may be left out.
    """
    from logpond.interests import audience, country_codes
    from logpond.interests.window import window_of

    if not 0 <= control < 1:
        raise SettingsError(f"--control is a share below 1, not {control:g}. For 10%, write 0.1.")
    if control and output is None:
        raise SettingsError("--control writes two files, so it needs -o FILE.")
    if output and output.suffix.lower() in (".xlsx", ".xls", ".parquet", ".json"):
        raise SettingsError(f"An audience is written as CSV. Name it {output.with_suffix('.csv')}.")
    if output and (earlier := audience.control_file(output)).exists():
        raise SettingsError(
            f"{earlier} holds an earlier campaign's control group, which cannot be drawn again. "
            "Choose another file name, or delete it."
        )
    project = open_project(context)
    if with_country_code:
        country_codes.require_country(project.numbering)
    window = window_of(project, days, last)
    text = " ".join([category, *(words or [])])
    criteria = audience.Criteria(text, region, min_visits, observed_only, with_country_code)
    members = audience.select_audience(project, window, criteria, top)
    campaign, held_out = audience.hold_out(members, control, seed)
    if with_country_code:
        campaign, held_out = country_codes.with_country_codes(
            [campaign, held_out], project.numbering
        )
    if output is None:
        audience.write_members(sys.stdout, campaign)
        return
    files = {output: campaign} | ({audience.control_file(output): held_out} if held_out else {})
    for path, group in files.items():
        with path.open("w", encoding="utf-8", newline="") as file:
            audience.write_members(file, group)
        log.info("Wrote %d subscriber(s) to %s, from %s.", len(group), path, window)


@app.command()
def lift(
    context: typer.Context,
    responded: Annotated[
        Path, typer.Argument(help="A file of everyone who responded, in either group.")
    ],
    audience: Annotated[
        Path, typer.Option(metavar="FILE", help="The file that `audience -o` wrote.")
    ],
    control: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The control group's file, if it has been moved."),
    ] = None,
    encoding: Encoding = "utf-8-sig",
    as_json: AsJson = False,
) -> None:
    """Compare a campaign's response rate with its control group's."""
    from logpond.config.settings import SETTINGS_FILE
    from logpond.config.subscriber_ids import SubscriberIds
    from logpond.interests.audience import control_file
    from logpond.interests.lift import CONFIDENCE, measure_lift

    control = control or control_file(audience)
    if audience.exists() and not control.exists():
        raise InputError(f"There is no control group in {control}. Name its file with --control.")
    in_project = (project_folder(context) / SETTINGS_FILE).exists()
    numbering = open_project(context).numbering if in_project else SubscriberIds()
    found = measure_lift(responded, audience, control, numbering=numbering, encoding=encoding)
    if found.responders_in_neither:
        log.warning("%d who responded are in neither group.", found.responders_in_neither)
    if as_json:
        print_json(asdict(found))
        return
    rows: list[tuple[object, ...]] = [
        (name, group.people, group.responded, f"{group.rate:.2%}", _span(group.interval))
        for name, group in (("campaign", found.campaign), ("control", found.control))
    ]
    rows.append(("difference", "", "", f"{found.difference:+.2%}", _span(found.interval)))
    print_table(["group", "people", "responded", "rate", f"{CONFIDENCE:.0%} interval"], rows)
    if found.ratio is not None:
        print(f"The campaign's rate is {found.ratio:.2f} times the control's.")
    if found.interval[0] <= 0 <= found.interval[1]:
        print("The interval includes 0: the difference may be chance.")


def _span(interval: tuple[float, float]) -> str:
    return f"{interval[0]:.2%} to {interval[1]:.2%}"
