"""A tree as one SQL expression.

A row that meets no missing value follows one path, through plain nested CASEs. For any other row
those give NULL, and a score for each class then blends the branches as `probabilities` does.
Each subtree is written once a class. Writing it again under "when missing" would double the text
with every level.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from logpond.interests.tree.model import SCORE_SCALE, Node, Tree, winners
from logpond.warehouse.quoting import Quoting, double, quoting_for

_ZERO = double(0)


def to_sql(
    tree: Tree, engine: str, columns: Mapping[str, str] | None = None, *, complete: bool = False
) -> str:
    """An expression for the predicted class, on `duckdb`, `hive` or `spark`.

    It reads a column named after each of `tree.attributes`, or the SQL that `columns` gives for
    that name. Categories must be text columns. If rows are `complete`, with no missing value, the
    blending is left out: it is nearly all of the text.
    """
    dialect = quoting_for(engine)
    if not tree.root.children:
        return dialect.text(tree.classes[int(winners(tree.root.probabilities()))])
    given = columns or {}
    operands: dict[str | None, str] = {}
    for each in tree.attributes:
        column = f"({given[each.name]})" if each.name in given else dialect.name(each.name)
        operands[each.name] = f"cast({column} as double)" if each.kind == "number" else column
    compiler = _Compiler(dialect, operands)
    position = compiler.single_path(tree.root)
    if not complete:
        position = f"coalesce(\n{position},\n{compiler.blended(tree.root)})"
    return dialect.pick.format(position=position, items=", ".join(map(dialect.text, tree.classes)))


@dataclass(frozen=True)
class _Compiler:
    dialect: Quoting
    operands: Mapping[str | None, str]

    def single_path(self, node: Node) -> str:
        """The position of the class, from 1, or NULL where a missing value is met."""
        results = [
            self.single_path(child)
            if child.children
            else str(int(winners(child.probabilities(node))) + 1)
            for child in node.children
        ]
        return self._case(node, "cast(null as int)", results)

    def blended(self, root: Node) -> str:
        """The position of the class with the best score.

        The position rides in the low digits of the rounded score, so that one `greatest` finds
        the winner, prefers the first on a tie, and names no score twice.
        """
        classes = len(root.counts)
        ranked = [
            f"cast(floor({self._score(root, label)} * {double(SCORE_SCALE)} + {double(0.5)})"
            f" as bigint) * {classes} + {classes - 1 - label}"
            for label in range(classes)
        ]
        best = "greatest(\n" + ",\n".join(ranked) + ")"
        return f"cast({classes} - mod({best}, {classes}) as int)"

    def _score(self, node: Node, label: int) -> str:
        shares = node.shares()
        leaves = [
            0.0 if child.children else child.probabilities(node)[label] for child in node.children
        ]
        blend = sum(share * leaf for share, leaf in zip(shares, leaves, strict=True))
        terms = [self._case(node, double(blend), list(map(double, leaves)))] if any(leaves) else []
        terms += [
            self._subtree_score(node, branch, shares[branch], label)
            for branch, child in enumerate(node.children)
            if child.children and child.counts[label]
        ]
        return _sum(terms or [_ZERO])

    def _subtree_score(self, node: Node, branch: int, share: float, label: int) -> str:
        taken = [double(each == branch) for each in range(len(node.children))]
        weight = self._case(node, double(share), taken)
        return f"{weight} * {self._score(node.children[branch], label)}"

    def _case(self, node: Node, if_missing: str, results: Sequence[str]) -> str:
        """An expression that gives one of `results`, a branch each."""
        operand = self.operands[node.attribute]
        if node.threshold is not None:
            # Engines rank NaN above every number, so it would pass `>`. Negated, it fails both
            # tests and counts as missing, with no need for the isnan that Hive lacks.
            return (
                f"case when {operand} <= {double(node.threshold)} then {results[0]}"
                f" when -{operand} < {double(-node.threshold)} then {results[1]}"
                f" else {if_missing} end"
            )
        values = defaultdict(list)
        for value, result in zip(node.values, results, strict=False):
            if result != results[-1]:
                values[result].append(self.dialect.text(value))
        whens = "".join(
            f" when {_is_among(operand, each)} then {result}" for result, each in values.items()
        )
        return f"case when {operand} is null then {if_missing}{whens} else {results[-1]} end"


def _is_among(operand: str, values: Sequence[str]) -> str:
    return f"{operand} in ({', '.join(values)})" if values[1:] else f"{operand} = {values[0]}"


def _sum(terms: Sequence[str]) -> str:
    """Added by halves: a chain of additions nests as deep as it is long."""
    if len(terms) == 1:
        return terms[0]
    half = len(terms) // 2
    return f"({_sum(terms[:half])} + {_sum(terms[half:])})"
