"""The groups and examples that `--help` shows."""

from itertools import chain
from typing import Any

import typer
from typer.core import TyperGroup

# A command is listed where its first example is, with that example. Its own help has them all.
EXAMPLES = {
    "Get started": (
        "demo",
        "analyze /var/log/nginx/access.log*",
        "analyze access.log --host example.com --keep pond",
        "init pond",
        "init pond --logs /var/log/nginx",
        "detect /var/log/nginx",
        "preview web",
    ),
    "Load logs and publish days": (
        "run",
        "run --from 2024-03-01 --to 2024-03-07",
        'run --date 2024-03-07 --accept "a public holiday"',
        "run --outdated",
        "land",
        "land --redo web",
        'land --withdraw logs/web/a.log --yes --reason "sent by mistake"',
        "files --date 2024-03-07",
        "stream",
        "status --date 2024-03-07",
    ),
    "Query and export": (
        'sql "select * from marts.url_traffic limit 10"',
        "sql -f query.sql --format csv",
        "sql",
        "connect",
        "report -o report.html",
        "export url_traffic -o traffic.xlsx",
        "exports",
        "exports --send",
        "calls 13700000001 --month 2024-03",
        "docs -o site",
    ),
    "Write and change models": (
        "new model hourly_errors",
        "new model weekly_visitors --lookback 6",
        "dbt run -s hourly_errors",
        "dbt show -s hourly_errors --from 2024-03-01 --to 2024-03-07",
        "dbt deps",
        "plan",
        "diff --from 2024-03-01 --to 2024-03-07",
        "diff --date 2024-03-07 --mart url_traffic --json",
        'rollback --date 2024-03-07 --reason "a bad filter"',
        "drop-table old_mart",
        "drop-table old_mart --yes",
    ),
    "Label URLs and find interests": (
        "kb import rules.csv",
        "kb import-list v2fly domain-list-community/data",
        "kb import-list hosts hosts.txt --category ads",
        "kb lists",
        "kb remove-list v2fly",
        "kb remove example.com",
        "kb export -o rules.csv",
        "kb review -o unlabelled.csv",
        "kb review --by site -o sites.csv",
        "kb explain example.com/news/1.html",
        "kb history example.com",
        "crawl --max-pages 100",
        "template edit",
        "template suggest saved.html --json",
        "template test films.yml saved.html",
        "template run films",
        "template list",
        "template export films -o films.csv",
        "template discard films --yes",
        "train tree --days 14",
        "train text headlines.csv",
        "evaluate interests",
        "evaluate text --train some.csv --test others.csv",
        "evaluate tree weather.csv --target play",
        "tree",
        "profile 13700000001",
        "audience video --days 7 -o video.csv",
        'audience "video and (sport or topic:football) and not games" --with-country-code',
        "audience select video --control 0.1 -o video.csv",
        "audience lift responded.csv --audience video.csv",
    ),
    "Schedule with Airflow": (
        "airflow standalone",
        "airflow backfill create --dag-id logpond_daily --from-date 2024-03-01"
        " --to-date 2024-03-07",
        "install-dags ~/airflow/dags ~/airflow/plugins",
    ),
    "Maintain and repair": (
        "doctor",
        "doctor --repair --yes",
        "metrics",
        "metrics --output /var/lib/prometheus/node-exporter/logpond.prom",
        "metrics --rules",
        "maintain",
        "maintain --yes",
        "forget 13700000001",
        "rename-source web blog",
    ),
}


class GroupedCommands(TyperGroup):
    """The `logpond` command, which arranges the help of all the commands below it."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        titles = {each.split()[0]: title for title in EXAMPLES for each in EXAMPLES[title]}
        self.commands = {name: self.commands[name] for name in (*titles, *self.commands)}
        for name, title in titles.items():
            self.commands[name].rich_help_panel = title  # type: ignore[attr-defined]
        self._add_examples(self, [])

    def _add_examples(self, command: Any, words: list[str]) -> None:
        for parameter in command.get_params(typer.Context(command, **self.context_settings)):
            if getattr(parameter, "is_flag", False):
                parameter.metavar = ""
        every = chain.from_iterable(EXAMPLES.values())
        examples = [f"`$ logpond {each}`" for each in every if each.split()[: len(words)] == words]
        if command.help and examples:
            # Markdown breaks a line at two spaces, if \b has kept Typer from joining the lines.
            command.short_help = f"\b\n{command.help.splitlines()[0]}  \n{examples[0]}"
        if isinstance(command, TyperGroup):
            for name, subcommand in command.commands.items():
                self._add_examples(subcommand, [*words, name])
        else:
            command.epilog = "  \n".join(["For example:", *examples])
