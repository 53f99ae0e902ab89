"""What nginx's variables look like in a log. Apache's directives go by the same names."""

import re
from dataclasses import dataclass

# The name of a time in a format of the user's own, which only Apache has.
OWN_TIME = "%t"
# In a shape's pattern, any one character that the rest of the format leaves to the value.
ANY = "\0"


@dataclass(frozen=True)
class Shape:
    """A value that the server writes has a pattern of its own. Any other is made of `ANY`."""

    pattern: str = f"{ANY}*?"
    # What most values fit, where that is quicker to read.
    usual_pattern: str | None = None
    # The marks that ordinary values hold, and those that not even a hostile client can put in one.
    often: str = ""
    never: str = ""
    # The mark that it opens with, which ends a variable that comes straight before it.
    opens_with: str = ""
    # What is logged for no value, besides `-`.
    nothing: str = ""

    @property
    def is_text(self) -> bool:
        return ANY in self.pattern


@dataclass(frozen=True)
class Variable:
    name: str
    # As the setting spells it.
    written: str
    shape: Shape
    # For a time: its entry in `time_formats`.
    spelling: str | None = None


# A format string is a list of these: variables, and each character between them.
Token = Variable | str

_IN_URL = "/?&=%:+#"
_IN_PHRASE = f" ,;()*@{_IN_URL}"
_NUMBER = r"(?:[0-9]+(?:\.[0-9]+)?|-)"
_UPSTREAM = r"[0-9A-Za-z_.:/%@\[\]-]+"

TEXT = Shape()
PHRASE = Shape(often=_IN_PHRASE)
NUMBER = Shape(f"{_NUMBER}?")
WORD = Shape("[0-9A-Za-z_.+-]*")
ADDRESS = Shape("[0-9A-Za-z_.:%-]*", "[0-9a-f.:]*", nothing="unix:")
_TARGET = Shape(often=_IN_URL, never=" ", opens_with="/")


def _tries(item: str) -> Shape:
    """Commas divide a request's tries, and colons the groups of servers that it went through."""
    return Shape(f"(?:{item}(?:(?:, | : ){item})*)?", f"(?:{item}(?:, {item})*)?")


_SHAPES = {
    r"(?:realip_)?remote_addr|remote_host|(?:proxy_protocol|server)_addr": ADDRESS,
    r"(?:original_)?status|(?:body_)?bytes_sent|request_(?:length|time(?:_[mu]s)?)|pid"
    r"|(?:(?:realip_)?remote|server|proxy_protocol)_port|connection(?:_requests|_time)?"
    r"|gzip_ratio|bytes_transferred|keepalive_requests|first_byte_us": NUMBER,
    r"request_(?:method|id|completion)|scheme|https|pipe|ssl_(?:protocol|cipher)"
    r"|upstream_cache_status|connection_status|remote_logname": WORD,
    r"upstream_(?:status|bytes_(?:sent|received)|response_length"
    r"|(?:connect|header|queue|response)_time)": _tries(_NUMBER),
    "upstream_addr": _tries(_UPSTREAM),
    "request": Shape(usual_pattern=f"{ANY}* {ANY}* {ANY}*", often=f" {_IN_URL}"),
    "request_uri": _TARGET,
    # It is decoded, so %20 is a space.
    "uri|document_uri": Shape(often="/", opens_with="/"),
    "args|query_string": Shape(often=_IN_URL, never=" "),
    "is_args": Shape(r"\??", opens_with="?"),
    "server_protocol": Shape(often="/", never=" "),
    "host|server_name": Shape(never=" /"),
    "http_host": Shape(often=":"),
    # Basic authentication ends a name at its first colon.
    "remote_user": Shape(often="@", never=":", nothing='""'),
    "http_referer|http_origin": Shape(often=_IN_URL),
    "(?:http|proxy_add)_x_forwarded_for": Shape(f"{ANY}*?(?:, {ANY}*?)*?", often=",:"),
    r"\w*(?:user_agent|http_(?:set_)?cookie|authorization|content_type|cache_control)"
    r"|http_(?:accept\w*|via|sec_ch_ua)|request_body|ssl_client_\w_dn": PHRASE,
}

_ISO_8601 = r"[0-9-]{10}T[0-9:]{8}(?:\.[0-9]+)?(?:Z|[+-][0-9]{2}:?[0-9]{2})"
_COMMON_TIME = r"[0-9]{2}/[A-Za-z]{3}/[0-9]{4}:[0-9:]{8} [+-][0-9]{4}"
_TIMES = {
    "msec": (r"[0-9]+(?:\.[0-9]+)?", "epoch_seconds"),
    "time_iso8601": (_ISO_8601, "%+"),
    "time_local": (_COMMON_TIME, "%d/%b/%Y:%H:%M:%S %z"),
}


def variable(name: str, written: str) -> Variable:
    if name in _TIMES:
        pattern, spelling = _TIMES[name]
        return Variable(name, written, Shape(pattern), spelling)
    shapes = (shape for names, shape in _SHAPES.items() if re.fullmatch(names, name))
    return Variable(name, written, next(shapes, TEXT))
