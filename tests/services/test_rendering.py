"""Pages that need JavaScript, in real Chromium."""

import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from types import SimpleNamespace

import psutil
import pytest
import yaml
from lxml import html

from logpond.config.knowledge import CrawlSettings
from logpond.knowledge.crawl.browser import Browser
from logpond.knowledge.crawl.crawler import Crawler
from logpond.knowledge.crawl.steps import Step
from tests.knowledge.conftest import Handler, Web
from tests.services.needs import need_module, need_program

# It leads to 127.0.0.1 like the rest, but `allow_networks` does not cover this spelling.
FORBIDDEN = "::ffff:127.0.0.1"
LOGIN = "<form><input name=user><input type=password></form>"
ADD = "const add = text => list.insertAdjacentHTML('beforeend', `<li>${text}</li>`);"


class PostHandler(Handler):
    def do_POST(self):  # noqa: N802
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.posts.append((self.headers["Host"].split(":")[0], body))
        self.do_GET()


@contextmanager
def serving():
    with Web() as server:
        server.RequestHandlerClass, server.posts = PostHandler, []
        threading.Thread(target=server.serve_forever, args=(0.005,)).start()
        try:
            yield server
        finally:
            server.shutdown()


def resolve(host):
    return [FORBIDDEN if host == "forbidden.test" else "127.0.0.1"]


def new_browser(**given):
    need_program("chromium")
    need_module("playwright")
    quick = {"enabled": True, "allow_networks": "127.0.0.1/32", "host_delay": "0s", "retries": 0}
    settings = CrawlSettings.parse(quick | {"backoff": "0s"} | given, "test")
    return Browser(Crawler([], settings, resolve), settings)


@pytest.fixture(scope="module")
def browser():
    with new_browser(max_page_size="100KiB") as shared:
        yield shared


@pytest.fixture
def web():
    with serving() as server:
        yield server


def start(browser, web, script="", steps="[]", body=""):
    page = f"<!doctype html><meta charset=utf-8><ul id=list></ul>{body}<script>{ADD}{script}"
    web.on("a.test", "/", f"{page}</script>".encode())
    return browser.render(web.url("a.test"), [*map(Step.model_validate, yaml.safe_load(steps))])


def render(*arguments, **named):
    return list(start(*arguments, **named))


def items(outcome):
    assert outcome.result == "fetched", outcome.detail
    return html.fromstring(outcome.body.decode(outcome.charset)).xpath("//li/text()")


def test_an_endless_list_is_scrolled_at_the_crawlers_pace_within_its_budget(web):
    for number in range(9):
        web.on("a.test", "/more", f"第{number}页".encode())
    script = """
        const more = async () => add(await (await fetch('/more')).text());
        onscroll = () => innerHeight + scrollY >= document.body.scrollHeight && more();
        more();"""
    steps = "[repeat: {times: 200, steps: [scroll: bottom]}]"
    with new_browser(host_delay="1s", max_pages_per_host=4) as paced:
        *pages, last = render(paced, web, script, steps, "<style>li {height: 2000px}</style>")
    assert [items(page)[-1] for page in pages] == ["第0页", "第1页", "第2页"]
    assert (last.result, "max_pages_per_host" in last.detail) == ("deferred", True)
    assert web.requests[-1].at - web.requests[-2].at >= 1


def test_no_row_of_a_box_that_recycles_them_is_skipped(browser, web):
    script = """
        box.append(list);
        (box.onscroll = () => {
            const first = Math.floor(box.scrollTop / 100);
            list.replaceChildren();
            list.style = `margin: 0; padding-top: ${first}00px; height: ${6 - first}00px`;
            add(first); add(first + 1);
        })();"""
    body = "<div id=box style='height: 200px; overflow: auto; overflow-anchor: none'></div>"
    pages = render(browser, web, script, "[repeat: {times: 99, steps: [scroll: //div]}]", body)
    assert [items(page) for page in pages] == [["0", "1"], ["2", "3"], ["4", "5"]]


