"""The settings reference: a table for each block of `logpond.yml`.

A key's meaning is the docstring below its field. It is read from the source here, because
pydantic's `use_attribute_docstrings` would make every command parse those files as it starts.
"""

import ast
import inspect
from collections.abc import Iterator
from itertools import pairwise
from typing import get_args, get_origin

from pydantic.fields import FieldInfo

from logpond.config.section import Section
from logpond.config.settings import Settings
from tools.references.markdown import code, described, fill, table
from tools.references.setting_values import default_of, type_of

TOP = "logpond.yml"


def page() -> str:
    return fill("settings.md.jinja", {path: _keys(block) for path, block in blocks()})


def blocks(block: type[Section] = Settings, path: str = "") -> Iterator[tuple[str, type[Section]]]:
    """Each block with its path, such as `sources.NAME.remote`."""
    yield path or TOP, block
    for name, field in block.model_fields.items():
        if inner := _block_in(field.annotation):
            named = ".NAME" if get_origin(field.annotation) is dict else ""
            yield from blocks(inner, f"{path}.{name}{named}".lstrip("."))


def _block_in(annotation: object) -> type[Section] | None:
    if inspect.isclass(annotation) and issubclass(annotation, Section):
        return annotation
    return next(filter(None, map(_block_in, get_args(annotation))), None)


def _keys(block: type[Section]) -> str:
    meanings = _docstrings(block)
    rows = (
        _row(name, field, described(meanings.get(name), f"The setting {block.__name__}.{name}"))
        for name, field in block.model_fields.items()
    )
    return table(["Key", "Type", "Default", "Meaning"], rows)


def _row(name: str, field: FieldInfo, meaning: str) -> list[str]:
    return [code(field.alias or name), type_of(field), default_of(field), meaning]


def _docstrings(block: type[Section]) -> dict[str, str]:
    found = {}
    for owner in reversed([each for each in block.__mro__ if issubclass(each, Section)]):
        [declaration] = ast.parse(inspect.getsource(owner)).body
        assert isinstance(declaration, ast.ClassDef)
        for pair in pairwise(declaration.body):
            match pair:
                case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    found[name] = text
    return found
