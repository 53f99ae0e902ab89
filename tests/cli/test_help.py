import re
import shlex

import pytest
import typer
from typer.testing import CliRunner

from logpond.cli.main import app

LOGPOND = typer.main.get_command(app)


def paths(command, words=()):
    for name, subcommand in getattr(command, "commands", {}).items():
        yield (*words, name)
        yield from paths(subcommand, (*words, name))


@pytest.fixture
def help_of(monkeypatch):
    def help_of(*words, width=80):
        monkeypatch.setattr("typer.rich_utils.MAX_WIDTH", width)
        monkeypatch.setattr("typer.rich_utils.FORCE_TERMINAL", False)
        done = CliRunner().invoke(app, [*words, "--help"], prog_name="logpond")
        assert done.exit_code == 0
        assert "<bool>" not in done.stdout
        return done.stdout

    return help_of


def parse(arguments):
    """The words of the command that these arguments lead to. Wrong usage raises; nothing runs."""
    command, context, words = LOGPOND, None, []
    while True:
        context = command.make_context("logpond", arguments, parent=context)
        if not hasattr(command, "commands"):
            return tuple(words)
        rest = [*context._protected_args, *context.args]
        name, command, arguments = command.resolve_command(context, rest)
        words.append(name)


def test_every_command_is_in_a_titled_group_with_one_line_and_an_example(help_of):
    panels = dict(re.findall(r"╭─ (.*?) ─+╮\n(.*?)╰", help_of(), re.DOTALL))
    del panels["Options"]
    assert "Commands" not in panels
    assert 3 <= len(panels) <= 7
    listed = "".join(panels.values())
    entries = re.findall(r"│ (\S+) +\S.*\n│ +\$ logpond \1\b.*\n", listed)
    assert sorted(entries) == sorted(LOGPOND.commands)
    assert len(listed.splitlines()) == 2 * len(entries)


@pytest.mark.parametrize("words", list(paths(LOGPOND)), ids=" ".join)
def test_each_commands_own_help_has_examples_that_parse(help_of, words):
    examples = re.findall(r"\$ logpond ([^│\n]*)", help_of(*words, width=200))
    assert examples
    for example in examples:
        assert parse(shlex.split(example))[: len(words)] == words


@pytest.mark.parametrize("wrong", ["run --form 2024-03-01", "kb import", "kb inport a.csv"])
def test_a_wrong_example_would_be_noticed(wrong):
    with pytest.raises(Exception, match=r"No such|Missing"):
        parse(wrong.split())
