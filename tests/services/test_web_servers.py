"""Real web servers are sent the same awkward requests, and their logs land as what was sent."""

import json
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cache

import pytest

from logpond.landing.land import land_source
from tests.services.web_servers.running import SERVERS, visit_all
from tests.services.web_servers.settings import APACHE, NGINX, SETTINGS
from tests.services.web_servers.visits import BODY, PATIENCE, SLOW_MS, VISITS
from tests.support import logpond, make_project, query

# Where a visit's URL is not spelled as it was sent.
TARGETS = {
    "quotes": "/say%22hi%22?q=%22x%22",
    "backslashes": "/a%5Cb?c=%5Cx41",
    "utf-8": "/caf%C3%A9?q=%E6%97%A5%E6%9C%AC",
    "percents": "/caf%C3%A9?q=100%25",
    "latin-1": "/caf%E9",
}
# The status that each server logs when the client has left.
DROPPED = {"nginx": 499, "apache": 200, "haproxy": 400, "caddy": 0, "traefik": 499}


@dataclass(frozen=True)
class Log:
    server: str
    # The source's settings.
    source: dict
    # The columns that it has besides the client, the time, the request and the status.
    has: str
    # For a visit, the values that the server itself has changed.
    changed: dict = field(default_factory=dict)


def pasted(server, name, has, **changed):
    setting = {"nginx": NGINX, "apache": APACHE}[server][name]
    return Log(server, {"log_format": setting}, f"user_agent referrer {has}", changed)


COMBINED = "user_agent referrer down_bytes"
PROXIED = "host down_bytes forwarded_for duration_ms"
NO_REQUEST = {"method": None, "url": None}
# Go's JSON has no way to spell a byte that is not UTF-8.
REPLACED = {"user_agent": "caf\ufffd \ufffd"}
LOGS = {
    "nginx/combined": Log("nginx", {"format": "combined"}, COMBINED),
    "nginx/main": Log("nginx", {"format": "combined"}, f"{COMBINED} forwarded_for"),
    "nginx/main pasted": pasted("nginx", "main", "down_bytes forwarded_for"),
    "nginx/ingress": Log(
        "nginx", {"format": "ingress_nginx"}, f"{COMBINED} up_bytes duration_ms upstream"
    ),
    "nginx/ingress pasted": pasted("nginx", "ingress", "down_bytes up_bytes duration_ms upstream"),
    "nginx/timed": pasted("nginx", "timed", f"{PROXIED} upstream"),
    "nginx/tabs": pasted("nginx", "tabs", PROXIED),
    "nginx/json": pasted("nginx", "json", f"{PROXIED} upstream"),
    "nginx/json_shaped": pasted("nginx", "json_shaped", f"{PROXIED} upstream"),
    "apache/combined": Log("apache", {"format": "combined"}, COMBINED),
    "apache/combined pasted": pasted("apache", "combined", "down_bytes"),
    "apache/vhost": pasted("apache", "vhost", ""),
    "apache/timed": pasted("apache", "timed", PROXIED),
    "apache/parts": pasted(
        "apache",
        "parts",
        "host down_bytes duration_ms",
        # %U is decoded.
        spaces={"url": "http://shop.example/two words?q=a+b%20c"},
    ),
    "apache/json": pasted("apache", "json", PROXIED),
    "haproxy/haproxy": Log(
        "haproxy",
        {"format": "haproxy"},
        "duration_ms upstream",
        # It refuses a target that is not ASCII.
        {"utf-8": NO_REQUEST, "latin-1": NO_REQUEST},
    ),
    "caddy/caddy": Log(
        "caddy",
        {"format": "caddy"},
        f"{COMBINED} {PROXIED}",
        {"latin-1": REPLACED | {"url": "http://shop.example/caf%EF%BF%BD"}},
    ),
    "traefik/traefik": Log(
        "traefik", {"format": "traefik"}, f"{COMBINED} {PROXIED} upstream", {"latin-1": REPLACED}
    ),
}


@dataclass(frozen=True)
class Served:
    project: object
    answers: dict
    started: datetime
    ended: datetime


def source_name(name):
    return name.replace("/", "-").replace(" ", "-")


