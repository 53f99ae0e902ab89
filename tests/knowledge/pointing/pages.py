"""List pages built as real sites build them, each with what a reader should find on it."""

import random
from dataclasses import dataclass

SITE = "http://site.example"
WORDS = "river budget harbour winter garden council railway museum market school bridge festival"
HANZI = "城市 交通 发布 教育 改革 市场 文化 科技 会议 农村 建设 通知"


@dataclass(frozen=True)
class ListPage:
    name: str
    url: str
    html: bytes
    titles: list[str]
    links: list[str]
    next_page: str | None


def phrase(seed, count, chinese=False):
    words = random.Random(seed).choices((HANZI if chinese else WORDS).split(), k=count)
    return "".join(words) if chinese else " ".join(words).capitalize()


def links(count, form="<li>{}</li>", words=1, chinese=False, to="section"):
    return "".join(
        form.format(f'<a href="/{to}/{n}">{phrase(f"{to}{n}", words, chinese)}</a>')
        for n in range(count)
    )


def pager(around, link, current, forward="", dead=""):
    """Makes the pager of page `at` of 4."""

    def make(at):
        numbers = "".join(
            (current if n == at else link).format(n=n, u=f"/list?p={n}") for n in range(1, 5)
        )
        return around.format(numbers + (forward.format(u=f"/list?p={at + 1}") if at < 4 else dead))

    return make


A = '<a href="{u}">{n}</a> '
PAGERS = {
    "bootstrap": pager(
        '<nav><ul class="pagination">{}</ul></nav>',
        '<li class="page-item"><a class="page-link" href="{u}">{n}</a></li>',
        '<li class="page-item active"><a class="page-link" href="#">{n}</a></li>',
        '<li class="page-item"><a class="page-link" href="{u}">Next</a></li>',
        '<li class="page-item disabled"><a class="page-link" href="#">Next</a></li>',
    ),
    "numbers": pager('<div class="pages">{}</div>', A, '<span class="current">{n}</span> '),
    "bold": pager("<p>{}</p>", A, "<b>{n}</b> "),
    "brackets": pager("<center>{}</center>", '<a href="{u}">[{n}]</a> ', "{n} "),
    "aria": pager(
        '<ul class="flex gap-2">{}</ul>',
        '<li><a class="px-2" href="{u}">{n}</a></li>',
        '<li><a class="px-2" aria-current="page" href="{u}">{n}</a></li>',
    ),
    "chinese": pager(
        '<div class="fenye">共<b>80</b>条 <a href="/list?p=1">首页</a>{}'
        '<a href="/list?p=4">尾页</a></div>',
        A,
        "<strong>{n}</strong>",
        '<a href="{u}">下一页</a>',
        '<a href="javascript:;">下一页</a>',
    ),
    "short chinese": pager("<div>{}</div>", "", "第{n}页", '<a href="{u}">下页&gt;</a>', "下页"),
    "older": pager(
        '<div class="nav-links"><a href="/list?p=0">Newer posts</a>{}</div>',
        "",
        "",
        '<div class="nav-previous"><a href="{u}">← Older posts</a></div>',
    ),
    "arrows": pager(
        '<div class="pg">{}<a href="/list?p=4">»</a></div>',
        A,
        "<em>{n}</em>",
        '<a href="{u}">›</a>',
    ),
    "icon": pager("<div>{}</div>", "", "", '<a aria-label="Next page" href="{u}"><svg></svg></a>'),
    "rel": pager("<div>{}</div>", "", "", '<a rel="nofollow next" href="{u}">Weiter</a>'),
    "more": pager("<div>{}</div>", "", "", '<a class="morelink" href="{u}">More</a>'),
    "button": pager("<div>{}</div>", "", "", '<button data-url="{u}">加载更多</button>'),
    "cells": pager("<table><tr>{}</tr></table>", f"<td>{A}</td>", "<td><span>{n}</span></td>"),
    "screen reader": pager(
        '<nav class="navigation pagination"><div class="nav-links">{}</div></nav>',
        '<a class="page-numbers" href="{u}"><span class="sr">Page </span>{n}</a>',
        '<span class="page-numbers current"><span class="sr">Page </span>{n}</span>',
        '<a class="next page-numbers" href="{u}">Suivant</a>',
    ),
    "picture": pager("<p>{}</p>", "", "", '<a href="{u}"><img src="/images/next.gif"></a>'),
    "marked link": pager('<div id="pg">{}</div>', A, '<a class="on">{n}</a>'),
    "show more": pager("<div>{}</div>", "", "", '<a href="{u}">Show 20 more stories</a>'),
    "none": pager("{}", "", ""),
}


