"""Days of many hosts and of a mart of the project's own, put straight into the warehouse."""

from datetime import date, datetime

import yaml

from logpond.base.days import shift
from logpond.pipeline.run import land
from logpond.warehouse.change import change_warehouse
from tests.report.history import FAILED, LAST_DAY, MARKUP, PHONE, STALE, judged, staged
from tests.support import deliver, make_project

LENGTH = 12
HOST, MARKED_HOST = "a.example", f"x'{MARKUP}".lower()
JUNK = [f"junk-{n}.example" for n in range(30)]
# It goes in a path, a referrer, a campaign, an agent and the project's own mart.
TEXT = f"{MARKUP} {PHONE}"
SHOPS = [TEXT, *(f"shop {n}" for n in range(1, 9))]
CHARTS = [
    {"kind": "line", "title": "Sales by shop", "values": "cents", "by": "shop"},
    {"kind": "bar", "values": "cents", "by": "shop", "limit": 3},
    {"kind": "table", "values": ["cents", "margin"], "by": ["dt", "host"], "aggregate": "max"},
    {"kind": "bar", "values": ["cents", "margin"]},
]


def ask_for(folder, charts):
    """Declare the mart `sales`, with these charts."""
    types = {"host": "string", "shop": "string", "cents": "bigint", "margin": "double"}
    columns = [{"name": name, "data_type": kind} for name, kind in types.items()]
    model = {"name": "sales", "config": {"meta": {"report": charts}}, "columns": columns}
    (place := folder / "models/marts/http").mkdir(parents=True, exist_ok=True)
    (place / "sales.sql").write_text("select * from {{ ref('stg_http') }}")
    (place / "sales.yml").write_text(yaml.safe_dump({"models": [model]}))


def make_sites(folder):
    """The last day is stale and the one before failed. Day N has the visitors N to 2N - 1."""
    ask_for(folder, CHARTS)
    sources = {"web": {"format": "combined", "path": "logs"}}
    project = make_project(folder, sources=sources)
    days = [shift(LAST_DAY, -back) for back in reversed(range(LENGTH))]
    moments = (f"{date.fromisoformat(dt):%d/%b/%Y}:12:00:00 +0000" for dt in days)
    deliver(
        project, "logs/a.log", [f'10.0.0.1 - - [{at}] "GET / HTTP/1.1" 200 1' for at in moments]
    )
    land(project)
    with change_warehouse(project, days) as change:
        for dt in sorted(set(days) - {STALE}):
            change.days["http", dt] = judged(change.days["http", dt])
            for mart, rows in _marts(dt).items() if dt != FAILED else ():
                table = project.tables[f"marts.{mart}"]
                whole = [dict.fromkeys(table.column_names) | row for row in rows]
                change.replace(table.qualified, dt, [staged(project, table.qualified, dt, whole)])
        with change.commit():
            pass
    return project


def _marts(dt):
    n = int(dt[-2:])
    visitors = {HOST: range(n, 2 * n), MARKED_HOST: range(1)}
    views = [
        {"host": host, "source": "web", "visitor_id": str(each), "path": f"/{TEXT}", "page_no": 1}
        | {"local_time": datetime(2024, 3, n, 12), "browser": TEXT, "channel": "campaign"}
        | {"campaign": TEXT, "referrer_host": TEXT, "is_bounce": True}
        | dict.fromkeys(["page_views", "entries", "sessions"], 1)
        for host, some in visitors.items()
        for each in some
    ]
    requests = {host: len(visitors.get(host, ())) + 1 for host in (*visitors, *JUNK)}
    return {
        **dict.fromkeys(
            ["page_views", "sessions", "page_traffic", "client_traffic", "referrer_traffic"], views
        ),
        "site_traffic": [
            {"host": host, "requests": count}
            | dict.fromkeys(["page_views", "visitors", "sessions", "bounces"], count - 1)
            for host, count in requests.items()
        ],
        "request_traffic": [
            {"host": host, "source": "web", "requests": count, "status": 404, "robot": TEXT}
            | {"error_path": f"/{TEXT}", "error_referrer": TEXT, "route": f"/{TEXT}"}
            | {"event_hour": 12, "duration_ms": 1500.0 if host == HOST else None}
            for host, count in requests.items()
        ],
        "sales": [
            {"host": host, "shop": shop, "cents": n * (100 - place), "margin": margin}
            for host, margin in ((HOST, -0.5), (JUNK[0], float("nan")))
            for place, shop in enumerate(SHOPS)
        ],
    }
