"""From a source's `log_format` to the regex format that reads its lines."""

from functools import lru_cache

from logpond.config.formats import Escaping, Format
from logpond.config.log_format import apache, nginx
from logpond.config.log_format.boundaries import bounded
from logpond.config.log_format.columns import DURATIONS, extras_of, fields_of
from logpond.config.log_format.patterns import Patterns
from logpond.config.log_format.variables import Token, Variable

MOST_VARIABLES = 200


@lru_cache(maxsize=100)
def compiled(setting: str) -> Format:
    """Raises `ValueError`, with what to do, if the setting's lines could not be read."""
    tokens, escaping = _read(setting.strip())
    variables = [token for token in tokens if isinstance(token, Variable)]
    _check(tokens, variables)
    items = bounded(tokens, is_escaped=escaping != "none")
    fields = fields_of(variables)
    if "event_time" not in fields:
        raise ValueError(
            "it logs no date and time, so a line belongs to no day. In the server's configuration, "
            "add $time_iso8601 (nginx) or %t (Apache)."
        )
    extras = extras_of(variables, fields)
    extra = {key: f"extra_{number}" for number, key in enumerate(extras)}
    groups = {id(each): field for field, each in fields.items()}
    groups |= {id(extras[key]): group for key, group in extra.items()}
    patterns = Patterns(items, groups, is_escaped=escaping != "none")
    time, duration = fields["event_time"], fields.get("duration_ms")
    return Format(
        dataset="http",
        kind="regex",
        pattern=(patterns.usual(), patterns.whole()),
        time_formats=(str(time.spelling),),
        # A bare number could be any field of a line that does not fit.
        time_pattern=f"({time.shape.pattern})" if time.name.startswith("time_") else None,
        escaping=escaping,
        duration_unit=DURATIONS[duration.name] if duration else None,
        extra=dict(extra),
    )


def is_nginx(setting: str) -> bool:
    looks_like_nginx = len(nginx.VARIABLE.findall(setting)) > len(apache.DIRECTIVE.findall(setting))
    return nginx.is_directive(setting) or (looks_like_nginx and not apache.is_directive(setting))


def _read(setting: str) -> tuple[list[Token], Escaping]:
    if is_nginx(setting):
        return nginx.read(setting)
    return apache.read(setting), "backslash"


def _check(tokens: list[Token], variables: list[Variable]) -> None:
    if not variables:
        raise ValueError(
            "it has no variable, such as nginx's $status or Apache's %>s. Paste the whole "
            "directive, or name a built-in format with 'format', as in `format: combined`."
        )
    if len(variables) > MOST_VARIABLES:
        raise ValueError(f"it has over {MOST_VARIABLES} variables. Paste only one directive.")
    if "\n" in tokens or "\r" in tokens:
        raise ValueError(
            "it has a line break inside its quotes, and a record must be one line. In the "
            "server's configuration, close the quotes at the end of each line."
        )
