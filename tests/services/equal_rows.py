"""Building the same logs on several engines, and comparing the rows."""

import shutil
from functools import cache

import yaml
from sqlalchemy import Table

from logpond.api.project import Project
from logpond.catalog import schema
from logpond.catalog.partitions import load_partitions
from logpond.knowledge.lists.importing import import_list
from logpond.knowledge.lists.kinds import Kind
from tests.apache_sample import HOST, apache_log
from tests.models import derived_models, own_models
from tests.sites import awkward
from tests.support import deliver, flow_line, flow_project, logpond, query, rows

# What is known about landed files and built days. The knowledge base and the tree are elsewhere.
HISTORY = [t for t in vars(schema).values() if isinstance(t, Table) and t is not schema.counters]

# UTC, and the same in Shanghai. On the servers' clock, 02:30 on 12 March 2023 never happened.
MOMENTS = [
    ("2024-02-09 15:59:59.999", "2024-02-09 23:59:59.999"),
    ("2024-02-09 16:00:00", "2024-02-10 00:00:00"),
    ("2024-02-09 23:59:59.999", "2024-02-10 07:59:59.999"),
    ("2024-02-10 00:00:00", "2024-02-10 08:00:00"),
    ("2023-03-12 02:30:00", "2023-03-12 10:30:00"),
]
TEXTS = ["张三", "𠮷野家😀", "ｚ", "it's; -- \\N ${env:HOME} 100%s", "a\x01b"]


def awkward_lines():
    """Equal sizes make the ranking order the hosts, which differs between UTF-8 and UTF-16."""
    return [
        flow_line(utc, text, f"{text[0]}.例子.cn")
        for utc, _ in MOMENTS
        for text in TEXTS
    ]  # fmt: skip


def import_awkward_list(project):
    listed = deliver(project, "hosts.txt", ["0.0.0.0 张.例子.cn", HOST])
    import_list(project, Kind.HOSTS, listed, category="it's 新闻")


def build_again(demo, folder, **settings):
    """The demo's logs, knowledge and tree, with more sources, landed and built from nothing."""
    shutil.copytree(demo.root, folder, ignore=shutil.ignore_patterns("warehouse", "airflow"))
    settings = yaml.safe_load((folder / "logpond.yml").read_text()) | settings | {"exports": {}}
    settings["sources"]["awkward"] = {"format": "operator_flow", "path": "awkward.log"}
    settings["sources"]["apache"] = {"format": "combined", "path": "apache.log", "host": HOST}
    settings["sources"]["owned"] = {"format": "operator_flow", "path": "owned.log"}
    settings["sources"] |= awkward.SOURCES
    settings["site"] = awkward.SETTINGS
    (folder / "logpond.yml").write_text(yaml.safe_dump(settings))
    awkward.deliver_awkward_site(folder)
    derived_models.write(folder, "weekly_visitors", "clicks_with_requests")
    project = Project(folder)
    own_models.write(project, own_models.WORKING)
    deliver(project, "owned.log", own_models.log_lines())
    deliver(project, "awkward.log", awkward_lines())
    deliver(project, "apache.log", apache_log())
    with project.catalog.write() as db:
        for table in HISTORY:
            db.execute(table.delete())
    import_awkward_list(project)
    logpond(folder, "connect")
    logpond(folder, "run")
    return project


def build_small(folder, **settings):
    """Only the awkward lines, for a cluster on which the demo would take too long."""
    project = flow_project(folder, timezone="Asia/Shanghai", **settings)
    deliver(project, "logs/awkward.log", awkward_lines())
    import_awkward_list(project)
    logpond(folder, "run")
    return project


@cache
def contents(project, relation):
    """Column names, and rows in order. Floats may be rounded, so they only settle ties."""
    found = query(project, f"select * from {relation}")
    names = sorted(found[0].keys() - {"published_at"}) if found else []
    return names, sorted(
        (tuple(row[name] for name in names) for row in found),
        key=lambda row: (
            repr([... if isinstance(value, float) else value for value in row]),
            [value for value in row if isinstance(value, float)],
        ),
    )


def same(one, other):
    if isinstance(one, float) and isinstance(other, float):
        return abs(one - other) <= 1e-9
    return type(one) is type(other) and one == other


def difference(expected, found):
    if len(expected) != len(found):
        return f"{len(found)} rows for {len(expected)}"
    pairs = zip(expected, found, strict=True)
    return next((f"{b} for {a}" for a, b in pairs if not all(map(same, a, b))), None)


def differences(embedded, cluster, relations):
    """What is wrong with each of these relations on the cluster."""
    problems = {}
    for relation in relations:
        (names, expected), (seen, found) = (contents(p, relation) for p in (embedded, cluster))
        problems[relation] = (
            difference(expected, found)
            or (names != seen and f"columns {seen} for {names}")
            or (not expected and "no rows to compare: give the demo some")
        )
    return {relation: why for relation, why in problems.items() if why}


def every_relation(demo):
    return [
        *(name for name, table in demo.tables.items() if table.schema == "marts"),
        *(f"marts.{view}" for view in demo.views.files),
        "landed.rejects",
        "landed.http where source = 'awkward'",
    ]


def tables_with_rows(project):
    with project.catalog.read() as db:
        return sorted({table for table, _ in load_partitions(db)})


def answers(project):
    """What each command that reads marts prints, on the demo."""
    [(phone,)] = rows(project, "select min(phone) from marts.call_legs")
    commands = [
        ("calls", phone, "--month", "2024-03", "--format", "csv"),
        ("audience", "video", "--days", "7", "--region", "henan", "--min-visits", "5"),
        ("kb", "review", "--days", "3", "--limit", "20"),
        ("kb", "review", "--days", "3", "--limit", "5", "--by", "site"),
        ("audience", "topic:pets and not topic:funny", "--days", "7"),
        ("crawl", "--dry-run"),
    ]
    printed = {each: logpond(project.root, *each).stdout for each in commands}
    assert all(len(text.splitlines()) > 1 for text in printed.values()), printed
    return printed
