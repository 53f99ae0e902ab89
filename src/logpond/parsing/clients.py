"""Finding the client and the host in what an access log has before its time.

Apache writes `CLIENT IDENT USER`. Sites add the host before or after the client, and the
addresses that a proxy forwarded. Nothing marks these, so they are told apart by their shapes.
"""

import re
from ipaddress import ip_address, ip_network
from typing import NamedTuple

import polars as pl

_OCTET = "(?:25[0-5]|2[0-4][0-9]|[01]?[0-9]?[0-9])"
IPV4 = rf"{_OCTET}(?:\.{_OCTET}){{3}}"
_GROUP = "[0-9A-Fa-f]{1,4}"
_GROUPS = f"{_GROUP}(?::{_GROUP}){{0,6}}"
IPV6 = (
    f"(?:(?:{_GROUP}:){{7}}{_GROUP}|(?:{_GROUPS})?::(?:{_GROUPS})?"
    f"|(?:(?:{_GROUP}:){{6}}|(?:{_GROUPS})?::(?:{_GROUPS}:)?){IPV4})(?:%[A-Za-z0-9_.-]+)?"
)
ADDRESS = f"(?:{IPV6}|{IPV4})"
_LABEL = r"[\w*-]"
# The last label of a name has a letter, which a torn or mistyped address does not.
_NAME = rf"(?:{_LABEL}+\.)*[0-9-]*[A-Za-z_*]{_LABEL}*\.?"
_PORT = "[0-9]{1,5}"
_MACHINE = re.compile(
    rf"(?:(?P<bare>{IPV6}|{IPV4})|\[(?P<v6>{IPV6})\]|(?P<name>{_NAME}))"
    rf"(?::(?P<port>{_PORT}))?"
)
# What servers and proxies write for a client that has no address.
_NOBODY = re.compile("|-|@|unknown|unix:(?:/.*)?", re.IGNORECASE)
_LIST = re.compile(r"(?:[^\s,]+)(?:\s*,\s*[^\s,]+)*")
_ADDRESS_INSIDE = re.compile(rf'{IPV4}|:.*:|"|\[[0-9]{{2}}/|\[.* - ')
_INTERNAL = [
    ip_network(each)
    for each in (
        *("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "127.0.0.0/8"),
        *("169.254.0.0/16", "::1/128", "fc00::/7", "fe80::/10"),
    )
]
LONGEST_PREFIX = 2000

_USUAL_END = r'(?::[0-9]{1,5})?(?:, ?[0-9.]+)* - [^\s,"]+$'
_USUAL_HOST = r"[A-Za-z0-9.-]+\.[A-Za-z]+(?::[0-9]{1,5})?"

_NO_CLIENT = (
    "the text before the time is not a client's address or host name, an ident and a user: "
    "the line is torn, or the source's 'format' is wrong"
)
_TWO_WAYS = "the line's first field could be its host or its client; set the source's 'host'"


class Parties(NamedTuple):
    client_ip: str | None = None
    host: str | None = None
    error: str | None = None


class _Machine(NamedTuple):
    """A field that holds an address, a name, or a list of them. `text` is None for nobody."""

    text: str | None
    is_address: bool = False
    port: int | None = None
    is_list: bool = False

    @property
    def is_name(self) -> bool:
        return self.text is not None and not self.is_address and not self.is_list

    @property
    def is_domain(self) -> bool:
        return self.is_name and ("." in str(self.text) or self.text == "localhost")

    @property
    def is_internal(self) -> bool:
        try:
            address = ip_address(str(self.text).removeprefix("::ffff:"))
        except ValueError:
            return False
        return any(address in network for network in _INTERNAL)


def parties_of(prefixes: pl.Series, own_host: str | None) -> pl.DataFrame:
    """`read_prefix` for each. The usual shapes are only split, which is many times as fast."""
    host = re.sub(r"^\w+://|:[0-9]+$", "", own_host.lower()) if own_host else None
    is_plain = prefixes.str.contains(f"^{IPV4}{_USUAL_END}").fill_null(False)
    others = prefixes.set(is_plain, None)
    has_host = others.str.contains(f"^{_USUAL_HOST} {IPV4}{_USUAL_END}").fill_null(False)
    words = prefixes.str.splitn(" ", 3).struct
    first, second = (
        words.field(name).str.splitn(":", 2).struct[0].str.splitn(",", 2).struct[0]
        for name in ("field_0", "field_1")
    )
    others = others.set(has_host, None)
    distinct = others.drop_nulls().unique()
    known = pl.DataFrame(
        [read_prefix(each, host) for each in distinct.to_list()],
        schema=dict.fromkeys(Parties._fields, pl.String),
        orient="row",
    ).with_columns(prefix=distinct)
    found = others.to_frame("prefix").join(known, on="prefix", how="left", maintain_order="left")
    return found.select(
        "error",
        client_ip=pl.when(is_plain).then(first).when(has_host).then(second).otherwise("client_ip"),
        host=pl.when(has_host).then(first).otherwise("host"),
    )


def read_prefix(prefix: str, own_host: str | None) -> Parties:
    fields = _LIST.findall(prefix) if len(prefix) <= LONGEST_PREFIX else []
    # The ident is nearly always `-`, which shows how many fields come before it.
    for count in (1, 2, 3):
        user = fields[count + 1 :]
        if fields[count : count + 1] == ["-"] and (user or count == 1) and _is_user(user):
            return _parties(fields[:count], own_host)
    # Otherwise the ident's place holds the host, or what the client's own server answered.
    client = _machine(fields[0]) if len(fields) > 2 else None
    if client and _is_user(fields[2:]):
        second = _machine(fields[1])
        if second and (second.is_domain or second.is_address or second.text == own_host):
            return _parties(fields[:2], own_host)
        if client.is_address or client.is_domain:
            return Parties(client.text)
    return Parties(error=_NO_CLIENT)


def without_port(client: str) -> str:
    """An address as it lands. Anything else is left as it is."""
    machine = _machine(client)
    return str(machine.text) if machine and machine.is_address and not machine.is_list else client


def _is_user(words: list[str]) -> bool:
    """A name may have spaces, but not the fields of another line that is glued on."""
    if len(words) < 2:
        return True
    return "-" not in (words[0], words[-1]) and not _ADDRESS_INSIDE.search(" ".join(words))


def _machine(field: str) -> _Machine | None:
    """Of a forwarded list, the first that names anyone is the client."""
    items = [each.strip() for each in field.strip('"()').split(",")]
    named = [each for each in items if not _NOBODY.fullmatch(each)]
    if not named:
        return _Machine(None)
    if not (found := _MACHINE.fullmatch(named[0])):
        return None
    address = found["bare"] or found["v6"]
    port = int(found["port"]) if found["port"] else None
    return _Machine(address or found["name"], bool(address), port, len(items) > 1)


def _parties(fields: list[str], own_host: str | None) -> Parties:
    machines = [each for each in map(_machine, fields) if each]
    if len(machines) < len(fields):
        return Parties(error=_NO_CLIENT)
    if len(machines) == 1:
        return Parties(machines[0].text)
    host = _host_among(machines, own_host)
    clients = [each for each in machines if each is not host and each.text]
    if len(clients) > 1:
        if not all(each.is_address for each in clients):
            return Parties(error=_NO_CLIENT)
        if not (host or own_host or clients[0].is_list):
            return Parties(error=_TWO_WAYS)
        # A proxy and whom it forwards for. Where neither is internal, the proxy comes first.
        clients.reverse()
        clients.sort(key=lambda each: (not each.is_list, each.is_internal))
    return Parties(clients[0].text if clients else None, host.text if host else None)


def _host_among(machines: list[_Machine], own_host: str | None) -> _Machine | None:
    first, second, *_ = machines
    if first.is_name and second.is_address:
        return first
    for each in machines:
        if each.text and each.text.lower() == (own_host or "").strip("[]"):
            return each
    # A client's port has five digits, and a server's fewer.
    has_server_port = first.port is not None and first.port < 10_000 and second.port is None
    if first.is_name or has_server_port:
        return first
    # A word in capitals after the client is some other field, such as a country or a cache's HIT.
    names = (m for m in machines if m.is_domain or (m.is_name and not str(m.text).isupper()))
    return next(names, None) if first.text else None