def frame(kind, chinese):
    """What is around the list."""
    side = links(10, words=5, chinese=chinese, to="hot")
    more = f'<a href="/hot">{"更多" if chinese else "More"}</a>'
    mega = "".join(
        f'<li><a href="/d/{n}">{phrase(n, 1, chinese)}</a>'
        f"<ul>{links(14, words=2, chinese=chinese, to=f'd{n}')}</ul></li>"
        for n in range(8)
    )
    foot = "".join(
        f"<div><h4>Links</h4><ul>{links(12, words=2, chinese=chinese, to=f'f{n}')}</ul></div>"
        for n in range(5)
    )
    menu = links(9, chinese=chinese)
    return {
        "semantic": f"<header><nav><ul>{mega}</ul></nav></header><main><h1>Latest</h1>@@</main>"
        f"<aside><h3>Popular</h3><ul>{side}</ul>{more}</aside><footer>{foot}</footer>",
        "divs": f'<div id="top"><ul class="mainnav">{menu}</ul></div><div class="wrap">'
        f'<div class="left">@@</div><div class="right"><div class="hot"><h3>Hot{more}</h3>'
        f'<ul>{side}</ul></div></div></div><div class="foot">{foot}</div>',
        "bare": f"<div><ul>{mega}</ul></div><div><div>@@</div></div><div>{foot}</div>",
        "table": f"<table><tr>{links(7, '<td>{}</td>', chinese=chinese)}</tr></table><table><tr>"
        f"<td width=150><table>{links(14, '<tr><td>{}</td></tr>', 2, chinese)}</table></td>"
        "<td>@@</td></tr></table>",
    }[kind]


def build(name, around, item, count, chrome, paging, at=1, *, zh=False, every=0, between=""):
    """`between` follows each `every` items: an advert, or the break between two rows."""
    titles = [phrase(f"{name}{at}{n}", 3 + n % 4, zh) for n in range(count)]
    paths = [f"/item/{at}{n:02}.html" for n in range(count)]
    parts = []
    for n, (title, path) in enumerate(zip(titles, paths, strict=True)):
        if every and n and n % every == 0:
            parts.append(between.format(n=n))
        parts.append(
            item.format(
                a=f'<a href="{path}">{title}</a>',
                t=title,
                u=path,
                n=n + 1,
                s=phrase(path, 22, zh) + ".",
                d=f"2024-03-{n + 1:02}",
                by=f'<a href="/user/{n % 5}">user{n % 5}</a>',
                img=f'<img src="/img/{n}.jpg" alt="">',
                some_img=f'<div class="pic"><img src="/img/{n}.jpg"></div>' if n % 3 else "",
                tags=links(2 + n % 3, "{} ", chinese=zh, to=f"tag{n}"),
                zebra=("odd", "even")[n % 2],
            )
        )
    body = frame(chrome, zh).replace("@@", around.format("".join(parts)) + PAGERS[paging](at))
    charset = "gbk" if zh and count % 2 == 0 else "utf-8"
    html = f'<html><head><meta charset="{charset}"><title>List</title></head><body>{body}</body>'
    following = f"{SITE}/list?p={at + 1}" if at < 4 and paging != "none" else None
    details = [SITE + path for path in paths]
    encoded = html.encode(charset, "xmlcharrefreplace")
    return ListPage(name, f"{SITE}/list?p={at}", encoded, titles, details, following)


