"""List pages built as real sites build them, each with the titles and next page to be found."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ListPage:
    url: str
    html: str
    titles: list[str]
    next_page: str | None


PAGES: dict[str, ListPage] = {}

NEWS = [
    "Council approves new bridge over the river",
    "Rail fares to rise in March",
    "Storm closes schools across the north",
    "Why bread costs more this year",
    "Local team wins cup after extra time",
    "Museum returns bronze statues",
    "Hospital waiting lists fall for a third month",
    "Farmers warn of a poor harvest",
    "New library opens on the high street",
    "Night buses are back",
]
XINWEN = [
    "我市召开春季农业生产工作会议",
    "地铁五号线今日正式开通运营",
    "全省高考报名人数再创新高",
    "老旧小区改造惠及三万户居民",
    "气象台发布寒潮蓝色预警",
    "新能源汽车销量同比增长四成",
    "博物馆推出夜间开放服务",
    "关于调整住房公积金缴存基数的通知",
    "跨江大桥主体工程顺利合龙",
    "社区食堂让老人吃上热乎饭",
]
GOODS = [
    "Steel kettle 1.7 L",
    "Oak chopping board",
    "Cast iron pan",
    "Linen apron",
    "Coffee grinder",
    "Set of six glasses",
    "Bread knife",
    "Enamel teapot",
]
SHANGPIN = [
    "无线蓝牙耳机 降噪长续航",
    "不锈钢保温杯 500毫升",
    "纯棉四件套 床上用品",
    "机械键盘 青轴87键",
    "家用空气炸锅 大容量",
    "儿童护眼台灯",
    "轻薄羽绒服 男款",
    "电动牙刷 情侣装",
]
JOBS = [
    "Data Engineer",
    "Staff Nurse",
    "Warehouse Operative",
    "Senior Accountant",
    "Chef",
    "Product Designer",
    "Bus Driver",
]
QUESTIONS = [
    "How do I merge two dictionaries?",
    "Why is my query slow after an upgrade?",
    "Printer not found on wifi",
    "Best way to back up photos",
    "Fan noise when idle",
    "Cannot log in since Tuesday",
    "Is this disk failing?",
    "Show us your desk",
]
FILMS = ["活着", "霸王别姬", "英雄", "大话西游", "无间道", "饮食男女", "一一", "让子弹飞"]
PEOPLE = ["ann", "bob_k", "carla", "dmitri", "eve99", "farid", "gus", "hana", "ivo", "jun"]
MENU = [
    "Home",
    "World",
    "Business",
    "Politics",
    "Science",
    "Health",
    "Sport",
    "Culture",
    "Travel",
    "Weather",
    "Video",
    "Opinion",
]
CAIDAN = [
    "首页",
    "国内",
    "国际",
    "财经",
    "体育",
    "娱乐",
    "科技",
    "汽车",
    "房产",
    "教育",
    "旅游",
    "健康",
]
LEGAL = [
    "About us",
    "Contact",
    "Terms of use",
    "Privacy policy",
    "Cookies",
    "Accessibility help",
    "Advertise with us",
    "Careers",
]
BLURB = "The decision follows months of debate, and officials say that more will be known soon."
ZHAIYAO = "记者从有关部门获悉,相关工作正在有序推进,预计年底前全部完成。"


def each(pattern, titles):
    """`pattern` once for each title `t`, with its number `n` and an author `who`."""
    return "".join(
        pattern.format(t=title, n=n, who=PEOPLE[n % 10], odd=("even", "odd")[n % 2])
        for n, title in enumerate(titles, 1)
    )


def links(names, folder="section", item="<li>{}</li>"):
    return "".join(item.format(f'<a href="/{folder}/{n}">{t}</a>') for n, t in enumerate(names))


def add(name, url, titles, next_page, body, head=""):
    html = (
        f'<!DOCTYPE html><html><head><meta charset="utf-8"><title>{name}</title>{head}</head>'
        f"<body>{body}</body></html>"
    )
    PAGES[name] = ListPage(url, html, list(titles), next_page)


HEADER = f'<header><a href="/">Logo</a><nav><ul>{links(MENU)}</ul></nav></header>'
FOOTER = f"<footer><ul>{links(LEGAL, 'about')}</ul><p>© 2024</p></footer>"
TOU = f'<div class="top"><div class="nav"><ul>{links(CAIDAN)}</ul></div></div>'
WEI = (
    '<div class="foot">'
    + links(["关于我们", "联系方式", "网站地图", "版权声明"], "about", "{} | ")
    + "<p>京ICP备00000000号</p></div>"
)

add(
    "bare list",
    "http://plain.test/list/1",
    ["Item 1", "Item 2", "Item 3"],
    "http://plain.test/list/2",
    "<h1>Items</h1><ul>"
    + each('<li><a href="/item/{n}">{t}</a></li>', ["Item 1", "Item 2", "Item 3"])
    + '</ul><a href="/list/2">Next</a>',
)

add(
    "link aggregator",
    "https://links.test/news",
    NEWS,
    "https://links.test/news?p=2",
    '<center><table id="main"><tr><td><table><tr><td><span class="pagetop">'
    + links(["new", "past", "comments", "ask", "show", "jobs"], item="{} | ")
    + "</span></td></tr></table></td></tr><tr><td><table>"
    + each(
        '<tr class="athing" id="{n}"><td class="title"><span class="rank">{n}.</span></td>'
        '<td class="votelinks"><a href="vote?id={n}"><div class="votearrow"></div></a></td>'
        '<td class="title"><span class="titleline"><a href="https://s{n}.test/a">{t}</a>'
        '<span class="sitebit"> (<a href="from?site=s{n}.test">s{n}.test</a>)</span></span></td>'
        "</tr>"
        '<tr><td colspan="2"></td><td class="subtext"><span class="score">{n}7 points</span> by '
        '<a class="user" href="user?id={who}">{who}</a> <span class="age"><a href="item?id={n}">'
        '{n} hours ago</a></span> | <a href="hide?id={n}">hide</a> | <a href="item?id={n}">'
        '{n}2 comments</a></td></tr><tr class="spacer"></tr>',
        NEWS,
    )
    + '<tr><td colspan="2"></td><td class="title"><a href="?p=2" class="morelink">More</a></td>'
    "</tr>"
    "</table></td></tr></table></center>",
)

add(
    "blog with widgets",
    "https://blog.test/",
    NEWS[:5],
    "https://blog.test/page/2/",
    HEADER
    + '<div id="content"><main>'
    + each(
        '<article id="post-{n}" class="post-{n} post type-post hentry category-{who}">'
        '<header class="entry-header"><h2 class="entry-title"><a href="/2024/03/p{n}/">{t}</a></h2>'
        '<div class="entry-meta"><time>March {n}, 2024</time> by <a href="/author/{who}">{who}</a>'
        "</div>"
        f'</header><div class="entry-content"><p>{BLURB}</p>'
        '<a class="more-link" href="/2024/03/p{n}/#more">Read more</a></div></article>',
        NEWS[:5],
    )
    + '<nav class="navigation"><div class="nav-previous"><a href="/page/2/">← Older posts</a></div>'
    "</nav>"
    '</main><div id="secondary" class="widget-area"><section class="widget"><h2>Recent posts</h2>'
    "<ul>"
    + links(NEWS[3:], "2024")
    + '</ul></section><section class="widget"><h2>Archives</h2><ul>'
    + links([f"January {y}" for y in range(2010, 2025)], "archive")
    + "</ul></section></div></div>"
    + FOOTER,
)

add(
    "government notices",
    "http://www.city.test/zwgk/tzgg/index.html",
    XINWEN,
    "http://www.city.test/zwgk/tzgg/index_1.html",
    TOU + '<div class="dqwz">当前位置:<a href="/">首页</a> &gt; <a href="../">政务公开</a></div>'
    '<div class="left"><ul>'
    + links(["机构职能", "政策文件", "通知公告", "人事信息", "财政预决算", "规划计划"], "zwgk")
    + '</ul></div><div class="right"><ul class="list">'
    + each(
        '<li><a href="./202403/t2024030{n}_1.html" target="_blank">{t}</a><span>2024-03-1{n}</span>'
        "</li>",
        XINWEN[:5],
    )
    + '<li class="line"></li>'
    + each(
        '<li><a href="./202402/t2024020{n}_1.html" target="_blank">{t}</a><span>2024-02-1{n}</span>'
        "</li>",
        XINWEN[5:],
    )
    + "</ul>"
    '<div class="page">共12页 <a href="index.html">首页</a> <span>1</span> <a href="index_1.html">'
    "2</a> "
    '<a href="index_1.html">下一页</a> <a href="index_11.html">尾页</a></div></div>' + WEI,
)

add(
    "bootstrap shop",
    "https://shop.test/catalogue/page-2.html",
    GOODS,
    "https://shop.test/catalogue/page-3.html",
    '<div class="container"><div class="row"><aside class="col-sm-3"><ul class="nav nav-list"><li>'
    '<a href="/">All</a><ul>'
    + links(
        [
            f"{a} {b}"
            for a in ("Kitchen", "Garden", "Office", "Bath")
            for b in ("tools", "storage", "lights", "gifts", "textiles")
        ],
        "c",
    )
    + '</ul></li></ul></aside><div class="col-sm-9"><ol class="row">'
    + each(
        '<li class="col-xs-6 col-md-3"><article class="product_pod"><div class="image_container">'
        '<a href="g_{n}/index.html"><img src="/m/{n}.jpg" alt="{t}"></a></div>'
        '<p class="star-rating {who}"><i></i></p>'
        '<h3><a href="g_{n}/index.html">{t}</a></h3><div class="product_price">'
        '<p class="price_color">£{n}1.77</p>'
        '<p class="instock">In stock</p><form><button>Add to basket</button></form></div></article>'
        "</li>",
        GOODS,
    )
    + '</ol><ul class="pager"><li class="previous"><a href="page-1.html">previous</a></li>'
    '<li class="current">Page 2 of 50</li><li class="next"><a href="page-3.html">next</a></li></ul>'
    "</div></div></div>",
)

add(
    "chinese forum",
    "http://bbs.test/forum-2-1.html",
    XINWEN,
    "http://bbs.test/forum-2-2.html",
    TOU + '<div class="pg"><strong>1</strong><a href="forum-2-2.html">2</a>'
    '<a href="forum-2-3.html">3</a>'
    '<a href="forum-2-2.html" class="nxt">下一页</a></div><div id="threadlist">'
    '<table id="threadlisttableid">'
    + each(
        '<tbody id="normalthread_{n}"><tr><td class="icn"><a href="thread-{n}-1-1.html">'
        '<img src="f.gif"></a></td>'
        '<th class="common">'
        '<em>[<a href="forum.php?typeid=3">讨论</a>]</em> <a href="thread-{n}-1-1.html" class="s '
        'xst">{t}</a></th>'
        '<td class="by"><cite><a href="space-uid-{n}.html">{who}</a></cite><em>2024-3-{n}</em></td>'
        '<td class="num"><a href="thread-{n}-1-1.html">{n}</a><em>{n}40</em></td>'
        '<td class="by"><cite><a href="space-uid-9{n}.html">{who}</a></cite><em>昨天 12:0{n}</em>'
        "</td></tr></tbody>",
        XINWEN,
    )
    + "</table></div>"
    + WEI,
)

add(
    "questions",
    "https://ask.test/questions",
    QUESTIONS,
    "https://ask.test/questions?tab=newest&page=2",
    HEADER
    + '<div id="mainbar"><div id="questions">'
    + each(
        '<div class="s-post-summary js-post-summary"><div class="s-post-summary--stats">'
        '<div class="stat"><span>{n}</span> <span>votes</span></div><div class="stat">'
        "<span>0</span> <span>answers</span></div>"
        '<div class="stat"><span>{n}3</span> <span>views</span></div></div>'
        '<div class="s-post-summary--content">'
        f'<h3><a class="s-link" href="/questions/{{n}}/q">{{t}}</a></h3>'
        f'<div class="excerpt">{BLURB}</div>'
        '<ul class="tags">'
        + links(["python", "linux", "sql"], "tagged")
        + '</ul><a href="/users/{n}">{who}</a></div></div>',
        QUESTIONS,
    )
    + '</div><div class="s-pagination"><div class="is-selected">1</div>'
    '<a href="?tab=newest&amp;page=2">2</a>'
    '<a href="?tab=newest&amp;page=2" rel="next">Next</a></div></div><div id="sidebar">'
    "<h4>Hot Network Questions</h4><ul>"
    + links(NEWS + [f"{t}, again" for t in NEWS], "hot")
    + "</ul></div>"
    + FOOTER,
)

add(
    "video grid",
    "https://video.test/c/life",
    XINWEN[:8],
    None,
    TOU
    + '<div class="feed"><div class="container">'
    + each(
        '<div class="video-card"><div class="video-card__wrap"><a href="//video.test/video/BV{n}x">'
        "<picture>"
        '<img src="//i.video.test/{n}.webp"></picture><div class="stats"><span>{n}.2万</span>'
        "<span>{n}31</span>"
        '<span class="duration">0{n}:15</span></div></a><div class="video-card__info">'
        '<h3 title="{t}">'
        '<a href="//video.test/video/BV{n}x">{t}</a></h3>'
        '<a class="owner" href="//space.video.test/{n}">'
        "<span>{who}</span><span>· 3-{n}</span></a></div></div></div>",
        XINWEN[:8],
    )
    + "</div></div>"
    + WEI,
)

JOB = (
    '<li><div class="cardOutline css-1m4cuuf"><table role="presentation"><tr>'
    '<td class="resultContent">'
    '<h2 class="jobTitle"><a href="/viewjob?jk={who}{n}"><span>{t}</span></a></h2>'
    '<div class="company_location">'
    '<span data-testid="company-name">{who} Group Ltd</span><div>Leeds</div></div></td></tr>'
    "</table>"
    '<div class="snippet"><ul><li>Pension and twenty-five days of paid holiday.</li>'
    "<li>At least {n} years of experience in a similar role.</li></ul></div></div></li>"
)
add(
    "job search",
    "https://jobs.test/jobs?q=all",
    JOBS,
    "https://jobs.test/jobs?q=all&start=10",
    HEADER
    + '<ul class="css-zu9cdh">'
    + each(JOB, JOBS[:3])
    + '<li><div class="mosaic-zone"><a href="/cv">Upload your CV</a></div></li>'
    + each(JOB, JOBS[3:])
    + '</ul><nav aria-label="pagination"><ul><li><a aria-current="page" href="#">1</a></li>'
    '<li><a href="/jobs?q=all&amp;start=10">2</a></li><li>'
    '<a aria-label="Next Page" href="/jobs?q=all&amp;start=10">'
    "<svg></svg></a></li></ul></nav>" + FOOTER,
)

TOWNS = ["Bath", "York", "Ely", "Derby", "Leeds", "Hull"]
add(
    "table with no links",
    "http://stats.test/towns",
    TOWNS,
    None,
    HEADER
    + "<h1>Towns</h1><table><tr><th>Town</th><th>People</th><th>Area</th></tr>"
    + each("<tr><td>{t}</td><td>{n}4,200</td><td>{n}9.5</td></tr>", TOWNS)
    + "</table>"
    + FOOTER,
)

add(
    "film chart",
    "https://film.test/top250",
    FILMS,
    "https://film.test/top250?start=25&filter=",
    TOU
    + '<div class="article"><ol class="grid_view">'
    + each(
        '<li><div class="item"><div class="pic"><em>{n}</em><a href="/subject/{n}/">'
        '<img alt="{t}" src="/p{n}.jpg"></a></div>'
        '<div class="info"><div class="hd"><a href="/subject/{n}/"><span class="title">{t}</span>'
        '<span class="other"> / Film {n}</span></a><span class="playable">[可播放]</span></div>'
        '<div class="bd">'
        '<p>导演: 某某 主演: 某某某<br>199{n} / 中国 / 剧情</p><div class="star">'
        '<span class="rating_num">9.{n}</span>'
        "<span>{n}8234人评价</span></div></div></div></div></li>",
        FILMS,
    )
    + '</ol><div class="paginator"><span class="prev">&lt;前页</span>'
    '<span class="thispage">1</span>'
    '<a href="?start=25&amp;filter=">2</a><a href="?start=50&amp;filter=">3</a><span class="next">'
    '<a href="?start=25&amp;filter=">后页&gt;</a></span></div></div>' + WEI,
)

CARD = (
    '<a href="/s/{who}-{n}" class="group flex rounded-lg p-4 hover:bg-gray-50 md:w-1/3">'
    '<img src="/{n}.png" alt="">'
    '<div class="ml-2"><p class="text-lg font-bold">{t}</p>'
    '<p class="text-sm text-gray-500">{n} min read</p></div></a>'
)
add(
    "utility classes",
    "https://mag.test/stories",
    NEWS[:6],
    "https://mag.test/stories?cursor=abc",
    f'<div id="__next"><div class="flex gap-4">{links(MENU, item="{}")}</div>'
    f'<div class="grid gap-4">'
    + each(CARD, NEWS[:6])
    + '</div><div class="mt-8"><a class="rounded px-4" href="?cursor=abc">Load more</a></div>'
    f'<div class="flex gap-2 text-xs">{links(LEGAL, "about", "{}")}</div></div>',
)

add(
    "cards in rows",
    "https://store.test/kitchen?page=3",
    GOODS,
    "https://store.test/kitchen?page=4",
    HEADER
    + '<div class="container">'
    + "".join(
        '<div class="row">'
        + each(
            '<div class="col-md-4"><div class="card"><img src="/{n}.jpg"><div class="card-body">'
            '<h5 class="card-title">{t}</h5>'
            f'<p class="card-text">${{n}}{start}.00</p>'
            f'<a class="btn" href="/p/{start}{{n}}">View</a></div></div></div>',
            GOODS[start : start + 3],
        )
        + "</div>"
        for start in (0, 3, 6)
    )
    + '<ul class="pagination"><li><a href="?page=2">«</a></li><li><a href="?page=2">2</a></li>'
    '<li class="active"><a href="?page=3">3</a></li><li><a href="?page=4">4</a></li><li>'
    '<a href="?page=4">»</a></li></ul></div>' + FOOTER,
)

FEED = (
    '<div class="news-item"><h2><a href="/c/{who}{n}.shtml">{t}</a></h2>'
    f'<p class="desc">{ZHAIYAO}</p><div class="info"><span class="time">3月{{n}}日</span>'
    f'<a href="/cmt/{{n}}">评论</a></div></div>'
)
GUANGGAO = (
    '<div class="news-item ad"><h2><a href="https://ads.test/c?x=1">限时优惠 全场五折起</a></h2>'
    '<div class="info"><span>广告</span></div></div>'
)
add(
    "portal with adverts",
    "https://portal.test/china/",
    XINWEN[:8],
    "https://portal.test/china/index_2.shtml",
    TOU
    + '<div class="main">'
    + each(FEED, XINWEN[:3])
    + GUANGGAO
    + each(FEED, XINWEN[3:6])
    + GUANGGAO
    + each(FEED, XINWEN[6:8])
    + '<a class="more" href="index_2.shtml">点击加载更多</a></div><div class="side">'
    "<h3>点击排行</h3><ol>" + links(XINWEN[::-1], "rank") + "</ol></div>" + WEI,
)

add(
    "preprints",
    "https://papers.test/list/cs/recent",
    NEWS[:6],
    "https://papers.test/list/cs/recent?skip=25&show=25",
    '<div id="content"><h1>Recent submissions</h1>'
    '<div class="paging">Total of 70 entries : <span>1-25</span> '
    '<a href="?skip=25&amp;show=25">26-50</a> <a href="?skip=50&amp;show=25">51-70</a></div><dl>'
    + each(
        "<dt>"
        '<a name="item{n}">[{n}]</a> <a href="/abs/2403.0{n}">paper:2403.0{n}</a> [<a '
        'href="/pdf/2403.0{n}">pdf</a>]</dt>'
        '<dd><div class="meta"><div class="list-title">{t}</div><div class="list-authors">'
        '<a href="/a/{who}">{who}</a>, '
        '<a href="/a/x{n}">Li Wei</a></div><div class="list-subjects">Machine Learning</div></div>'
        "</dd>",
        NEWS[:6],
    )
    + "</dl></div>"
    + FOOTER,
)

add(
    "links and breaks",
    "http://old.test/essays.html",
    NEWS,
    None,
    '<font size="2"><a href="/">Home</a></font><h2>Essays</h2>'
    + each('<a href="essay{n}.html">{t}</a> (200{n})<br>', NEWS)
    + '<hr><a href="mailto:me@old.test">Write to me</a>',
)

add(
    "board with a pinned row",
    "https://board.test/viewforum.php?f=2",
    QUESTIONS,
    "https://board.test/viewforum.php?f=2&start=25",
    HEADER + '<div class="forumbg"><ul class="topiclist"><li class="header"><dl><dt>Topics</dt>'
    "<dd>Replies</dd><dd>Last post</dd></dl></li></ul>"
    '<ul class="topiclist topics">'
    + each(
        '<li class="row bg-{odd}"><dl class="row-item"><dt><div class="list-inner">'
        '<a class="topictitle" href="./viewtopic.php?t={n}">{t}</a>'
        '<br>by <a class="username" href="./memberlist.php?u={n}">{who}</a></div></dt>'
        '<dd class="posts">{n}</dd>'
        '<dd class="lastpost">'
        '<span>by <a href="./memberlist.php?u=1">admin</a> Mon Mar 0{n}, 2024</span></dd></dl>'
        "</li>",
        QUESTIONS,
    ).replace("bg-odd", "bg-odd sticky", 1)
    + '</ul></div><div class="pagination"><ul><li class="active"><span>1</span></li><li>'
    '<a href="./viewforum.php?f=2&amp;start=25">2</a></li>'
    '<li class="arrow next"><a href="./viewforum.php?f=2&amp;start=25"><i class="icon"></i></a>'
    "</li></ul></div>" + FOOTER,
)

add(
    "chinese shop",
    "https://mall.test/list?cat=9&page=1",
    SHANGPIN,
    "https://mall.test/list?cat=9&page=2",
    TOU
    + '<div class="selector"><ul class="brands">'
    + links([f"品牌{n}" for n in range(40)], "brand")
    + '</ul></div><div id="goodsList"><ul class="gl-warp clearfix">'
    + each(
        '<li class="gl-item" data-sku="{n}"><div class="gl-i-wrap"><div class="p-img">'
        '<a href="//item.mall.test/{n}.html">'
        '<img data-lazy-img="//img.mall.test/{n}.jpg"></a></div><div class="p-price"><strong>'
        "<em>¥</em><i>{n}99.00</i></strong></div>"
        '<div class="p-name"><a href="//item.mall.test/{n}.html"><em>{t}</em>'
        '<i class="promo-words">满199减20</i></a></div>'
        '<div class="p-commit"><a href="//item.mall.test/{n}.html#c">{n}万+</a>条评价</div>'
        '<div class="p-shop"><a href="/shop/{n}">{who}旗舰店</a></div>'
        '<div class="p-operate"><a href="javascript:;">对比</a><a href="javascript:;">关注</a>'
        "</div></div></li>",
        SHANGPIN,
    )
    + '</ul></div><div class="p-num"><a class="pn-prev disabled">上一页</a><a class="curr">1</a>'
    '<a href="?cat=9&amp;page=2">2</a>'
    '<a class="pn-next" href="?cat=9&amp;page=2"><em>下一页</em><i>&gt;</i></a></div>' + WEI,
)

add(
    "state search",
    "https://gov.test/search/news?page=2",
    NEWS[:7],
    "https://gov.test/search/news?page=3",
    HEADER
    + "<main><form>"
    + each(
        '<div class="checkboxes__item"><input type="checkbox"><label>Department for {t}</label>'
        "</div>",
        MENU,
    )
    + '</form><ul class="document-list">'
    + each(
        '<li class="document-list__item"><div class="document-list__item-title">'
        '<a href="/news/{who}">{t}</a></div>'
        f'<p>{BLURB}</p><ul class="metadata"><li>Press release</li>'
        f"<li>Updated: <time>{{n}} March 2024</time></li></ul></li>",
        NEWS[:7],
    )
    + '</ul><nav class="pagination"><a href="?page=1">'
    "<span>Previous page</span> <span>1 of 90</span></a>"
    '<a href="?page=3"><span>Next page</span>'
    '<span class="visually-hidden">:</span> <span>3 of 90</span></a></nav></main>' + FOOTER,
)

add(
    "archive by month",
    "https://notes.test/archive/",
    NEWS[:9],
    None,
    HEADER
    + '<ul class="archive">'
    + "".join(
        f"<li><h3>{month}</h3><ul>"
        + each(f'<li><span>{{n}} {month}</span> <a href="/{month}/{{n}}">{{t}}</a></li>', titles)
        + "</ul></li>"
        for month, titles in (("March", NEWS[:4]), ("February", NEWS[4:6]), ("January", NEWS[6:9]))
    )
    + "</ul>"
    + FOOTER,
)

add(
    "layout tables",
    "http://www.school.test/list.asp?id=3&page=2",
    XINWEN,
    "http://www.school.test/list.asp?id=3&page=3",
    "<table><tr>"
    + links(CAIDAN, item="<td>{}</td>")
    + '</tr></table><table width="980"><tr><td width="200"><table>'
    + links(["学院简介", "师资队伍", "招生就业", "学生工作"], "col", "<tr><td>{}</td></tr>")
    + "</table></td><td><table>"
    + each(
        '<tr><td><img src="dot.gif"></td><td><a href="show.asp?id={n}">{t}</a></td>'
        "<td>[2024-03-{n}]</td></tr>"
        '<tr><td colspan="3" height="1" background="line.gif"></td></tr>',
        XINWEN,
    )
    + '<tr><td colspan="3">'
    '<a href="list.asp?id=3&page=1">[上页]</a> <a href="list.asp?id=3&page=3">[下页]</a> '
    '<a href="list.asp?id=3&page=9">[末页]</a></td></tr></table></td></tr></table>',
)

SAYINGS = [f"“{t}, and nobody was surprised.”" for t in NEWS]
add(
    "quotations",
    "http://quotes.test/",
    SAYINGS,
    "http://quotes.test/page/2/",
    '<div class="row"><div class="col-md-8">'
    + each(
        '<div class="quote"><span class="text">{t}</span>'
        '<span>by <small class="author">{who}</small> <a href="/author/{who}">(about)</a></span>'
        '<div class="tags">Tags: '
        + links(["life", "books", "truth"], "tag", "{} ")
        + "</div></div>",
        SAYINGS,
    )
    + '<nav><ul class="pager"><li class="next"><a href="/page/2/">Next <span>→</span></a></li></ul>'
    "</nav></div>"
    f'<div class="col-md-4 tags-box">{links(MENU, "tag", "<span>{}</span>")}</div></div>',
)

add(
    "last page",
    "https://paper.test/local/page/4",
    NEWS[:3],
    None,
    HEADER
    + "<main>"
    + each(
        f'<article><h2><a href="/local/{{who}}">{{t}}</a></h2><p>{BLURB}</p></article>', NEWS[:3]
    )
    + '<div class="pages">'
    '<a href="/local/page/3">Previous</a> <a href="/local/page/2">2</a> <a href="/local/page/3">'
    "3</a> <b>4</b> "
    '<span class="disabled">Next</span></div></main><footer>'
    + "".join(f'<div class="col"><h4>{t}</h4><ul>{links(LEGAL, t)}</ul></div>' for t in MENU[:6])
    + "</footer>",
)

add(
    "tracker",
    "https://code.test/acme/tool/tickets",
    QUESTIONS,
    "https://code.test/acme/tool/tickets?page=2&q=open",
    HEADER
    + '<div class="js-navigation-container">'
    + each(
        '<div id="t_{n}" class="Box-row js-navigation-item"><div class="d-flex"><div class="pl-3">'
        '<svg></svg></div><div class="flex-auto">'
        '<a class="Link--primary h4" href="/acme/tool/tickets/{n}">{t}</a> <span class="labels">'
        '<a href="/acme/tool/labels/bug">bug</a></span>'
        '<div class="text-small">'
        '<span class="opened-by">#{n} opened <relative-time>Mar {n}</relative-time> by <a '
        'href="/{who}">{who}</a></span>'
        "</div></div></div></div>",
        QUESTIONS,
    )
    + '</div><div class="pagination"><span class="previous_page disabled">Previous</span>'
    '<em class="current">1</em>'
    '<a class="next_page" href="?page=2&amp;q=open">Next</a></div>' + FOOTER,
)

add(
    "numbers only",
    "http://novel.test/sort/1_3.html",
    FILMS,
    "http://novel.test/sort/1_4.html",
    f"<div>{links(CAIDAN, item='{} ')}</div><div>"
    + each('<p><a href="/book/{n}/">{t}</a> <i>{who}</i> <span>{n}2万字</span></p>', FILMS)
    + "</div><div>"
    '<a href="1_1.html">1</a> <a href="1_2.html">2</a> <b>3</b> <a href="1_4.html">4</a> <a '
    'href="1_5.html">5</a></div>',
)

RESULT = (
    '<div data-component-type="s-search-result" class="sg-col s-result-item s-asin">'
    '<div class="sg-col-inner"><span><a href="/dp/B{who}{n}">'
    '<img class="s-image" src="/{n}.jpg"></a></span><div class="a-section"><h2>'
    '<a class="a-link-normal" href="/dp/B{who}{n}"><span>{t}</span></a></h2></div>'
    '<div class="a-section"><span class="a-icon-alt">4.{n} out of 5 stars</span></div>'
    '<div class="a-section"><span class="a-price">${n}9.99</span></div>'
    '<div class="a-section">FREE delivery on Tuesday on orders over $35</div></div></div>'
)
add(
    "marketplace",
    "https://market.test/s?k=kitchen",
    GOODS,
    "https://market.test/s?k=kitchen&page=2&ref=sr_pg_1",
    HEADER
    + '<div class="s-main-slot"><div class="s-result-item s-widget"><h2>Results</h2></div>'
    + each(RESULT, GOODS[:4])
    + f'<div class="s-result-item s-widget">'
    f"<h2>Related searches</h2>{links(['pans', 'cups', 'jars'], 's', '<div>{}</div>')}</div>"
    + each(RESULT, GOODS[4:])
    + '<div class="s-result-item s-widget"><span class="s-pagination-strip"><span>1</span>'
    '<a href="/s?k=kitchen&amp;page=2&amp;ref=sr_pg_2">2</a>'
    '<a class="s-pagination-next" href="/s?k=kitchen&amp;page=2&amp;ref=sr_pg_1">Next</a></span>'
    "</div></div>" + FOOTER,
)

add(
    "tenders",
    "https://tender.test/open",
    NEWS[:6],
    "https://tender.test/open?page=1",
    HEADER
    + '<table class="views-table"><thead><tr>'
    + links(["Reference", "Title", "Closes", "File"], "sort", "<th>{}</th>")
    + "</tr></thead><tbody>"
    + each(
        '<tr class="{odd}"><td>T-2024-{n}</td><td>{t}</td><td>0{n}/04/2024</td><td>'
        '<a href="/files/{n}.pdf">Download</a></td></tr>',
        NEWS[:6],
    )
    + '</tbody></table><ul class="pager"><li class="pager-current">1</li><li>'
    '<a href="?page=1">2</a></li>'
    '<li class="pager-next"><a title="Go to next page" href="?page=1">next ›</a></li><li>'
    '<a href="?page=8">last »</a></li></ul>' + FOOTER,
)

add(
    "newspaper with carousel",
    "https://daily.test/world",
    NEWS[:8],
    "https://daily.test/world?page=2",
    '<div class="sc-a1b2">'
    + "".join(
        f'<div class="sc-menu"><b>{t}</b><ul>{links([f"{t} {s}" for s in MENU], t)}</ul></div>'
        for t in MENU[:8]
    )
    + '</div><div class="swiper">'
    + each(
        '<div class="swiper-slide"><a href="/gallery/{n}"><img src="/g{n}.jpg" alt="Picture {n}">'
        "</a></div>",
        NEWS[:4],
    )
    + '<a class="swiper-button-next" href="#">Next</a></div><section><ol>'
    + each(
        '<li class="css-18yolpw"><div><article class="css-1l4spti"><figure><img src="/{n}.jpg">'
        '</figure><a href="/2024/03/{n}/world.html">'
        f'<h3 class="css-1j88qqx">{{t}}</h3></a><p class="css-1pga48a">{BLURB}</p>'
        f"<p>By <span>{{who}}</span></p></article></div></li>",
        NEWS[:8],
    )
    + "</ol><button>Show more</button></section>"
    + FOOTER,
    head='<link rel="next" href="/world?page=2">',
)

ZHIWEI = ["Java开发", "会计", "销售经理", "前台", "数据分析师", "仓库管理员"]
add(
    "chinese jobs",
    "https://zhaopin.test/beijing/",
    ZHIWEI,
    "https://zhaopin.test/beijing/p2/",
    TOU
    + '<div class="job-list"><ul>'
    + each(
        '<li><div class="job-primary"><div class="info-primary"><a href="/job/{n}.html">'
        '<span class="job-name">{t}</span>'
        '<span class="job-area">北京·朝阳区</span></a><span class="salary">{n}-1{n}K</span>'
        '<ul class="tag-list"><li>3-5年</li><li>本科</li></ul></div>'
        '<div class="info-company"><h3><a href="/gongsi/{n}.html">北京{who}科技有限公司</a></h3>'
        "</div></div></li>",
        ZHIWEI,
    )
    + '</ul><div class="page"><a class="prev disabled" href="javascript:;"></a>'
    '<a class="cur" href="javascript:;">1</a><a href="/beijing/p2/">2</a>'
    '<a class="next" href="/beijing/p2/"></a></div></div><div class="links"><dl><dt>热门城市</dt>'
    "<dd>"
    + links([f"{c}招聘" for c in "京沪津渝冀豫云辽黑湘皖鲁苏浙赣鄂桂甘晋陕"], "city", "{}")
    + "</dd></dl></div>"
    + WEI,
)

add(
    "headings and paragraphs",
    "http://club.test/news.html",
    NEWS[:5],
    "http://club.test/news2.html",
    f"<div>{links(MENU[:5], item='{} ')}</div><div><h1>Club news</h1>"
    + each(
        f'<h3><a href="news/{{n}}.html">{{t}}</a></h3><p>{{n}} March 2024</p><p>{BLURB}</p>',
        NEWS[:5],
    )
    + '<p><a href="news2.html">Older news &gt;&gt;</a></p></div>',
)

add(
    "social links",
    "https://social.test/r/help/",
    QUESTIONS,
    "https://social.test/r/help/?count=25&after=t3_x",
    f'<div id="header">{links(MENU * 3, "r", "{} - ")}</div><div class="side"><div class="md">'
    f"<p>{BLURB}</p><p>{BLURB}</p>"
    f'<ol>{each("<li>Rule {n}: {t}</li>", NEWS)}</ol></div></div><div class="content" role="main">'
    f'<div id="siteTable">'
    + each(
        '<div class="thing id-t3_{who} {odd} link"><span class="rank">{n}</span>'
        '<div class="midcol"><div class="score">{n}4</div></div>'
        '<div class="entry"><p class="title">'
        '<a class="title" href="/r/help/comments/{n}/">{t}</a> <span class="domain">(<a '
        'href="/r/help/">self.help</a>)</span></p>'
        '<p class="tagline">submitted <time>{n} hours ago</time> by <a class="author" '
        'href="/user/{who}">{who}</a></p><ul class="flat-list buttons">'
        '<li><a class="comments" href="/r/help/comments/{n}/">{n} comments</a></li><li>'
        '<a href="#">share</a></li></ul></div></div>'
        '<div class="clearleft"></div>',
        QUESTIONS,
    )
    + '<div class="nav-buttons">view more: <span class="next-button">'
    '<a href="?count=25&amp;after=t3_x" rel="nofollow next">next ›</a></span></div></div></div>'
    + FOOTER,
)

add(
    "small ads",
    "https://town.test/search/sale",
    GOODS,
    "https://town.test/search/sale?s=120",
    HEADER + '<div class="buttons"><span class="range">1 - 120 / 900</span>'
    '<a class="button next" href="?s=120">next &gt;</a></div><ul class="rows">'
    + each(
        '<li class="result-row"><a class="result-image" href="/d/{n}.html">'
        '<span class="result-price">${n}0</span></a><div class="result-info"><time>Mar {n}</time>'
        '<h3><a class="result-title" href="/d/{n}.html">{t}</a></h3>'
        '<span class="result-hood">(north side)</span></div></li>',
        GOODS,
    )
    + "</ul>"
    + FOOTER,
)

add(
    "web search",
    "https://so.test/s?wd=news",
    XINWEN[:8],
    "https://so.test/s?wd=news&pn=10",
    '<div id="content_left">'
    + each(
        '<div class="result c-container" id="{n}"><h3 class="t">'
        '<a href="https://so.test/link?url={who}">{t}</a></h3>'
        f'<div class="c-abstract">2024年3月{{n}}日 {ZHAIYAO}</div><div class="f13">'
        f'<a class="c-showurl" href="https://so.test/link?url={{who}}">www.{{who}}.test</a> '
        '<a href="/cache/{n}">快照</a></div></div>',
        [t.replace(t[2:4], f"<em>{t[2:4]}</em>", 1) for t in XINWEN[:8]],
    )
    + f'</div><div id="rs"><table><tr>{links(XINWEN[7:], "s", "<th>{}</th>")}</tr></table></div>'
    f'<div id="page"><strong><span class="pc">1</span></strong>'
    '<a href="/s?wd=news&amp;pn=10"><span class="pc">2</span></a>'
    '<a class="n" href="/s?wd=news&amp;pn=10">下一页 &gt;</a></div>',
)

add(
    "encyclopedia category",
    "https://wiki.test/wiki/Category:Towns",
    TOWNS + JOBS,
    "https://wiki.test/w/index.php?title=Category:Towns&pagefrom=M",
    '<div id="content"><h1>Category:Towns</h1><div id="mw-pages">'
    "<p>The following 13 pages are in this category, out of 412 total.</p>"
    '(previous page) (<a href="/w/index.php?title=Category:Towns&amp;pagefrom=M">next page</a>'
    ')<div class="mw-category">'
    + "".join(
        f'<div class="mw-category-group"><h3>{letter}</h3>'
        f"<ul>{links(titles, 'wiki/' + letter)}</ul></div>"
        for letter, titles in (("A", TOWNS[:4]), ("B", TOWNS[4:]), ("C", JOBS))
    )
    + f'</div></div></div><div id="mw-navigation"><ul>{links(MENU)}</ul></div>'
    + FOOTER,
)

add(
    "flats",
    "https://fang.test/zufang/pg2/",
    SHANGPIN,
    "https://fang.test/zufang/pg3/",
    TOU
    + f'<div class="filter"><ul>{links([f"{n}000-{n + 1}000元" for n in range(1, 9)], "rp")}</ul>'
    f'</div><div class="content__list">'
    + each(
        '<div class="content__list--item">'
        '<a class="content__list--item--aside" href="/zufang/{n}.html"><img data-src="/{n}.jpg">'
        "</a>"
        '<div class="content__list--item--main"><p class="content__list--item--title">'
        '<a href="/zufang/{n}.html">\n {t}\n </a></p>'
        '<p class="content__list--item--des">'
        '<a href="/chaoyang/">朝阳</a>-<a href="/q{n}/">{who}小区</a>'
        "<i>/</i>{n}5㎡<i>/</i>南<i>/</i>2室1厅</p>"
        '<span class="content__list--item-price"><em>{n}500</em> 元/月</span></div></div>',
        SHANGPIN,
    )
    + '</div><div class="content__pg"><a href="/zufang/pg1/">1</a>'
    '<a class="cur" href="/zufang/pg2/">2</a><a href="/zufang/pg3/">3</a><span>...</span>'
    '<a href="/zufang/pg99/">99</a></div>' + WEI,
)

add(
    "two products",
    "http://mock.test/shop?page=1",
    GOODS[:2],
    "http://mock.test/shop?page=2",
    '<h1>Shop</h1><div id="products">'
    + each(
        '<div class="product"><a href="/p/{n}">{t}</a><span class="price">{n}.50</span></div>',
        GOODS[:2],
    )
    + '</div><a class="next" href="/shop?page=2">Next page</a>',
)

FILES = [f"report-{year}.pdf" for year in range(2016, 2024)]
add(
    "folder index",
    "http://files.test/pub/",
    FILES,
    None,
    '<h1>Index of /pub</h1><table><tr><th><a href="?C=N;O=D">Name</a></th><th>'
    '<a href="?C=M;O=A">Last modified</a></th><th><a href="?C=S;O=A">Size</a></th></tr>'
    '<tr><th colspan="3"><hr></th></tr>'
    + each(
        '<tr><td><a href="{t}">{t}</a></td><td align="right">2024-03-0{n} 10:00</td>'
        '<td align="right">{n}.2M</td></tr>',
        FILES,
    )
    + '<tr><th colspan="3"><hr></th></tr></table><address>Server at files.test Port 80</address>',
)

add(
    "lead story",
    "https://herald.test/business",
    NEWS[:7],
    "https://herald.test/business/2",
    HEADER
    + '<main><h1>Business</h1><div class="stories">'
    + each(
        f'<article class="story story--lead"><figure><img src="/l.jpg">'
        f'<figcaption>The old bridge</figcaption></figure><h2 class="story__title">'
        f'<a href="/a/lead">{{t}}</a></h2><p>{BLURB}</p><time>1h</time></article>',
        NEWS[:1],
    )
    + each(
        '<article class="story"><h3 class="story__title"><a href="/a/{n}">{t}</a></h3>'
        "<time>{n}h</time></article>",
        NEWS[1:7],
    )
    + '</div><a class="btn" href="/business/2">More business stories</a></main>'
    + FOOTER,
)

add(
    "custom elements",
    "https://tube.test/results?q=home",
    QUESTIONS,
    None,
    f"<app-guide>{links(MENU, 'feed', '<guide-entry>{}</guide-entry>')}</app-guide>"
    f'<div id="contents">'
    + each(
        '<video-renderer class="style-scope"><div id="dismissible"><video-thumb>'
        '<a id="thumbnail" href="/watch?v={who}"><img src="/{n}.jpg"><span>{n}:30</span></a>'
        "</video-thumb>"
        '<div id="meta"><h3><a id="video-title" href="/watch?v={who}">'
        '<formatted-string>{t}</formatted-string></a></h3><div id="metadata-line">'
        "<span>{n}K views</span>"
        '<span>{n} days ago</span></div><a href="/@{who}">{who}</a></div></div></video-renderer>',
        QUESTIONS,
    )
    + "</div>",
)

add(
    "events by day",
    "https://hall.test/events?month=3",
    NEWS[:7],
    "https://hall.test/events?month=3&page=2",
    HEADER
    + '<div class="events">'
    + "".join(
        f'<h2 class="day">{day} March</h2>'
        + each(
            f'<div class="event"><span class="time">1{{n}}:00</span>'
            f'<a href="/e/{day}{{n}}">{{t}}</a><span class="venue">Room {{n}}</span></div>',
            titles,
        )
        for day, titles in ((4, NEWS[:3]), (5, NEWS[3:4]), (6, NEWS[4:7]))
    )
    + '</div><p><a href="?month=3&amp;page=2">Next events »</a></p>'
    + FOOTER,
)

add(
    "programmers' blogs",
    "https://boke.test/u/ann/",
    XINWEN[:6],
    "https://boke.test/u/ann/default.html?page=2",
    '<div id="main"><div id="mainContent"><div class="forFlow">'
    + each(
        '<div class="day"><div class="dayTitle">'
        '<a href="/archive/2024/03/0{n}.html">2024年3月{n}日</a></div><div class="postTitle">'
        '<a class="postTitle2" href="/p/{n}.html"><span>{t}</span></a></div>'
        f'<div class="postCon">'
        f'<div class="c_b_p_desc">摘要: {ZHAIYAO}<a href="/p/{{n}}.html">阅读全文</a></div></div>'
        '<div class="postDesc">posted @ 2024-03-0{n} ann 阅读({n}1) <a href="/edit?id={n}">编辑</a>'
        "</div></div>",
        XINWEN[:6],
    )
    + '<div class="topicListFooter"><div id="nav_next_page">'
    '<a href="default.html?page=2">下一页</a></div></div></div></div>'
    f'<div id="sideBar"><ul>{links([f"2023年{n}月({n})" for n in range(1, 13)], "archive")}</ul>'
    f"</div></div>",
)

add(
    "picture wall",
    "https://tu.test/fengjing/",
    FILMS,
    "https://tu.test/fengjing/list_2.html",
    TOU
    + '<div class="w1200"><ul class="pic">'
    + each('<li><a href="/tu/{n}.html"><img src="/s/{n}.jpg" alt="{t}"><b>{t}</b></a></li>', FILMS)
    + '</ul><div class="pages"><ul><li class="thisclass">1</li><li><a href="list_2.html">2</a></li>'
    '<li><a href="list_3.html">3</a></li>'
    '<li><a href="list_9.html">末页</a></li></ul></div></div>' + WEI,
)

PACKAGES = ["requests", "httpx", "urllib3", "aiohttp", "treq", "pycurl"]
add(
    "packages",
    "https://pkg.test/search/?q=http",
    PACKAGES,
    "https://pkg.test/search/?q=http&page=2",
    HEADER
    + '<main><ul class="unstyled">'
    + each(
        '<li><a class="package-snippet" href="/project/{t}/"><h3 class="package-snippet__title">'
        '<span class="package-snippet__name">{t}</span> '
        '<span class="package-snippet__version">2.{n}.0</span> <span '
        'class="package-snippet__created"><time>Mar {n}, 2024</time></span></h3>'
        '<p class="package-snippet__description">A client for the web, kept by {who}.</p></a></li>',
        PACKAGES,
    )
    + '</ul><div class="button-group"><a class="button button--disabled">Previous</a>'
    '<a class="button button--primary" href="?q=http&amp;page=1">1</a>'
    '<a class="button" href="?q=http&amp;page=2">2</a>'
    '<a class="button" href="?q=http&amp;page=2">Next</a></div></main>' + FOOTER,
)

ROW = (
    '<tr><td>{n}</td><td><a href="/app/{who}{n}">{t}</a></td>'
    "<td>{n}3 MB</td><td>2024-03-0{n}</td></tr>"
)
add(
    "table with sponsor",
    "http://soft.test/tools/2",
    GOODS,
    "http://soft.test/tools/3",
    HEADER
    + "<table><tr><td><b>No.</b></td><td><b>Name</b></td><td><b>Size</b></td><td><b>Added</b></td>"
    "</tr>"
    + each(ROW, GOODS[:4])
    + '<tr><td colspan="4">Sponsored: <a href="http://ads.test/">Speed up your computer today</a>'
    "</td></tr>" + each(ROW, GOODS[4:]) + "</table>"
    '<p>Page: <a href="/tools/1">1</a> [2] <a href="/tools/3">3</a> <a href="/tools/4">4</a></p>'
    + FOOTER,
)

add(
    "portal columns",
    "https://xinwen.test/roll/",
    XINWEN,
    "https://xinwen.test/roll/index_2.html",
    TOU
    + '<div class="wrap"><div class="l">'
    + "".join(
        '<ul class="list14">'
        + each(
            f'<li>[<a href="/{{odd}}/">国内</a>] <a href="/n/{start}{{n}}.html">{{t}}</a> <em>'
            f"03-0{{n}} 10:2{{n}}</em></li>",
            XINWEN[start : start + 5],
        )
        + "</ul>"
        for start in (0, 5)
    )
    + '<div class="page_n"><a href="index.html" class="common_current_page">1</a>'
    '<a href="index_2.html">2</a><a href="index_2.html">下一頁</a></div></div>'
    f'<div class="r"><h2>热点新闻</h2><ul class="list12">{links(XINWEN[2:], "hot")}</ul></div>'
    f"</div>" + WEI,
)
