"""Audience expressions, such as `video and (sport or topic:football) and not games`."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from logpond.base.errors import SettingsError

CATEGORY, TOPIC = "category", "topic"
LONGEST_TEXT = 2000
MOST_NAMES = 50
DEEPEST = 20

# A Chinese keyboard gives full-width brackets and colons, and curly quotes.
_BRACKETS = {"(": "(", ")": ")", "\uff08": "(", "\uff09": ")"}
_QUOTES = {'"': '"', "'": "'", "\u201c": "\u201d", "\u2018": "\u2019"}
_KEYWORD = r"(?:and|or|not)(?![^\s()\uff08\uff09\"\u201c])"
_WORD = rf"(?!{_KEYWORD})[^\s()\uff08\uff09]+"
_OPERATOR = re.compile(rf"[()\uff08\uff09]|{_KEYWORD}", re.IGNORECASE)
_PREFIX = re.compile(rf"({CATEGORY}|{TOPIC})\s*[:\uff1a]\s*", re.IGNORECASE)
_WORDS = re.compile(rf"{_WORD}(?:\s+(?!{_PREFIX.pattern}){_WORD})*", re.IGNORECASE)


class ExpressionError(SettingsError):
    """The text is not an expression."""


@dataclass(frozen=True)
class Term:
    name: str
    # Empty for a bare name, until it has been looked up.
    kind: str = ""


@dataclass(frozen=True)
class Not:
    operand: "Expression"


@dataclass(frozen=True)
class And:
    operands: tuple["Expression", ...]


@dataclass(frozen=True)
class Or:
    operands: tuple["Expression", ...]


Expression = Term | Not | And | Or


def parse(text: str) -> Expression:
    """`not` binds tightest, then `and`, then `or`. Names come out in lower case."""
    if len(text) > LONGEST_TEXT:
        raise SettingsError(f"An expression has up to {LONGEST_TEXT} characters, not {len(text)}.")
    expression = _Parser(text).whole()
    if (count := len(list(terms(expression)))) > MOST_NAMES:
        raise SettingsError(f"An expression has up to {MOST_NAMES} names, not {count}.")
    return expression


def terms(expression: Expression, *, wanted: bool = True) -> Iterator[tuple[Term, bool]]:
    """Each term, and whether it is wanted: under no `not`, or under an even number of them."""
    if isinstance(expression, Term):
        yield expression, wanted
    elif isinstance(expression, Not):
        yield from terms(expression.operand, wanted=not wanted)
    else:
        for operand in expression.operands:
            yield from terms(operand, wanted=wanted)


def map_terms(expression: Expression, change: Callable[[Term], Term]) -> Expression:
    if isinstance(expression, Term):
        return change(expression)
    if isinstance(expression, Not):
        return Not(map_terms(expression.operand, change))
    return type(expression)(tuple(map_terms(each, change) for each in expression.operands))


def matches(
    expression: Expression, visits: Mapping[Term, int], min_visits: int, *, wanted: bool = True
) -> bool:
    """A wanted term needs `min_visits`. One visit to an unwanted term is enough to count."""
    if isinstance(expression, Term):
        return visits[expression] >= (max(min_visits, 1) if wanted else 1)
    if isinstance(expression, Not):
        return not matches(expression.operand, visits, min_visits, wanted=not wanted)
    results = (matches(each, visits, min_visits, wanted=wanted) for each in expression.operands)
    return all(results) if isinstance(expression, And) else any(results)


class _Token(NamedTuple):
    # A keyword, a bracket, a term, or None at the end of the text.
    value: str | Term | None
    start: int


def _error(text: str, position: int, problem: str) -> ExpressionError:
    place = f"character {position + 1} ({text[position:][:20]!r})" if text[position:] else "its end"
    return ExpressionError(f"Cannot read {text!r} at {place}: {problem}.")


def _tokens(text: str) -> Iterator[_Token]:
    position = 0
    while (position := len(text) - len(text[position:].lstrip())) < len(text):
        if operator := _OPERATOR.match(text, position):
            yield _Token(_BRACKETS.get(operator[0], operator[0].lower()), position)
            position = operator.end()
        else:
            prefix = _PREFIX.match(text, position)
            name, end = _name(text, prefix.end() if prefix else position)
            yield _Token(Term(name.lower(), prefix[1].lower() if prefix else ""), position)
            position = end
    yield _Token(None, len(text))


def _name(text: str, start: int) -> tuple[str, int]:
    """A name and where it ends. A quote inside a word, as in kids' tv, is part of the name."""
    if closing := _QUOTES.get(text[start : start + 1]):
        inside = re.compile(f"((?:[^{closing}]|{closing * 2})*+){closing}")
        if not (quoted := inside.match(text, start + 1)):
            raise _error(text, start, "this quote is never closed")
        if name := quoted[1].replace(closing * 2, closing).strip():
            return name, quoted.end()
    elif words := _WORDS.match(text, start):
        return words[0], words.end()
    raise _error(text, start, "a name is missing")


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._ahead = list(_tokens(text))[::-1]

    def whole(self) -> Expression:
        expression = self._either(0)
        if self._ahead[-1].value == ")":
            raise self._refuse("this bracket was never opened")
        self._require(None)
        return expression

    def _either(self, depth: int) -> Expression:
        operands = [self._both(depth)]
        while self._take("or"):
            operands.append(self._both(depth))
        return Or(tuple(operands)) if operands[1:] else operands[0]

    def _both(self, depth: int) -> Expression:
        operands = [self._operand(depth)]
        while self._take("and"):
            operands.append(self._operand(depth))
        return And(tuple(operands)) if operands[1:] else operands[0]

    def _operand(self, depth: int) -> Expression:
        if depth > DEEPEST:
            raise self._refuse(f"brackets and 'not' nest up to {DEEPEST} deep")
        token = self._ahead[-1]
        if self._take("not"):
            return Not(self._operand(depth + 1))
        if self._take("("):
            inner = self._either(depth + 1)
            if self._ahead[-1].value is None:
                raise _error(self._text, token.start, "this bracket is never closed")
            self._require(")")
            return inner
        if not isinstance(token.value, Term):
            raise self._refuse("a name is missing")
        self._ahead.pop()
        return token.value

    def _take(self, value: str | None) -> bool:
        if found := self._ahead[-1].value == value:
            self._ahead.pop()
        return found

    def _require(self, value: str | None) -> None:
        if not self._take(value):
            raise self._refuse(
                "'and' or 'or' is missing before this. "
                "Put a name in quotes if it holds a bracket, 'and', 'or' or 'not'"
            )

    def _refuse(self, problem: str) -> ExpressionError:
        return _error(self._text, self._ahead[-1].start, problem)