# fmt: off
PAGES = [
    build("blog", "{}", '<article class="post-{n}01 post hentry"><header><h2 class="entry-title">'
          '{a}</h2><time>{d}</time></header><p>{s}</p><footer class="tags">{tags}</footer>'
          "</article>", 6, "semantic", "older", 2),
    build("three posts", "{}", "<div><h3>{a}</h3><p>{s}</p></div>", 3, "bare", "bold"),
    build("data table", '<table id="results"><tr><th>No</th><th>Name</th><th>Date</th></tr>{}'
          "</table>", '<tr class="{zebra}"><td>{n}</td><td>{a}</td><td>{d}</td></tr>', 15,
          "divs", "numbers", 2),
    build("sortable table", '<table><tr><td><a href="?sort=n">Name</a></td><td><a href="?sort=o">'
          "Owner</a></td></tr>{}</table>", "<tr><td>{a}</td><td>{by}</td></tr>", 12, "semantic",
          "bootstrap", 4),
    build("layout table", "<table>{}</table>", "<tr><td>·</td><td>{a}</td><td>[{d}]</td></tr>",
          12, "table", "short chinese", zh=True),
    build("two rows", "<table>{}</table>", '<tr class="athing" id="4{n}771"><td class="title">{n}.'
          '</td><td class="title"><span class="titleline">{a}</span></td></tr><tr><td></td>'
          '<td class="subtext"><span class="score">{n} points</span> by {by} <a href="/c/{n}">{n} '
          'comments</a></td></tr><tr class="spacer"></tr>', 20, "table", "more"),
    build("two bare rows", "<table>{}</table>", "<tr><td><b>{a}</b></td><td>{d}</td></tr>"
          "<tr><td colspan=2>{s} {by}</td></tr>", 8, "table", "brackets", 2),
    build("definitions", "<dl>{}</dl>", "<dt>{a}</dt><dd>{s}</dd>", 9, "semantic", "rel"),
    build("one dl each", '<div class="books">{}</div>', '<dl><dt><a href="{u}">{img}</a></dt>'
          "<dd><h3>{a}</h3></dd><dd>{s}</dd></dl>", 10, "divs", "chinese", 3, zh=True),
    build("grid in rows", '<div class="row">{}</div>', '<div class="col-md-4"><div class="card">'
          '{img}<h5 class="card-title">{a}</h5><span class="price">${n}.99</span></div></div>',
          10, "semantic", "bootstrap", every=3, between='</div><div class="row">'),
    build("table grid", "<table><tr>{}</tr></table>", '<td><a href="{u}">{img}</a><br>{a}<br>'
          "<font>£{n}</font></td>", 12, "table", "bold", 3, every=4, between="</tr><tr>"),
    build("tailwind", '<div class="grid grid-cols-3 gap-4">{}</div>', '<a href="{u}" class="block '
          'rounded-lg hover:shadow">{img}<p class="text-lg font-bold">{t}</p><p class="text-sm '
          'text-gray-500">{s}</p></a>', 9, "bare", "aria", 2),
    build("hashed", '<div class="css-1x9k2ab">{}</div>', '<div class="sc-bdVaJa kQzXpl"><div '
          'class="css-9f8e7d">{a}</div><div class="css-77ab1c">{by}</div><div class="css-0p1q2r">'
          "{d}</div></div>", 8, "bare", "icon"),
    build("modules", "<ul>{}</ul>", '<li class="Card_root__a8Zk1"><h3 class="Card_title__9xQw2">'
          '{a}</h3><span class="Card_price__1Lm0p">€{n}</span></li>', 7, "semantic", "icon", 4),
    build("marked adverts", '<ul class="feed">{}</ul>', '<li class="entry"><h3>{a}</h3><p>{s}</p>'
          "</li>", 10, "divs", "arrows", every=3, between='<li class="entry sponsored"><h3><a '
          'href="http://ads.example/{n}">Buy a better mattress</a></h3><p>Sleep well.</p></li>'),
    build("labelled adverts", '<div class="feed">{}</div>', '<div class="item"><h3>{a}</h3><p>{s}'
          "</p></div>", 9, "divs", "button", zh=True, every=4, between='<div class="item"><h3><a '
          'href="http://ads.example/{n}">全场五折限时抢购</a></h3><span>广告</span></div>'),
    build("bare adverts", "<div>{}</div>", "<div><h2>{a}</h2><p>{s}</p><small>{d}</small></div>",
          8, "bare", "bold", 4, every=2, between='<div><a href="http://x.example/{n}">'
          '<img src="/b.gif"></a></div>'),
    build("notices", '<ul class="list">{}</ul>', "<li><span>{d}</span>{a}</li>", 20, "divs",
          "chinese", zh=True, every=5, between='<li class="line"></li>'),
    build("notices in fives", '<ul class="news">{}</ul>', '<li><a href="/c/1">[要闻]</a>{a}<i>{d}'
          "</i></li>", 15, "divs", "chinese", 4, zh=True, every=5,
          between='</ul><ul class="news">'),
    build("archive", "<ul><li><h3>Month 0</h3><ul>{}</ul></li></ul>", "<li>{a}</li>", 12,
          "semantic", "none", every=4, between="</ul></li><li><h3>Month {n}</h3><ul>"),
    build("days", '<div class="events"><h2>Day 0</h2>{}</div>', '<div class="event">{a}<span '
          'class="venue">Hall {n}</span></div>', 9, "divs", "numbers", 4, every=3,
          between="<h2>Day {n}</h2>"),
    build("discuz", '<table id="threadlist">{}</table>', '<tbody id="normalthread_{n}88"><tr><td '
          'class="icn"><a href="{u}">{img}</a></td><th class="common">{a}</th><td class="by"><cite>'
          '{by}</cite><em>{d}</em></td><td class="num">{n}</td></tr></tbody>', 14, "divs",
          "arrows", 2, zh=True),
    build("phpbb", '<ul class="topiclist topics">{}</ul>', '<li class="row {zebra}"><dl><dt><a '
          'class="topictitle" href="{u}">{t}</a><br>by {by}</dt><dd class="posts">{n}</dd><dd '
          'class="lastpost">{by} {d}</dd></dl></li>', 11, "semantic", "numbers", 3),
    build("search", '<div id="search">{}</div>', '<div class="g"><div><a href="{u}"><h3>{t}</h3>'
          "<cite>site.example{u}</cite></a></div><div><span>{s}</span></div></div>", 10, "bare",
          "bootstrap", 2),
    build("questions", '<div id="questions">{}</div>', '<div class="question"><div class="stats">'
          "<div>{n} votes</div><div>2 answers</div></div><div><h3>{a}</h3><div class='excerpt'>{s}"
          '</div><div class="tags">{tags}</div>{by}</div></div>', 10, "semantic", "rel", 3),
    build("some pictures", '<div class="stories">{}</div>', '<div class="story">{some_img}<div '
          'class="txt"><h4>{a}</h4><span class="time">{d}</span></div></div>', 12, "divs",
          "button", 2, zh=True),
    build("read more", "<section>{}</section>", '<div class="teaser"><h2>{t}</h2><p>{s}</p><a '
          'href="{u}">Read more</a></div>', 4, "divs", "older", 4),
    build("videos", '<ul class="vodlist">{}</ul>', '<li><a class="thumb" href="{u}" title="{t}">'
          '<img data-src="/v/{n}.jpg"><span class="note">更新至{n}集</span></a><p class="name">{a}'
          "</p></li>", 18, "divs", "short chinese", 4, zh=True),
    build("links and breaks", "<div>{}</div>", "{a} ({d})<br>", 14, "table", "brackets"),
    build("paragraphs", "{}", "<p>{a}<br><small>{d}</small></p>", 10, "bare", "bold", 2),
    build("flat headings", '<div id="content">{}</div>', "<h2>{a}</h2><p>{s}</p><hr>", 5, "divs",
          "more", 2),
    build("microdata", "<ol>{}</ol>", '<li itemscope><a href="{u}">{img}</a><span itemprop="name">'
          '{t}</span><span itemprop="price">{n}.50</span><a href="/cart?add={n}">Add to basket</a>'
          "</li>", 8, "semantic", "aria", 4),
    build("jobs", "<div>{}</div>", '<job-card><a class="job-title" href="{u}">{t}</a><ul><li>Leeds'
          "</li><li>Full time</li><li>£{n}0,000</li></ul></job-card>", 5, "semantic", "arrows", 3),
    build("lead story", '<div class="river">{}</div>', '<div class="story s{n}"><a href="{u}">{img}'
          '</a><h3>{a}</h3><ul class="more">' + links(3, words=6, to="also") + "</ul></div>", 5,
          "divs", "screen reader", 2),
    build("three notices", "<ul>{}</ul>", "<li>{a}<span>{d}</span></li>", 3, "divs", "marked link",
          zh=True),
    build("three titles", "<ul>{}</ul>", "<li>{a}</li>", 3, "semantic", "picture"),
    build("table each", "{}", "<table><tr><td rowspan=2>{img}</td><td>{a}</td></tr><tr><td>{s}</td>"
          "</tr></table>", 7, "table", "cells", 2),
    build("arxiv", "<dl>{}</dl>", '<dt><a href="{u}">arXiv:2403.0{n}</a> [<a href="/pdf/{n}">pdf'
          '</a>]</dt><dd><div class="list-title">{t}</div><div class="list-authors">{tags}</div>'
          "<p>{s}</p></dd>", 10, "bare", "marked link", 2),
    build("masonry", '<div class="wall"><div class="column">{}</div></div>', '<figure><a '
          'href="{u}">{img}</a><figcaption>{t}</figcaption></figure>', 9, "semantic", "show more",
          every=3, between='</div><div class="column">'),
    build("named sections", '<section class="block world"><h2>World</h2>{}</section>',
          "<article><h3>{a}</h3><p>{s}</p></article>", 12, "semantic", "none", every=4,
          between='</section><section class="block s{n}"><h2>More</h2>'),
    build("group rows", "<table><thead><tr><th>Title</th><th>By</th></tr></thead><tbody>{}</tbody>"
          "</table>", "<tr><td>{a}</td><td>{by}</td><td>{d}</td></tr>", 12, "bare", "cells", 3,
          every=4, between='<tr><td colspan=3><a href="/g/{n}">Group {n}</a></td></tr>'),
    build("comments page", '<div class="content with-sidebar"><div class="filter-results">{}</div>'
          "</div>", '<div class="tile">{img}<div>{by}</div><div>{a}</div></div>', 8, "bare",
          "screen reader"),
    build("div table", '<div class="tbl"><div class="tr head"><div>Name</div><div>Owner</div></div>'
          "{}</div>", '<div class="tr"><div class="td">{a}</div><div class="td">{by}</div><div '
          'class="td">{d}</div></div>', 10, "divs", "picture", 2),
    build("overlay link", "<ul>{}</ul>", '<li><a class="cover" href="{u}"></a><div><strong>{t}'
          "</strong><p>{s}</p>{by}</div></li>", 6, "semantic", "show more", 2),
    build("flat divs", "<div>{}</div>", '<div class="hd">{a}</div><div class="bd">{s}</div><div '
          'class="ft">{by} {d} {tags}</div>', 6, "divs", "cells"),
    build("bare flat divs", "<div>{}</div>", "<div><b>{a}</b></div><div>{s} {by}</div>", 6, "bare",
          "numbers"),
    build("outside adverts", "<ul>{}</ul>", "<li><h3>{a}</h3><p>{s}</p></li>", 9, "semantic", "rel",
          every=4, between='<li><h3><a href="http://click.example/{n}">Ten tricks for cheaper '
          "flights</a></h3><p>Sponsored by Acme</p></li>"),
]
# fmt: on
