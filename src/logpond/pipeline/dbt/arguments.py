"""What a dbt command line asks for."""

import re
from argparse import ArgumentParser
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from logpond.pipeline.dbt.graph import Graph
from logpond.pipeline.dbt.manifest import name_of
from logpond.pipeline.dbt.session import Session
from logpond.pipeline.model_files import DERIVED, layer_of

# The kinds of node that each command runs. The other commands need no table.
_RUNS = {
    "run": ("model",),
    "seed": ("seed",),
    "build": ("model", "seed", "test", "unit_test"),
    "test": ("test", "unit_test"),
    "show": ("model", "seed", "test"),
    "compile": ("model",),
}
_OTHERS = ("ls", "list", "parse", "docs", "deps", "clean", "debug", "run-operation", "retry")
_WRITING = ("run", "seed", "build")


@dataclass(frozen=True)
class Arguments:
    words: Sequence[str]
    # None if dbt will only print its help, its version or an error.
    command: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)

    @property
    def parsing(self) -> list[str]:
        """The options that change how the project is parsed."""
        given = self.options.get("vars")
        return ["--vars", given] if given else []

    @property
    def selecting(self) -> list[str]:
        words = [*self.parsing]
        for name in ("select", "exclude", "selector", "state", "indirect_selection"):
            if given := self.options.get(name):
                values = given if isinstance(given, list) else [given]
                words += [f"--{name.replace('_', '-')}", *map(str, values)]
        return words

    @property
    def names(self) -> set[str]:
        """The words of its selection, or of its inline query."""
        texts = (*(self.options.get("select") or ()), self.options.get("inline") or "")
        return set(re.findall(r"\w+", " ".join(texts)))

    @property
    def is_ordinary(self) -> bool:
        """Whether the tables that it writes are fit for later commands to read."""
        return not any(self.options.get(name) for name in ("vars", "empty", "sample"))


@dataclass(frozen=True)
class Selection:
    """Models and seeds, by their names."""

    compiled: set[str]
    written: set[str]
    # Those that must be there before the command runs.
    needed: set[str]


def read_arguments(words: Sequence[str]) -> Arguments:
    """dbt may be in another environment, so its own parser is not at hand."""
    command = next((word for word in words if word in (*_RUNS, *_OTHERS)), None)
    if command is None or {"-h", "--help", "--version"} & {*words}:
        return Arguments(words)
    parser = ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--select", "-s", "--models", "--model", "-m", nargs="*", action="extend")
    parser.add_argument("--exclude", nargs="*", action="extend")
    for name in ("selector", "state", "indirect-selection", "vars", "inline", "sample", "empty"):
        parser.add_argument(f"--{name}", nargs="?", const="yes")
    known, _ = parser.parse_known_args(words[words.index(command) + 1 :])
    if command == "show" and not known.indirect_selection:
        # dbt would also run the model's tests, on a table that `show` does not write.
        known.indirect_selection = "empty"
        words = [*words, "--indirect-selection", "empty"]
    return Arguments(words, command, vars(known))


def select(
    dbt: Session, arguments: Arguments, manifest: Mapping[str, Any], graph: Graph
) -> Selection:
    kinds, every = (
        _RUNS.get(arguments.command or "", ()),
        manifest["nodes"] | manifest["unit_tests"],
    )
    if arguments.options.get("inline"):
        nodes, read = [], arguments.names
    else:
        found = (every.get(key) for key in (dbt.selected(arguments.selecting) if kinds else ()))
        nodes, read = [node for node in found if node and node["resource_type"] in kinds], set()
    compiled = {node["name"] for node in nodes if node["resource_type"] in ("model", "seed")}
    for node in nodes:
        parents = {
            name_of(every[key]) for key in node["depends_on"].get("nodes", ()) if key in every
        }
        if node["resource_type"] == "unit_test":
            # dbt takes its fixtures' types from the model's own table and from its inputs.
            read |= parents.union(*(graph.nodes[name].parents for name in parents))
        else:
            read |= parents if node["resource_type"] == "test" else _inputs(graph, node["name"])
    written = compiled if arguments.command in _WRITING else set()
    waiting = [name for name in read - written if name in graph.nodes]
    needed: set[str] = set()
    while waiting and arguments.command != "compile":
        if (name := waiting.pop()) not in needed and graph.nodes[name].kind in ("model", "seed"):
            needed.add(name)
            waiting += _inputs(graph, name)
    return Selection(compiled, written, needed)


def _inputs(graph: Graph, name: str) -> set[str]:
    """The marts that a derived model reads are the published ones."""
    node = graph.nodes[name]
    is_derived = layer_of(node.place) == DERIVED
    return {p for p in node.parents if not is_derived or graph.nodes[p].kind == "seed"}
