"""Describes the public names of whichever Logpond this Python imports.

    python names.py SOURCE OUTPUT

SOURCE is a release's `logpond` folder, whose files say which names to look for.
"""

import ast
import inspect
import json
import sys
from pathlib import Path
from pkgutil import resolve_name

from typer.main import get_command

import logpond
from logpond.cli.main import app


def defined(body, in_class=False):
    """What these statements define, but not what they import. A field is in a class's signature."""
    for node in body:
        match node:
            case ast.Assign(value=ast.Call(ast.Name("TypeVar") | ast.Attribute(attr="getLogger"))):
                pass
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
                yield name
            case ast.ClassDef(name):
                yield name
                yield from (f"{name}.{member}" for member in defined(node.body, in_class=True))
            case ast.Assign(targets):
                parts = (part for target in targets for part in getattr(target, "elts", [target]))
                yield from (part.id for part in parts if isinstance(part, ast.Name))
            case ast.AnnAssign(ast.Name(name)) if not in_class:
                yield name


def exported(body):
    for node in body:
        match node:
            case ast.Assign([ast.Name("__all__")], names):
                yield from ast.literal_eval(names)


def public_names(source):
    for file in sorted(source.rglob("*.py")):
        parts = file.relative_to(source.parent).with_suffix("").parts
        module = ".".join(parts).removesuffix(".__init__")
        # Only Alembic can import the migrations.
        if "._" not in module and ".migrations." not in module:
            body = ast.parse(file.read_bytes()).body
            yield f"{module}:"
            names = (*defined(body), *exported(body))
            yield from (f"{module}:{name}" for name in names if "._" not in f".{name}")


def describe(name):
    """The parameters of what can be called, or else None."""
    try:
        thing = resolve_name(name)
    except (ImportError, AttributeError) as error:
        return {"error": repr(error)}
    try:
        found = inspect.signature(thing).parameters.values()
    except (TypeError, ValueError):
        return {"parameters": None}
    return {"parameters": [[p.name, int(p.kind), p.default is not p.empty] for p in found]}


def commands(command, words="logpond"):
    yield words
    for parameter in command.params:
        flags = (*parameter.opts, *parameter.secondary_opts)
        yield from (f"{words} {flag}" for flag in flags if flag.startswith("-"))
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from commands(subcommand, f"{words} {name}")


source, output = map(Path, sys.argv[1:])
found = {
    "package": logpond.__file__,
    "names": {name: describe(name) for name in public_names(source)},
    "commands": list(commands(get_command(app))),
}
output.write_text(json.dumps(found))