def test_each_kind_of_step(browser, web):
    body = """
        <button hidden>Go</button><button onclick="add('click')">Go</button>
        <p onmouseenter="add('hover'); onmouseenter = null">Menu</p>
        <form onsubmit="add(q.value); return false"><input id=q value=old></form>
        <select onchange="chosen(value)"><option>-<option value=new>Newest</select>
        <h2 id=far style="margin-top: 3000px">End</h2>"""
    script = """new IntersectionObserver(([seen]) => {
        if (seen.isIntersecting) setTimeout(add, 1000, 'late');
    }).observe(far);
    const chosen = add;"""
    steps = """
        - click: //button
        - hover: //p
        - type: {into: //input, text: 爵士, enter: true}
        - select: {in: //select, option: Newest}
        - wait: 0.1s
        - scroll: //h2
        - wait: //li[.="late"]"""
    [page] = render(browser, web, script, steps, body)
    assert items(page) == ["click", "hover", "爵士", "new", "late"]


def test_paging_by_post_ends_at_a_disabled_button_and_may_be_interrupted(browser, web):
    for name in (b"two", b"three"):
        web.on("api.a.test", "/page", name, access_control_allow_origin="*")
    web.on("a.test", "/detail", b"<script>document.write('<li>detail')</script>")
    script = f"""
        let page = 1; add('one');
        next.onclick = async () => {{
            const reply = await fetch('{web.url("api.a.test", "/page")}',
                                      {{method: 'POST', body: `page=${{++page}}`}});
            list.replaceChildren(); add(await reply.text());
            next.disabled = page == 3;
        }}"""
    steps = "[repeat: {times: 99, steps: [click: //button]}]"
    pages = start(browser, web, script, steps, "<button id=next>Next</button>")
    assert items(next(pages)) == ["one"]
    assert items(*browser.render(web.url("a.test", "/detail"))) == ["detail"]
    assert [items(page) for page in pages] == [["two"], ["three"]]
    assert web.posts == [("api.a.test", b"page=2"), ("api.a.test", b"page=3")]


def test_redirects_give_the_page_its_real_address_and_scripts_are_fetched_once(browser, web):
    web.on("a.test", "/start", status=302, location="/list")
    web.on("a.test", "/list", b"<script src=/app.js></script><a href=/out>Out</a>")
    web.on("a.test", "/out", status=302, location=web.url("b.test", "/end"))
    web.on("b.test", "/end", f"<script src={web.url('a.test', '/app.js')}></script>".encode())
    web.on("a.test", "/app.js", b"document.write('<li>' + location.hostname + location.hash)")
    click = Step.model_validate({"repeat": {"times": 1, "steps": [{"click": "//a"}]}})
    with ThreadPoolExecutor() as worker:
        pages = worker.submit(list, browser.render(web.url("a.test", "/start#new"), [click]))
    assert [(page.final_url, items(page)) for page in pages.result()] == [
        (web.url("a.test", "/list#new"), ["a.test#new"]),
        (web.url("b.test", "/end"), ["b.test"]),
    ]
    assert (web.paths("a.test").count("/app.js"), web.paths("b.test").count("/end")) == (1, 1)


def test_a_page_reads_and_sends_only_what_it_may(browser, web):
    web.on("a.test", "/robots.txt", b"User-agent: *\nDisallow: /private")
    web.on("b.test", "/shared", b"shared", access_control_allow_origin="*")
    web.on("a.test", "/bounce", status=307, location=web.url("b.test", "/secret"))
    web.on("a.test", "/own", b"own", set_cookie="id=1")
    script = f"""
        const other = '{web.url("b.test")}', post = body => ({{method: 'POST', body}});
        document.cookie = 'id=2';
        new Worker(URL.createObjectURL(new Blob([`fetch('${{origin}}/worker')`])));
        new FontFace('f', 'url(/font)').load();
        (async () => {{
            for (const asked of [
                ['/own'], [other + 'shared'], [other + 'secret'], ['/bounce'],
                [other + 'shared', post('x')], ['/bounce', post('y')],
                ['/own', post('z'.repeat(70000))], ['/own', {{method: 'DELETE'}}], ['/private'],
            ]) await fetch(...asked).then(reply => reply.text()).then(add, () => add('no'));
        }})()"""
    [page] = render(browser, web, script, body="<img src=/image><video src=/video></video>")
    assert items(page) == ["own", "shared", *["no"] * 7]
    assert page.detail.endswith("/private: disallowed by robots.txt")
    assert set(web.paths("a.test")) == {"/robots.txt", "/", "/own", "/bounce", "/worker"}
    assert web.posts == [("a.test", b"y")]
    for request in web.requests:
        assert request.headers["User-Agent"].startswith("Logpond/")
        assert not {"cookie", "referer"} & set(map(str.lower, request.headers))


