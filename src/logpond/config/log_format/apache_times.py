"""Apache's `%{format}t`, of which several may make up one time."""

import re

from logpond.config.log_format.variables import OWN_TIME, Shape, Token, Variable, variable

_UNITS = {"sec": "%s", "msec": "%s%3f", "usec": "%s%6f", "msec_frac": "%3f", "usec_frac": "%6f"}
_EPOCHS = {
    **dict.fromkeys(["%s", "%s.%3f", "%s.%6f"], "epoch_seconds"),
    "%s%3f": "epoch_milliseconds",
    "%s%6f": "epoch_microseconds",
}
_SHORT_FOR = {
    "%F": "%Y-%m-%d",
    "%T": "%H:%M:%S",
    "%R": "%H:%M",
    "%D": "%m/%d/%y",
    "%r": "%I:%M:%S %p",
    "%c": "%a %b %e %H:%M:%S %Y",
    "%x": "%m/%d/%y",
    "%X": "%H:%M:%S",
    "%h": "%b",
}
_CODE = re.compile(r"%[36]f|%-?.")
_PATTERNS = {
    **dict.fromkeys(["%d", "%m", "%y", "%H", "%I", "%M", "%S"], "[0-9]{2}"),
    **dict.fromkeys(["%e", "%k", "%l"], " ?[0-9]{1,2}"),
    **dict.fromkeys(["%-d", "%-m", "%-H", "%-I"], "[0-9]{1,2}"),
    **dict.fromkeys(["%a", "%A", "%b", "%B", "%p"], "[A-Za-z]+"),
    "%Y": "[0-9]{4}",
    "%j": "[0-9]{3}",
    "%s": "[0-9]{10}",
    "%3f": "[0-9]{3}",
    "%6f": "[0-9]{6}",
    "%z": "[+-][0-9]{4}",
    "%Z": "[0-9A-Za-z+-]+",
    "%%": "%",
}


def time_tokens(argument: str, written: str) -> list[Token]:
    """For now a piece of a time has only its strftime codes, as `spelling`."""
    codes = re.sub("^(?:begin|end)(?::|$)", "", argument)
    if not codes:
        return ["[", variable("time_local", written), "]"]
    codes = _CODE.sub(lambda code: _SHORT_FOR.get(code[0], code[0]), _UNITS.get(codes, codes))
    if unknown := set(_CODE.findall(codes)) - _PATTERNS.keys():
        raise ValueError(
            f"{min(unknown)} in {written} cannot be read. Declare a regex format for this log."
        )
    return [Variable(OWN_TIME, written, Shape(), codes)]


def joined_times(tokens: list[Token]) -> list[Token]:
    """Pieces with no other variable between them are one time, unless they repeat a code."""
    joined: list[Token] = []
    last, earlier = 0, None
    for token in tokens:
        if isinstance(token, Variable):
            if earlier and earlier.name == token.name == OWN_TIME and _goes_on(earlier, token):
                between = "".join(map(str, joined[last + 1 :]))
                del joined[last:]
                codes = f"{earlier.spelling}{between.replace('%', '%%')}{token.spelling}"
                token = Variable(
                    OWN_TIME, earlier.written + between + token.written, Shape(), codes
                )
            last, earlier = len(joined), token
        joined.append(token)
    return [_whole(t) if isinstance(t, Variable) and t.name == OWN_TIME else t for t in joined]


def _goes_on(earlier: Variable, piece: Variable) -> bool:
    first, second = (set(_CODE.findall(str(each.spelling))) for each in (earlier, piece))
    return not first & second and "%s" not in second and not ("%s" in first and "%M" in second)


def _whole(time: Variable) -> Variable:
    """It has a `spelling` only if it says when the request came."""
    codes = str(time.spelling)
    pieces = re.findall(f"{_CODE.pattern}|.", codes)
    pattern = "".join(_PATTERNS.get(piece) or re.escape(piece) for piece in pieces)
    # A zone's name is read at the end of any time, and nowhere else.
    spelling = _EPOCHS.get(codes) or re.sub(" ?%Z$", "", codes)
    is_whole = "%s" in pieces or all(re.search(f"%-?[{c}]", codes) for c in ("Yy", "dej", "M"))
    is_read = is_whole and "%Z" not in spelling
    return Variable(OWN_TIME, time.written, Shape(pattern), spelling if is_read else None)
