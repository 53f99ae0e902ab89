"""A tree as rules that people can read."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace

from logpond.interests.tree.model import Node, Tree, winners


@dataclass(frozen=True)
class _Condition:
    attribute: str
    operator: str
    operand: str


def to_rules(tree: Tree) -> str:
    """One line for each leaf that training rows reached, with their weight and the share right."""
    return "\n".join(_rules(tree, tree.root, ()))


def _rules(tree: Tree, node: Node, path: tuple[_Condition, ...]) -> Iterator[str]:
    if node.children:
        for child, condition in zip(node.children, _conditions(node), strict=True):
            # A later bound on the same side of a number is tighter, and replaces the earlier.
            kept = [c for c in path if replace(c, operand=condition.operand) != condition]
            yield from _rules(tree, child, (*kept, condition))
    elif node.weight:
        shares = node.probabilities()
        best = int(winners(shares))
        tests = " and ".join(f"{c.attribute} {c.operator} {c.operand}" for c in path)
        yield (
            f"{f'if {tests} then' if path else 'always'} "
            f"{tree.target} = {_quoted(tree.classes[best])}"
            f"  (rows: {_number(round(node.weight, 1))}, right: {shares[best]:.0%})"
        )


def _conditions(node: Node) -> list[_Condition]:
    name = str(node.attribute)
    if node.threshold is not None:
        return [_Condition(name, operator, _number(node.threshold)) for operator in ("<=", ">")]
    named = [_Condition(name, "=", _quoted(value)) for value in node.values]
    return [*named, _Condition(name, "is", "any other value")]


def _quoted(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)


def _number(value: float) -> str:
    return repr(value).removesuffix(".0")