def path_of(name):
    return f"{name.split()[0]}.log"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """Each server is run once, and its logs are landed in a project of their own."""

    @cache
    def serve(server):
        folder = tmp_path_factory.mktemp("web")
        (folder / server).mkdir()
        started = datetime.now(UTC).replace(tzinfo=None)
        answers = visit_all(server, folder / server, SETTINGS.get(server, ""))
        ended = datetime.now(UTC).replace(tzinfo=None)
        sources = {
            source_name(name): log.source | {"path": path_of(name), "host": "shop.example"}
            for name, log in LOGS.items()
            if log.server == server
        }
        # The servers' zone, which HAProxy does not log.
        project = make_project(folder, timezone="Asia/Tokyo", sources=sources)
        for name in sources:
            land_source(project, name)
        return Served(project, answers, started, ended)

    return serve


def landed(served, name):
    """Each visit's row."""
    run = served(LOGS[name].server)
    mine = f"where source = '{source_name(name)}' order by line_no"
    assert query(run.project, f"select line, reason from landed.rejects {mine}") == []
    rows = query(run.project, f"select * from landed.http {mine}")
    return dict(zip(run.answers, rows, strict=True))


def expected(key, log, answer):
    visit, has = VISITS[key], log.has.split()
    values = {"status": DROPPED[log.server] if key == "dropped" else int(answer.split()[1])}
    if key == "tls":
        return values | NO_REQUEST
    host = visit.host if "host" in has else "shop.example"
    values |= {
        "client_ip": visit.client if SERVERS[log.server].has_proxy_protocol else "127.0.0.1",
        "method": visit.method,
        "host": host.removesuffix(":8080"),
        "url": f"http://{host}{TARGETS.get(key) or visit.target.decode()}",
    }
    logged = {
        "user_agent": visit.agent and visit.agent.decode(errors="backslashreplace"),
        "referrer": visit.referrer and visit.referrer.decode(),
        "forwarded_for": visit.forwarded,
        "up_bytes": len(visit.request()),
    }
    if key != "dropped":
        logged["down_bytes"] = len(BODY)
    return values | {c: v for c, v in logged.items() if c in has} | log.changed.get(key, {})


def unescaped(text):
    """`combined` keeps an agent and a referrer as they were logged."""
    sent = text and text.encode().decode("unicode_escape").encode("latin-1")
    return sent and sent.decode(errors="backslashreplace")


@pytest.mark.parametrize("name", LOGS)
def test_every_request_lands_with_the_values_that_were_sent(served, name):
    log = LOGS[name]
    run = served(log.server)
    for key, row in landed(served, name).items():
        if log.source.get("format") == "combined":
            row |= {column: unescaped(row[column]) for column in ("user_agent", "referrer")}
        values = expected(key, log, run.answers[key])
        assert {column: row[column] for column in values} == values, key
        # A log of whole seconds rounds down, and a server reads the clock only now and then.
        assert run.started - timedelta(seconds=2) <= row["event_time"] <= run.ended, key


@pytest.mark.parametrize("name", [name for name, log in LOGS.items() if "duration_ms" in log.has])
def test_durations_are_in_milliseconds(served, name):
    rows = landed(served, name)
    assert SLOW_MS / 2 < rows["slow"]["duration_ms"] < PATIENCE * 1000
    assert rows["retried"]["duration_ms"] >= 0


@pytest.mark.parametrize("name", [name for name, log in LOGS.items() if "upstream" in log.has])
def test_the_upstream_is_the_app_after_any_that_was_tried_first(served, name):
    rows, server = landed(served, name), LOGS[name].server
    usual, retried = rows["plain"]["upstream"], rows["retried"]["upstream"]
    if server == "haproxy":
        assert (usual, retried) == ("shop/app", "flaky/app")
    else:
        *failed, last = retried.split(", ")
        assert usual.startswith("127.0.0.1:")
        assert (len(failed), last) == (server == "nginx", usual)


def test_other_variables_are_in_extra_and_credentials_are_nowhere(served):
    rows = landed(served, "nginx/timed")
    extras = {key: json.loads(row["extra"] or "{}") for key, row in rows.items()}
    assert extras["spaces"].keys() == {"remote_user", "upstream_status", "upstream_response_time"}
    assert extras["retried"]["upstream_status"] == "502, 200"
    for key in ("spaces", "forged"):
        assert extras[key]["remote_user"] == VISITS[key].user
    assert "hunter2" in (served("nginx").project.root / "nginx/timed.log").read_text()
    assert "hunter2" not in str(rows)


@pytest.mark.parametrize("name", [name for name, log in LOGS.items() if "format" in log.source])
def test_detect_names_the_format(served, name):
    folder = served(LOGS[name].server).project.root
    best = json.loads(logpond(folder, "detect", folder / path_of(name), "--json").stdout)[0]
    assert (best["format"], best["wrapper"], best["share"]) == (
        LOGS[name].source["format"],
        None,
        1,
    )