CLICKS = "[repeat: {times: 9, steps: [click: //button]}]"
ARTICLE = "<p>" + "Something to read. " * 50


def button(action):
    return f'<button onclick="{action}">More</button>'


@pytest.mark.parametrize(
    ("body", "steps", "result", "detail"),
    [
        (LOGIN, "[]", "login_required", "asks for a login"),
        (f"<style>form {{display: none}}</style>{LOGIN}", "[]", "fetched", ""),
        (button("list.innerHTML = '<div class=h-captcha></div>'"), CLICKS, "captcha", "step 1.1"),
        (button("fetch('/challenge')"), CLICKS, "captcha", "Cloudflare"),
        (
            button("fetch('/members'); this.remove()"),
            CLICKS,
            "login_required",
            "/members: HTTP 401",
        ),
        (
            f"{ARTICLE}<dialog id=wall>{LOGIN}</dialog>{button('wall.showModal(); this.remove()')}",
            CLICKS,
            "login_required",
            "asks for a login",
        ),
        (ARTICLE + LOGIN, "[type: {into: '//input[2]', text: x}]", "refused", "password"),
        ("", "[wait: 0s, click: //a]", "unavailable", "step 2 (click): the page shows nothing"),
        ("<a href=/gone>Go</a>", "[click: //a]", "gone", "HTTP 404"),
        ("<script>list.append('字'.repeat(50000))</script>", "[]", "too_large", "max_page_size"),
    ],
    ids=lambda value: value[:20],
)
def test_how_a_page_ends(browser, web, body, steps, result, detail):
    web.on("a.test", "/challenge", status=403, cf_mitigated="challenge")
    web.on("a.test", "/members", status=401)
    web.on("a.test", "/gone", status=404)
    last = render(browser, web, steps=steps, body=body)[-1]
    assert last.result == result
    assert detail in last.detail


def test_a_page_that_polls_settles_and_is_silent_once_closed(browser, web):
    script = "setInterval(() => fetch('/poll?_=' + Date.now()), 100); add('here')"
    with closing(start(browser, web, script)) as pages:
        assert items(next(pages)) == ["here"]
    time.sleep(0.2)
    polls = len(web.requests)
    time.sleep(0.4)
    assert len(web.requests) == polls < 50


def test_a_hung_page_or_a_dead_browser_costs_one_page(web):
    web.on("a.test", "/fine", b"<li>fine")
    before = set(psutil.Process().children(recursive=True))
    with new_browser(timeout="3s") as impatient:
        [hung] = render(impatient, web, "for (;;);")
        assert (hung.result, "did not respond" in hung.detail) == ("timed_out", True)
        steps = [Step.model_validate({"repeat": {"times": 1, "steps": [{"wait": "0s"}]}})]
        pages = impatient.render(web.url("a.test", "/fine"), steps)
        assert items(next(pages)) == ["fine"]
        [driver] = set(psutil.Process().children()) - before
        [chromium] = driver.children()
        chromium.kill()
        assert [page.result for page in pages] == ["failed"]
        left_open = impatient.render(web.url("a.test", "/fine"), steps)
        assert items(next(left_open)) == ["fine"]
    assert list(left_open) == []
    assert not set(psutil.Process().children()) - before


