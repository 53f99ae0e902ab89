"""Settling where each variable ends, so that a line can be read in only one way.

A client chooses the text of its headers. Between two marks that the server escapes, one such value
may hold anything, since the others have shapes of their own. With two, the first could imitate
the fields that follow it. So a mark between them is barred from both, and a line that has that mark
once too often is a reject.
"""

import re
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from logpond.config.log_format.variables import Token, Variable

_HOST = "host|http_host|server_name"
_PATH = "uri|document_uri"
_QUERY = "args|query_string"
# The parts of a URL, which need nothing else between them.
_ADJOINING = re.compile(
    rf"(?:{_HOST}|server_port) (?:request_uri|{_PATH})|(?:{_HOST}) : server_port"
    rf"|(?:{_PATH}) (?:is_args|\? (?:{_QUERY}))|is_args (?:{_QUERY})"
)
# Any value may have these. The others are barred only if no rarer mark will do.
_NO_MARK = re.compile(r"[\w.-]")
_COMMON_MARKS = " ,;=/:&?+@"


@dataclass
class Run:
    """One variable, or several that make up a URL, with the marks that they may not hold."""

    tokens: list[Token]
    barred: set[str] = field(default_factory=set)

    @property
    def variables(self) -> list[Variable]:
        return [token for token in self.tokens if isinstance(token, Variable)]

    @property
    def texts(self) -> list[Variable]:
        return [each for each in self.variables if each.shape.is_text]

    def often_has(self, mark: str) -> bool:
        return mark in self.tokens or any(mark in each.shape.often for each in self.texts)

    def cannot_have(self, mark: str) -> bool:
        is_never = all(mark in each.shape.never for each in self.texts)
        return mark in self.barred or (is_never and mark not in self.tokens)


Item = Run | str


def bounded(tokens: list[Token], *, is_escaped: bool) -> list[Item]:
    items = _in_runs(tokens)
    escaped = {t for t in tokens if isinstance(t, str) and is_escaped and (t == '"' or t < " ")}
    _divide(items, escaped)
    return items


def _in_runs(tokens: list[Token]) -> list[Item]:
    items: list[Item] = []
    for token in tokens:
        if isinstance(token, str):
            items.append(token)
            continue
        between = [str(items.pop())] if items[-1:] in ([":"], ["?"]) else []
        last = items[-1] if items else None
        if isinstance(last, Run) and _adjoins(last.variables[-1], between, token):
            last.tokens += [*between, token]
        else:
            items += [*between, Run([token])]
    for left, right in pairwise(items):
        if isinstance(left, Run) and isinstance(right, Run):
            raise _run_together(left.variables[-1], right.variables[0], "nothing is between them")
    return items


def _adjoins(left: Variable, between: list[str], right: Variable) -> bool:
    mark = ["?"] if right.name == "args" and right.shape.opens_with else between
    return bool(_ADJOINING.fullmatch(" ".join([left.name, *mark, right.name])))


def _divide(items: list[Item], marks: set[str]) -> None:
    for item in items:
        if isinstance(item, Run):
            item.barred |= marks
    for is_mark, part in groupby(items, lambda item: isinstance(item, str) and item in marks):
        if not is_mark:
            _settle(list(part))


def _settle(items: list[Item]) -> None:
    places = [at for at, item in enumerate(items) if isinstance(item, Run) and item.texts]
    runs = [item for item in items if isinstance(item, Run) and item.texts]
    gaps = [items[at + 1 : to] for at, to in pairwise(places)]
    if not gaps:
        return
    for count, gap in enumerate(gaps, 1):
        if _shuts_in(gap, runs[:count]) or _shuts_in(gap, runs[count:]):
            _settle(items[: places[count]])
            _settle(items[places[count] :])
            return
    marks = [m for gap in gaps for m in _marks(gap) if not any(run.often_has(m) for run in runs)]
    if marks:
        _divide(items, {min(marks, key=_COMMON_MARKS.find)})
        return
    # Two neighbours are to blame, or else the first and the last.
    pairs = (
        (left, right)
        for (left, right), gap in zip(pairwise(runs), gaps, strict=True)
        if all(left.often_has(mark) or right.often_has(mark) for mark in _marks(gap))
    )
    left, right = next(pairs, (runs[0], runs[-1]))
    raise _run_together(left.texts[-1], right.texts[0], "a value may hold what is between them")


def _shuts_in(gap: list[Item], runs: list[Run]) -> bool:
    """Whether none of the values on one side of `gap` can imitate it."""
    marks = _marks(gap)
    times = (each.spelling for run in gap if isinstance(run, Run) for each in run.variables)
    if len(runs) == 1 and any(re.search(r":|%\+", time or "") for time in times):
        marks.append(":")
    return all(any(map(run.cannot_have, marks)) for run in runs)


def _marks(gap: list[Item]) -> list[str]:
    return [item for item in gap if isinstance(item, str) and not _NO_MARK.match(item)]


def _run_together(left: Variable, right: Variable, why: str) -> ValueError:
    return ValueError(
        f"{left.written} and {right.written} run together: {why}, so a line does not show where "
        "one ends. In the server's configuration, put each in double quotes. For lines that are "
        "already written, declare a regex format."
    )
