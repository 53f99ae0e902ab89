"""A small published project, and the web behind its logs."""

import logging
import shutil
from random import Random

import yaml
from typer.testing import CliRunner

from logpond.api.project import Project
from logpond.catalog.rules import Rule
from logpond.cli.main import app
from logpond.knowledge.instance_base import instance_labels
from logpond.knowledge.rule_base import LABELS, save_rules
from logpond.pipeline.run import run
from tests.support import built_once, deliver, flow_lines, make_project

WORDS = {
    "sport": "足球 比赛 球队 冠军 教练 联赛 进球 决赛",
    "money": "股票 银行 利率 基金 投资 汇率 债券 财报",
    "travel": "酒店 景点 航班 民宿 古镇 海岛 签证 门廊",
}
EXAMPLES = [f"http://{name}.test/{n}" for name in ("sport", "money") for n in range(8)]
# The URLs with no rule that may be fetched, in the order in which they must be.
QUEUE = [
    "http://films.test/1",
    "http://new.test/sport",
    "http://new.test/travel",
    "http://new.test/gone",
    "http://down.test/1",
    "http://front.test/",
]
TEMPLATE = """
match: films.test
labels: {site: Films, category: video}
fields: {author: //b, actors: //li}
required: [author]
follow: {detail: //a}
"""


def requests(url, size, people=3, day=1, method="GET", status=200):
    return [
        f'10.0.0.{n} - - [0{day}/Mar/2024:12:00:00 +0000] "{method} {url} HTTP/1.1" {status} {size}'
        for n in range(people)
    ]


def _build(folder):
    sources = {
        "web": {"format": "combined", "path": "logs/web"},
        "flow": {"format": "operator_flow", "path": "logs/flow"},
    }
    project = make_project(folder, sources=sources, ranking={"head_limit": 1})
    lines = [
        # The head of a quiet day comes before heavier URLs that are in no day's head.
        *requests(QUEUE[0], 100),
        *requests("http://new.test/private", 1, people=2),
        *requests("http://new.test/private", 9_000, people=2, day=2) * 3,
        *requests("http://new.test/pay", 1_000, day=2, method="POST"),
        *requests("http://new.test/denied", 1_000, day=2, status=403),
        *requests("http://new.test/film.MP4?t=1", 1_000, day=2),
        *requests("http://sport.test/private", 1_000, people=2, day=2),
        *requests("http://sport.test/pay", 1_000, day=2, method="POST"),
    ]
    for place, url in enumerate(QUEUE[1:5]):
        lines += requests(url, 500 - 100 * place, day=2)
    for url in EXAMPLES:
        lines += requests(url, 10, day=2)
    deliver(project, "logs/web/a", lines)
    deliver(project, "logs/flow/a", flow_lines("2024-03-02", 3, host="front.test"))
    save_rules(project.catalog, [Rule("sport.test", "sport"), Rule("money.test", "money")])
    deliver(project, "templates/films.yml", TEMPLATE)
    assert run(project).ok


def loop_project(tmp_path_factory, folder, web):
    """A copy to change, whose crawler goes through `web` as its proxy."""
    shutil.copytree(built_once(tmp_path_factory, "loop", _build), folder, symlinks=True)
    for url in EXAMPLES:
        host, number = url.removeprefix("http://").split("/")
        web.on(host, f"/{number}", article(host.removesuffix(".test"), number))
    web.on("new.test", "/sport", article("sport", "new"))
    web.on("new.test", "/travel", b"<title>=Far away</title><p>Trains and boats")
    web.on("new.test", "/gone", status=404)
    web.on("down.test", "/1", status=503)
    web.on("front.test", "/", content_type="application/json")
    web.on("films.test", "/1", "<meta charset=gbk><b>张</b><li>甲<li>乙<a href=2>".encode("gbk"))
    web.on("films.test", "/2", b"<b>Li</b><i>drama</i><a href=1>")
    local = {"proxy": f"http://127.0.0.1:{web.port}", "proxy_resolves": True}
    quick = {"host_delay": "0s", "retries": 0, "concurrency": 1}
    return configured(folder, "crawl", enabled=True, **local, **quick)


def configured(folder, block, **changes):
    settings = yaml.safe_load((folder / "logpond.yml").read_text())
    settings[block] = settings.get(block, {}) | changes
    (folder / "logpond.yml").write_text(yaml.safe_dump(settings))
    return Project(folder)


def text_about(category, seed):
    return "，".join(Random(seed).choices(WORDS[category].split(), k=20))


def article(category, seed):
    text = text_about(category, seed)
    return f"<meta charset=gbk><title>{text[:5]}</title><p>{text}</p>".encode("gbk")


def invoke(project, *arguments):
    """Run a command in this process, which spares its imports, and give its standard output."""
    logger = logging.getLogger("logpond")
    before = logger.handlers, logger.propagate, logger.level
    try:
        folder = project.root if isinstance(project, Project) else project
        done = CliRunner().invoke(
            app, ["-C", *map(str, [folder, *arguments])], catch_exceptions=False
        )
    finally:
        logger.handlers, logger.propagate = before[:2]
        logger.setLevel(before[2])
    assert done.exit_code == 0, done.output
    return done.stdout


def instances(project):
    """Each URL's labels in the instance base."""
    with project.catalog.read() as db:
        return {row["url"]: tuple(row[name] for name in LABELS) for row in instance_labels(db)}
