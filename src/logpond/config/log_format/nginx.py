"""Reading nginx's `log_format` directive, or only its string."""

import re

from logpond.config.formats import Escaping
from logpond.config.log_format.variables import Token, variable

VARIABLE = re.compile(r"\$(?:\{(\w+)\}|(\w+))")

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_GAP = r"(?:\s|\#[^\n]*+)"
_WORD = re.compile(rf"""{_GAP}*+({_QUOTED}|;|(?:\$\{{|[^\s;'"])[^\s;]*|\Z)""", re.DOTALL)
_DIRECTIVE = re.compile(rf"{_GAP}*+log_format\s")
# The directive's arguments alone. `"$a" "$b"` could be those, and is more likely the string.
_ARGUMENTS = re.compile(
    rf"""(?:[\w.-]+\s+(?='|escape=|".*;))?(?:escape=\w+\s+)?
    (?: (?='|.*;|.*\n) (?:(?:{_QUOTED}){_GAP}*+)+ | {_QUOTED} ) (?:;{_GAP}*+)?""",
    re.DOTALL | re.VERBOSE,
)
_ESCAPES = {"t": "\t", "r": "\r", "n": "\n"}
_ESCAPINGS: dict[str, Escaping] = {"default": "backslash", "json": "json", "none": "none"}


def is_directive(setting: str) -> bool:
    return bool(_DIRECTIVE.match(setting))


def read(setting: str) -> tuple[list[Token], Escaping]:
    if directive := _DIRECTIVE.match(setting):
        words = _words(setting[directive.end() :])[1:]
    elif _ARGUMENTS.fullmatch(setting):
        words = _words(re.sub(r"^[\w.-]+\s", "", setting))
    else:
        words = ["'" + re.sub(r"\s*\n\s*", " ", setting) + "'"]
    # Where `escape=` may have been left behind, `json` reads the lines of either kind.
    escaping: Escaping = "backslash" if directive else "json"
    if words and words[0].startswith("escape="):
        name = words.pop(0).removeprefix("escape=")
        if name not in _ESCAPINGS:
            raise ValueError(f"nginx has no 'escape={name}'. Use default, json or none.")
        escaping = _ESCAPINGS[name]
    pieces = (word[1:-1] if word[0] in "'\"" else word for word in words)
    # A variable's name ends with its piece.
    return [token for piece in pieces for token in _tokens(_unescaped(piece))], escaping


def _words(arguments: str) -> list[str]:
    words: list[str] = []
    position = 0
    while found := _WORD.match(arguments, position):
        position = found.end()
        if found[1] in ("", ";"):
            if re.search(r"^\s*log_format\s", arguments[position:], re.MULTILINE):
                raise ValueError("it holds several directives. Keep the one that writes this log.")
            return words
        words.append(found[1])
    raise ValueError("a quote is never closed. Paste the whole directive, as far as its `;`.")


def _unescaped(piece: str) -> str:
    return re.sub(r"""\\([trn"'\\])""", lambda found: _ESCAPES.get(found[1], found[1]), piece)


def _tokens(string: str) -> list[Token]:
    tokens: list[Token] = []
    for found in re.finditer(f"{VARIABLE.pattern}|.", string, re.DOTALL):
        name = found[1] or found[2]
        tokens.append(variable(name.lower(), found[0]) if name else found[0])
    return tokens
