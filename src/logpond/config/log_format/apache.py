"""Reading Apache's `LogFormat` directive, or only its string, into nginx's variables."""

import re

from logpond.config.log_format.apache_times import joined_times, time_tokens
from logpond.config.log_format.variables import Shape, Token, Variable, variable

# Statuses that it is logged for, `<` or `>`, and an argument may come before the letter.
DIRECTIVE = re.compile(r"%([!<>,0-9]*)(?:\{([^}]*)\})?([!<>,0-9]*)(\^[A-Za-z]{2}|[A-Za-z])")

_QUOTED = r"""(?P<string>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""
_KEYWORD = re.compile(
    r"^\s*(?:LogFormat|(?:Custom|Global)Log\s+(?:\"[^\"]*\"|\S+))\s+", re.I | re.M
)
_ESCAPES = {"t": "\t", "r": "\r", "n": "\n"}
_NAMES = {
    "a": "remote_addr",
    "{c}a": "realip_remote_addr",
    "A": "server_addr",
    "b": "body_bytes_sent",
    "B": "body_bytes_sent",
    "D": "request_time_us",
    "f": "request_filename",
    "h": "remote_host",
    "{c}h": "realip_remote_addr",
    "H": "server_protocol",
    "I": "request_length",
    "k": "keepalive_requests",
    "l": "remote_logname",
    "L": "log_id",
    "m": "request_method",
    "O": "bytes_sent",
    "p": "server_port",
    "{remote}p": "remote_port",
    "P": "pid",
    "{tid}P": "tid",
    "{hextid}P": "tid",
    "r": "request",
    "R": "handler",
    "s": "original_status",
    "S": "bytes_transferred",
    "T": "request_time",
    "{ms}T": "request_time_ms",
    "{us}T": "request_time_us",
    "u": "remote_user",
    "U": "uri",
    "v": "server_name",
    "V": "host",
    "X": "connection_status",
    "^FB": "first_byte_us",
    "{request_scheme}e": "scheme",
    "{request_scheme}x": "scheme",
    "{cache-status}e": "cache_status",
}
# These log a header, a cookie, a note or a variable, which their argument names.
_PREFIXES = {"i": "http_", "o": "sent_http_", "C": "cookie_", "e": "env_", "n": "note_"}
_PREFIXES |= {"x": "", "c": "ssl_", "^ti": "trailer_", "^to": "sent_trailer_"}
_QUERY = Shape(often="/?&=%:+#", never=" ", opens_with="?")


def is_directive(setting: str) -> bool:
    return bool(_KEYWORD.search(setting))


def read(setting: str) -> list[Token]:
    tokens: list[Token] = []
    for found in re.finditer(rf"{DIRECTIVE.pattern}|%%|\\[trn\\]|.", _string(setting), re.DOTALL):
        if found[4]:
            tokens += _logged_by(found)
        elif found[0] == "%":
            raise ValueError(
                f"'{found.string[found.start() :][:20]}' is not a directive that Apache has. "
                "A percent sign is written %%."
            )
        else:
            tokens.append(_ESCAPES.get(found[0][1:], found[0][-1]))
    return joined_times(tokens)


def _string(setting: str) -> str:
    setting = re.sub(r"(?m)\\[ \t\r]*\n|^\s*#.*", "", setting).strip()
    before, *directives = _KEYWORD.split(setting)
    if len(directives) > 1:
        # A `CustomLog` line may follow, to name the format.
        directives = [each for each in directives if DIRECTIVE.search(each)]
    if len(directives) > 1:
        raise ValueError("it holds several directives. Keep the one that writes this log.")
    if not directives:
        quoted = re.fullmatch(rf"{_QUOTED}(?:\s+[\w.-]+)?", before)
        if not quoted:
            return re.sub(r"\s*\n\s*", " ", before).replace('\\"', '"')
    elif not (quoted := re.match(rf"{_QUOTED}(?:\s+[^\s%\"]+)*\s*$", directives[0])):
        raise ValueError(
            'its string is not in one pair of quotes. Paste the whole directive, with \\" for '
            "each quote inside the string."
        )
    string = quoted["string"]
    return re.sub(rf"\\([\\{string[0]}])", r"\1", string[1:-1])


def _logged_by(found: re.Match[str]) -> list[Token]:
    written, argument, letter = found[0], found[2] or "", found[4]
    if letter == "t":
        return time_tokens(argument, written)
    if letter == "q":
        return [Variable("args", written, _QUERY)]
    if letter == "s" and ">" in found[1] + found[3]:
        name = "status"
    elif known := _NAMES.get(f"{{{argument.lower()}}}{letter}") or _NAMES.get(letter):
        name = known
    elif letter in _PREFIXES and argument:
        name = _PREFIXES[letter] + re.sub(r"\W", "_", argument.lower())
    else:
        raise ValueError(f"'{written}' is not a directive that Apache has. Check its spelling.")
    return [variable(name, written)]
