"""A small generated web behind the demo's logs, and one turn of the knowledge loop against it."""

import logging
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from random import Random
from socketserver import ThreadingTCPServer
from urllib.parse import urlsplit

from logpond.api.project import Project
from logpond.config.knowledge import CrawlSettings
from logpond.demo import world
from logpond.knowledge.classifying import classify
from logpond.knowledge.harvest import harvest
from logpond.knowledge.learning import retrain
from logpond.knowledge.rule_base import RuleIndex

log = logging.getLogger(__name__)

TEMPLATE = """\
# Reads the pages of one site. To try it on a saved page:
#   logpond template test templates/duanpian.yml PAGE.html
match: www.duanpian.example
labels: {site: 短片, category: video}
fields:
  topic: //a[@class="channel"]
  author: //span[@class="uploader"]
  plays: //span[@class="plays"]
required: [topic]
follow: {detail: '//aside//a/@href', max_details: 2}
"""

# No rule says "travel", so the classifier has no such category and leaves those pages to people.
_WORDS = {
    "video": "剧集 导演 主演 预告 高清 综艺 票房 首播 花絮 字幕",
    "news": "记者 会议 外交 政府 声明 访问 峰会 局势 选举 报道",
    "sport": "球队 比赛 冠军 教练 联赛 进球 决赛 球员 主场 比分",
    "finance": "股市 银行 利率 基金 投资 汇率 财报 债券 涨幅 资本",
    "shopping": "包邮 折扣 正品 下单 库存 优惠 退货 尺码 满减 好评",
    "music": "歌手 专辑 单曲 歌词 旋律 乐队 演唱 作曲 吉他 翻唱",
    "novels": "章节 连载 江湖 完结 作者 书架 侠客 番外 阅读 传奇",
    "games": "关卡 玩家 攻略 装备 副本 卡牌 升级 道具 对战 皮肤",
    "health": "睡眠 饮食 医生 血压 营养 锻炼 体检 症状 维生素 疾病",
    "technology": "代码 数据库 服务器 编译 算法 开源 接口 缓存 部署 调试",
    "travel": "车票 酒店 景点 行程 民宿 航班 古镇 签证 海岛 门票",
}
_EVERYDAY = "今天 我们 最新 大家 一起 已经 可以 非常 这次 推荐"
_PAGE = """<!doctype html>
<html><head><title>{title}</title></head><body>
<nav><a href="/">首页</a> <a class="channel" href="/{section}/">{section}</a></nav>
<div class="advert">限时折扣，正品包邮，立即下单</div>
<article><h1>{title}</h1><p>{text}</p></article>
<aside><span class="uploader">用户{uploader}</span> <span class="plays">{plays}</span>
<a href="{related}">相关</a></aside>
</body></html>"""
_PAGE_PATH = re.compile(r"/(\w+)/\d+\.html")
_SITES = {site.host: site for site in world.SITES}
_RULES = RuleIndex(world.rules())


def learn(project: Project) -> None:
    """Crawl the generated web, train, and recognise. The days are not built again.

    The crawler is switched on only for this call, and all its requests go to a proxy on
    127.0.0.1 that answers them itself. The project's own settings leave it off.
    """
    template = project.root / project.settings.recognise.templates / "duanpian.yml"
    if not template.exists():
        template.parent.mkdir(parents=True, exist_ok=True)
        template.write_text(TEMPLATE, encoding="utf-8")
    with serving() as proxy:
        local = {"enabled": True, "proxy": proxy, "proxy_resolves": True, "host_delay": "0s"}
        small = {"concurrency": 4, "examples_per_category": 5, "max_links": 20}
        log.info("%s", harvest(project, CrawlSettings.parse(local | small, "the demo")))
    log.info("%s", retrain(project))
    log.info("%s", classify(project))


@contextmanager
def serving() -> Iterator[str]:
    """Play every site of the demo, as an HTTP proxy. Gives the proxy's address."""
    with ThreadingTCPServer(("127.0.0.1", 0), _Sites) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()
            thread.join()


def page_at(url: str) -> str | None:
    """The same HTML every time, or None where the demo has no page."""
    parts = urlsplit(url)
    site, rule = _SITES.get(parts.netloc), _RULES.find(url)
    category = rule.category if rule else site.category if site else ""
    if category not in _WORDS or not (path := _PAGE_PATH.fullmatch(parts.path)):
        return None
    random, words = Random(url), _WORDS[category].split()
    sentences = (random.sample(words, 3) + random.sample(_EVERYDAY.split(), 2) for _ in range(6))
    return _PAGE.format(
        title="".join(random.sample(words, 3)),
        text="".join("".join(random.sample(each, len(each))) + "。" for each in sentences),
        section=path[1],
        uploader=random.randrange(100),
        plays=random.randrange(100_000),
        related=world.pick_page(random, site) if site else "/",
    )


class _Sites(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        page = page_at(self.path)
        self.send_response(200 if page else 404)
        self.send_header("Content-Type", "text/html; charset=gbk")
        self.end_headers()
        self.wfile.write((page or "").encode("gbk"))

    def log_message(self, *_: object) -> None:
        """Requests are not worth a line each."""
