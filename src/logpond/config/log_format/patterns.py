"""The regexes that read a format string's lines."""

import re

from logpond.config.log_format.boundaries import Item, Run
from logpond.config.log_format.variables import ADDRESS, ANY, WORD, Variable

_NAME = "[0-9A-Za-z_*][0-9A-Za-z_.-]*"
_PORT = "(?::[0-9]+)?"
_HOST = rf"(?:{_NAME}|\[[0-9A-Fa-f:.]+\]|[0-9A-Fa-f:.]+){_PORT}"


class Patterns:
    """`groups` names the group of each variable that is kept, by the variable's `id`."""

    def __init__(self, items: list[Item], groups: dict[int, str], *, is_escaped: bool) -> None:
        self._items, self._groups, self._is_escaped = items, groups, is_escaped

    def usual(self) -> str:
        """No value holds the mark that follows it, which makes this several times as fast."""
        return f"^{''.join(self._parts(is_usual=True))}$"

    def whole(self) -> str:
        parts = self._parts(is_usual=False)
        marks = [at for at, item in enumerate(self._items) if isinstance(item, str)]
        # A line is read without the spaces at its ends, where an empty value leaves some.
        for edge, inwards in (("^", marks), ("$", marks[::-1])):
            for at in inwards:
                if self._items[at] not in (" ", "\t"):
                    break
                parts[at] = f"(?:{parts[at]}|{edge})"
        if [item for item in self._items if item not in (" ", "\t")][:2] == ["{", '"']:
            self._space_as_json(parts)
        return f"^{''.join(parts)}$"

    def _space_as_json(self, parts: list[str]) -> None:
        """Outside its strings, JSON may be spaced in any way."""
        is_in_string = False
        for at, item in enumerate(self._items):
            is_in_string ^= item == '"'
            if isinstance(item, str) and not is_in_string and item in " \t{}[]:,":
                parts[at] = r"[ \t]*" if item.isspace() else rf" *{parts[at]} *"

    def _parts(self, *, is_usual: bool) -> list[str]:
        return [
            _literal(item) if isinstance(item, str) else self._run(item, at, is_usual=is_usual)
            for at, item in enumerate(self._items)
        ]

    def _run(self, run: Run, place: int, *, is_usual: bool) -> str:
        after = "".join(map(str, self._items[place + 1 : place + 2]))
        is_quoted = self._is_escaped and self._items[place - 1 : place] == [after] == ['"']
        parts = []
        for at, token in enumerate(run.tokens):
            if isinstance(token, str):
                parts.append(_literal(token))
                continue
            following = run.tokens[at + 1 : at + 2]
            end = "".join(t if isinstance(t, str) else t.shape.opens_with for t in following)
            # An IPv6 host has colons of its own.
            barred = {*run.barred, *end.strip(":"), *("" if is_quoted else token.shape.never)}
            opening = _literal(token.shape.opens_with) if at and token.shape.is_text else ""
            if is_usual:
                parts.append(self._usual_value(token, barred, opening, after + end))
            else:
                parts.append(self._any_value(token, barred, opening))
        return "".join(parts)

    def _usual_value(self, variable: Variable, barred: set[str], opening: str, stops: str) -> str:
        shape = variable.shape
        if self._groups.get(id(variable)) == "host":
            return self._kept(variable, _NAME + ("" if ":" in stops else _PORT))
        pattern = shape.usual_pattern or shape.pattern
        if stops and shape in (ADDRESS, WORD):
            pattern = f"[{pattern.removesuffix('*')}&&{_none_of(set(stops))}]*"
        has_own_spaces = shape.usual_pattern and stops == " " and stops not in barred
        if shape.is_text and not has_own_spaces:
            pattern = f"(?:{opening}{ANY}*)?" if opening else f"{ANY}*"
        return self._kept(variable, pattern.replace(ANY, _none_of({*barred, *stops, "\\"})))

    def _any_value(self, variable: Variable, barred: set[str], opening: str) -> str:
        if self._is_escaped:
            character = "(?:" + _none_of({*barred, "\\"}) + r"|\\.)"
        else:
            character = _none_of({*barred, "\n"})
        pattern = variable.shape.pattern.replace(ANY, character)
        if opening:
            # The server logs `-` or nothing for a request that it could not read.
            pattern = f"(?:{opening}{pattern}|[*-]?)"
        if self._groups.get(id(variable)) == "host":
            # A Host header such as `a.example/admin?` must not become part of the URL.
            return f"(?:{self._kept(variable, _HOST)}|{pattern})"
        pattern = self._kept(variable, pattern)
        return f"(?:{variable.shape.nothing}|{pattern})" if variable.shape.nothing else pattern

    def _kept(self, variable: Variable, pattern: str) -> str:
        group = self._groups.get(id(variable))
        return f"(?P<{group}>{pattern})" if group else pattern


def _none_of(marks: set[str]) -> str:
    return f"[^{_literal(''.join(sorted(marks)))}]"


def _literal(text: str) -> str:
    return re.sub(r"[][\\.+*?(){}|^$&~-]", r"\\\g<0>", text)
