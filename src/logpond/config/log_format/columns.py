"""Which variable fills which field. The others go to `extra`."""

import re
from typing import Literal

from logpond.config.log_format.variables import OWN_TIME, Variable

DURATIONS: dict[str, Literal["s", "ms", "us"]] = {
    "request_time_us": "us",
    "request_time_ms": "ms",
    "request_time": "s",
    "upstream_response_time": "s",
}
# For each field, the first of these that the format has.
_FILLED_BY = {
    "event_time": ("msec", "time_iso8601", "time_local", OWN_TIME),
    "client_ip": ("remote_addr", "remote_host", "realip_remote_addr", "proxy_protocol_addr"),
    "host": ("host", "http_host", "server_name"),
    "request": ("request",),
    "method": ("request_method",),
    "url": ("request_uri", "uri", "document_uri"),
    "url_query": ("args", "query_string"),
    "url_scheme": ("scheme", "https"),
    "status": ("status", "original_status"),
    "user_agent": ("http_user_agent",),
    "referrer": ("http_referer",),
    "up_bytes": ("request_length",),
    "down_bytes": ("body_bytes_sent", "bytes_sent"),
    "duration_ms": tuple(DURATIONS),
    "upstream": ("upstream_addr", "env_balancer_worker_name"),
    "cache_status": ("upstream_cache_status", "cache_status"),
    "forwarded_for": ("http_x_forwarded_for", "proxy_add_x_forwarded_for"),
}
# Whoever could read these in the warehouse could log in as the visitor.
_CREDENTIALS = re.compile(r"\w*http_(?:(?:set_)?cookie|(?:proxy_)?authorization)|remote_passwd")


def fields_of(variables: list[Variable]) -> dict[str, Variable]:
    usable = [each for each in variables if each.name != OWN_TIME or each.spelling]
    fields = {}
    for field, names in _FILLED_BY.items():
        if found := [each for name in names for each in usable if each.name == name]:
            fields[field] = found[0]
    if "request" in fields:
        return {f: v for f, v in fields.items() if f not in ("method", "url", "url_query")}
    if "url" not in fields or fields["url"].name == "request_uri":
        fields.pop("url_query", None)
    return fields


def extras_of(variables: list[Variable], fields: dict[str, Variable]) -> dict[str, Variable]:
    """By name. A variable that is logged twice is kept once."""
    used = {"is_args", *map(_key, fields.values())}
    kept = (v for v in variables if _key(v) not in used and not _CREDENTIALS.fullmatch(v.name))
    return {_key(each): each for each in kept}


def _key(variable: Variable) -> str:
    return variable.written if variable.name == OWN_TIME else variable.name
