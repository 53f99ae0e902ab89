"""The command reference, from the same texts and examples that `--help` shows."""

import inspect
from collections.abc import Iterator
from enum import Enum
from itertools import chain
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import typer

from logpond.cli.help import EXAMPLES
from logpond.cli.main import app
from tools.references.markdown import UndocumentedError, code, described, fill, one_of, prose, table

# Typer keeps its classes of commands and parameters private.
Command = Any
Parameter = Any

_PLACEHOLDERS = {int: "N", float: "NUMBER", Path: "FILE"}


def page() -> str:
    root: Command = typer.main.get_command(app)
    groups: dict[str, list[tuple[str, Command]]] = {title: [] for title in EXAMPLES}
    for name, command in root.commands.items():
        if command.rich_help_panel not in groups:
            raise UndocumentedError(f"`logpond {name}` has no example. Add one in cli/help.py.")
        groups[command.rich_help_panel] += _runnable(command, name)
    return fill(
        "commands.md.jinja",
        {
            "options": _parameters(root, "logpond"),
            "commands": "\n\n".join(_group(title, group) for title, group in groups.items()),
        },
    )


def _runnable(command: Command, words: str) -> Iterator[tuple[str, Command]]:
    if not hasattr(command, "commands"):
        yield words, command
        return
    for name, subcommand in command.commands.items():
        yield from _runnable(subcommand, f"{words} {name}")


def _group(title: str, commands: list[tuple[str, Command]]) -> str:
    overview = (
        [f"[`{words}`](#logpond-{words.replace(' ', '-')})", _paragraphs(command, words)[0]]
        for words, command in commands
    )
    sections = (_section(words, command) for words, command in commands)
    return "\n\n".join([f"## {title}", table(["Command", "Purpose"], overview), *sections])


def _paragraphs(command: Command, words: str) -> list[str]:
    return inspect.cleandoc(described(command.help, f"`logpond {words}`")).split("\n\n")


def _section(words: str, command: Command) -> str:
    purpose, *details = map(prose, _paragraphs(command, words))
    examples = "\n".join(
        f"logpond {each}"
        for each in chain.from_iterable(EXAMPLES.values())
        if f"{each} ".startswith(f"{words} ")
    )
    parts = [f"### logpond {words}", purpose, f"```sh\n{examples}\n```", *details]
    if command.params:
        parts.append(_parameters(command, f"logpond {words}"))
    return "\n\n".join(parts)


def _parameters(command: Command, words: str) -> str:
    shown = sorted((each for each in command.params if not each.hidden), key=_is_option)
    rows = ([_spelling(each), _default(each), _meaning(each, words)] for each in shown)
    return table(["Argument or option", "Default", "Meaning"], rows)


def _is_option(parameter: Parameter) -> bool:
    return bool(parameter.param_type_name == "option")


def _spelling(parameter: Parameter) -> str:
    if not _is_option(parameter):
        name = (parameter.metavar or parameter.name.upper()).strip("[].")
        return code(f"{name}..." if parameter.nargs == -1 else name)
    names: list[str] = sorted(parameter.opts, key=len) + parameter.secondary_opts
    if not parameter.is_flag:
        usual = _PLACEHOLDERS.get(parameter.type_descriptor.annotation, "VALUE")
        names[-1] += f" {parameter.metavar or usual}"
    return ", ".join(map(code, names))


def _default(parameter: Parameter) -> str:
    default = parameter.default
    if parameter.required:
        return "required"
    if isinstance(parameter.show_default, str):
        return parameter.show_default
    if parameter.secondary_opts:
        return code((parameter.opts if default else parameter.secondary_opts)[0])
    return "" if default is None or default is False or default == "" else code(default)


def _meaning(parameter: Parameter, words: str) -> str:
    text = described(parameter.help, f"'{parameter.name}' of `{words}`")
    if choices := _choices(parameter.type_descriptor.annotation):
        text += f" Choose {one_of([code(each) for each in choices])}."
    if parameter.envvar:
        text += f" It can also be set with `{parameter.envvar}`."
    return text


def _choices(annotation: object) -> list[str]:
    if inspect.isclass(annotation) and issubclass(annotation, Enum):
        return [each.value for each in annotation]
    return list(get_args(annotation)) if get_origin(annotation) is Literal else []
