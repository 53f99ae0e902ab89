"""A tree as versioned JSON."""

import math
from dataclasses import dataclass
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from logpond.base.errors import InputError
from logpond.interests.tree.model import MAX_DEPTH, Node, Tree

VERSION = 1


@dataclass(frozen=True)
class _Header:
    format: Literal["logpond-tree"]
    version: int


@dataclass(frozen=True)
class _Document(_Header):
    tree: Tree


_HEADER = TypeAdapter(_Header)
_DOCUMENT = TypeAdapter(_Document)


def to_json(tree: Tree) -> str:
    """Equal trees give equal text, so a hash of it can serve as the model's version."""
    document = _Document("logpond-tree", VERSION, tree)
    return _DOCUMENT.dump_json(document, exclude_defaults=True).decode()


def from_json(text: str | bytes, source: str = "The model") -> Tree:
    """`source` names the file or record in an error."""
    try:
        version = _HEADER.validate_json(text).version
        if version != VERSION:
            raise InputError(
                f"{source} is a tree of format version {version}, and this Logpond reads version "
                f"{VERSION}. Use the Logpond that wrote it, or train again."
            )
        tree = _DOCUMENT.validate_json(text).tree
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise _unreadable(source, f"{where}: {first['msg']}" if where else first["msg"]) from error
    if fault := _tree_fault(tree):
        raise _unreadable(source, fault)
    return tree


def _unreadable(source: str, fault: str) -> InputError:
    return InputError(f"{source} is not a Logpond tree ({fault}). Restore it, or train again.")


def _tree_fault(tree: Tree) -> str | None:
    if tree.depth > MAX_DEPTH:
        return f"it is more than {MAX_DEPTH} tests deep"
    kinds: dict[str | None, str] = {each.name: each.kind for each in tree.attributes}
    for node in tree.root.walk():
        if len(node.counts) != len(tree.classes) or not all(0 <= n < math.inf for n in node.counts):
            return "a node lacks a count of 0 or more for each class"
        is_test = node.children or node.attribute is not None
        if is_test and not _is_sound_test(node, kinds.get(node.attribute)):
            return f"a test of {node.attribute!r} does not fit its attribute or its branches"
    return None if tree.root.weight > 0 else "it has no training weight"


def _is_sound_test(node: Node, kind: str | None) -> bool:
    if not node.weight or not any(child.weight for child in node.children):
        return False
    if kind == "number":
        finite = node.threshold is not None and math.isfinite(node.threshold)
        return finite and len(node.children) == 2 and not node.values
    return (
        kind == "category"
        and node.threshold is None
        and 0 < len(set(node.values)) == len(node.values) == len(node.children) - 1
        and not node.children[-1].children
    )
