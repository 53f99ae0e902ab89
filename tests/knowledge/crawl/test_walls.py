import pytest
from lxml import html

from logpond.knowledge.crawl.walls import wall_on

LOGIN = '<form><input name="user"><input type="password"><button>Go</button></form>'
RECAPTCHA = '<div class="g-recaptcha" data-sitekey="k"></div>'
MENU = "<nav>" + '<a href="/">A section of the site</a>' * 60 + "</nav>"


@pytest.mark.parametrize(
    ("body", "result"),
    [
        (RECAPTCHA, "captcha"),
        ('<div class="h-captcha"></div>', "captcha"),
        ('<div class="cf-turnstile"></div>', "captcha"),
        ("<script>window._cf_chl_opt = {}</script>", "captcha"),
        ('<div class="geetest_holder"></div>', "captcha"),
        ('<form><img src="/checkcode.php"><input></form>', "captcha"),
        ("<p>访问过于频繁，请完成安全验证</p>", "captcha"),
        ("<h1>Verify you are human</h1>", "captcha"),
        (MENU + LOGIN, "login_required"),
        (f"<h1>登录</h1>{LOGIN}{RECAPTCHA}", "login_required"),
        ("<p>请先登录</p>", "login_required"),
        ("<p>Sign in to continue</p>", "login_required"),
        ("<p>Nothing found</p>", None),
        (f"<header>{LOGIN}</header><p>A short note</p>", None),
        (f'<div class="top-bar">{LOGIN}</div><p>A short note</p>', None),
        (f'<div style="display: none">{LOGIN}</div><p>A short note</p>', None),
        (f"<p>A short note</p><form><textarea></textarea>{RECAPTCHA}</form>", None),
        ('<p>A short note</p><div class="g-recaptcha" data-size="invisible"></div>', None),
        (LOGIN + "<p>The council met on Monday.</p>" * 40, None),
        (LOGIN + "<p>市议会周一开会。</p>" * 40, None),
        (LOGIN + '<a href="/1">Film</a>' * 20, None),
    ],
    ids=lambda value: str(value)[:40],
)
def test_only_a_page_with_little_else_is_a_wall(body, result):
    wall = wall_on(html.document_fromstring(f"<body>{body}</body>"))
    assert (wall and wall.result) == result


@pytest.mark.parametrize(
    ("reply", "result", "tries"),
    [
        ({"status": 401}, "login_required", 1),
        ({"status": 503, "cf_mitigated": "challenge"}, "captcha", 1),
        ({"status": 202, "x_amzn_waf_action": "challenge"}, "captcha", 1),
        ({"status": 405, "x_amzn_waf_action": "captcha"}, "captcha", 1),
        ({"status": 429, "body": RECAPTCHA.encode()}, "captcha", 1),
        ({"status": 403, "body": LOGIN.encode()}, "login_required", 1),
        ({"status": 503, "body": b"<p>Back soon</p>"}, "failed", 3),
        ({"status": 403, "body": b"broken", "content_encoding": "gzip"}, "unavailable", 1),
    ],
)
def test_a_wall_is_not_tried_again(web, reply, result, tries):
    web.on("a.test", "/", **reply)
    assert (web.fetch().result, web.paths("a.test").count("/")) == (result, tries)


def test_a_robots_txt_behind_a_login_counts_as_none(web):
    web.on("a.test", "/robots.txt", status=401)
    assert web.fetch().result == "fetched"