@pytest.fixture
def trap(web, tmp_path):
    """A page that tries every road to a second server, and what arrives there."""
    with serving() as server, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        udp.setblocking(False)
        connections = []
        server.verify_request = lambda _, address: connections.append(address) or True
        named, literal = server.url("forbidden.test"), server.url(f"[{FORBIDDEN}]")
        (secret := tmp_path / "secret.js").write_text("add('file')")
        web.on("127.0.0.1", "/bounce", status=302, location=named + "redirect")
        web.on(
            "127.0.0.1", "/sw.js", f"fetch('{literal}sw')".encode(), content_type="text/javascript"
        )
        body = f"""
            <link rel=preconnect href={literal}><link rel=prefetch href={named}prefetch>
            <link rel=stylesheet href={named}style><script src={literal}script></script>
            <script type=speculationrules>{{"prefetch": [{{"urls": ["{literal}rules"]}}]}}</script>
            <iframe src={named}frame></iframe><iframe src=/bounce></iframe>
            <img src={named}image><object data={named}object></object>
            <form id=form method=post action={named}form target=sink></form>
            <iframe name=sink></iframe>"""
        script = f"""
            const code = text => URL.createObjectURL(new Blob([text]));
            const tcp = '127.0.0.1:{server.port}', udp = '127.0.0.1:{udp.getsockname()[1]}';
            const call = async ({{RTCPeerConnection}}) => {{
                const peer = new RTCPeerConnection({{iceServers: [{{urls: 'stun:' + udp}},
                    {{urls: `turn:${{tcp}}?transport=tcp`, username: 'u', credential: 'c'}}]}});
                peer.createDataChannel('c');
                await peer.setLocalDescription();
            }};
            for (const road of [
                () => fetch('{named}fetch'), () => fetch('{literal}keep', {{keepalive: true}}),
                () => navigator.sendBeacon('{named}beacon'), () => new EventSource('{named}events'),
                () => new Worker(code(`fetch('{named}worker'); new WebSocket('ws://${{tcp}}/ww')`)),
                () => new SharedWorker(code("fetch('{literal}shared')")),
                () => navigator.serviceWorker.register('/sw.js'),
                () => new WebSocket(`ws://${{tcp}}/socket`), () => open('{literal}popup'),
                () => new WebTransport('https://' + udp), () => form.submit(),
                () => call(window), () => call(sink),
                () => list.append(Object.assign(document.createElement('script'),
                                                {{src: '{secret.as_uri()}'}})),
            ]) (async () => road())().catch(() => {{}});
            add(isSecureContext ? 'tried' : 'some roads need a secure context');"""
        # Under this address the page is a secure context, and may use all that a browser has.
        web.on("127.0.0.1", "/", f"<ul id=list></ul>{body}<script>{ADD}{script}</script>".encode())

        def datagram():
            with suppress(BlockingIOError):
                return udp.recv(1, socket.MSG_PEEK)

        yield SimpleNamespace(
            url=web.url("127.0.0.1"), server=server, connections=connections, datagram=datagram
        )


def test_no_road_leads_to_a_forbidden_address(browser, trap):
    [page] = browser.render(trap.url, [Step(wait="1.5s")])
    assert items(page) == ["tried"]
    assert (trap.connections, trap.datagram()) == ([], None)


def test_the_same_page_gets_there_from_an_unguarded_chromium(trap):
    roads = "prefetch style script frame redirect image object form fetch keep beacon events"
    wanted = {f"/{road}" for road in f"{roads} worker ww shared sw socket popup".split()}
    rules = f"MAP *:{trap.server.port} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    flags = [
        f"--host-resolver-rules={rules}",
        "--no-proxy-server",
        "--disable-features=WebRtcHideLocalIpsWithMdns,MediaRouter",
    ]

    def missing():
        return wanted - {request.path for request in trap.server.requests}

    with need_module("playwright.sync_api").sync_playwright() as playwright:
        plain = playwright.chromium.launch(executable_path=need_program("chromium"), args=flags)
        page = plain.new_page()
        page.goto(trap.url, wait_until="commit")
        give_up_at = time.monotonic() + 15
        while (missing() or not trap.datagram()) and time.monotonic() < give_up_at:
            page.wait_for_timeout(100)
    assert not missing()
    assert trap.datagram()
