"""Tells a captcha or a login wall from a page that has something to read."""

import re
from collections.abc import Iterator, Mapping

from lxml import etree, html
from w3lib.encoding import html_to_unicode

from logpond.knowledge.crawl.outcome import Reply, Result

# A wall says little and links to little, apart from its site's header and footer.
_MOST_TEXT = 700
_MOST_LINKS = 12
# Words alone are weaker evidence than a widget, so they count only on a page that is nearly bare.
_MOST_TEXT_WITHOUT_WIDGET = 300
_MOST_LINKS_WITHOUT_WIDGET = 4

_UNSEEN = {"head", "script", "style", "template", "noscript", "svg", "select"}
_FURNITURE = {"header", "nav", "aside", "footer"}
_FURNITURE_NAME = re.compile(
    r"(^|\s)((site|page|global)[_-]?)?(header|footer|nav|navbar|top[_-]?bar|sidebar|comments?)(\s|$)"
    r"|grecaptcha-badge"
)
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
_WIDE_CHARACTER = re.compile("[\u3400-\u9fff]")

_WIDGET_ATTRIBUTES = ("id", "class", "name", "src", "placeholder")
_CAPTCHA_WIDGET = re.compile(
    r"captcha|turnstile|challenges\.cloudflare\.com|cf-chl|cf-challenge|challenge-(form|error|stage)"
    r"|geetest|yidun|nc[_-]container|(verify|check|valid(ate)?)[_-]?code|yanzhengma|[验驗][证證][码碼]"
)
_CAPTCHA_WORDS = re.compile(
    r"(verify|verifying|confirm|prove) (that )?you('re| are) (a |not a )?(human|robot)"
    r"|are you a (human|robot)|i'm not a robot|checking your browser|unusual traffic from your"
    r"|(complete|solve) the (captcha|security check)|(enter|type) the characters"
    r"|(完成|进行|通过)(安全|人机|下方|以下)?验证|人机验证|[拖滑]动.{0,4}滑块|输入.{0,6}验证码"
    r"|完成(安全)?驗證|輸入.{0,6}驗證碼"
)
_LOGIN_WORDS = re.compile(
    r"(log|sign) ?in to (continue|view|see|read|access)"
    r"|(must|need to) (be )?(log|sign)(ged|ed)? ?in"
    r"|login required|请先?登录后|请先登录|登录后.{0,3}(查看|继续|访问|阅读|可见)|扫码登录|請先登入"
)


def wall_on(document: html.HtmlElement) -> Reply | None:
    """The wall that a page is, if there is little else on it."""
    elements, text = _content(document)
    # A Chinese character says about as much as three letters.
    length = len(text) + 2 * len(_WIDE_CHARACTER.findall(text))
    links = sum(element.tag == "a" for element in elements)
    if length > _MOST_TEXT or links > _MOST_LINKS:
        return None
    is_bare = length <= _MOST_TEXT_WITHOUT_WIDGET and links <= _MOST_LINKS_WITHOUT_WIDGET
    if any(map(_is_password_field, elements)) or (is_bare and _LOGIN_WORDS.search(text)):
        return Reply(Result.LOGIN_REQUIRED, "the page asks for a login")
    if any(map(_is_captcha, elements)) or (is_bare and _CAPTCHA_WORDS.search(text)):
        return Reply(Result.CAPTCHA, "the page is a captcha")
    if is_bare and document.xpath("boolean(//script[contains(., '_cf_chl_opt')])"):
        return Reply(Result.CAPTCHA, "the page is a Cloudflare challenge")
    return None


def wall_in(body: bytes, content_type: str = "text/html; charset=utf-8") -> Reply | None:
    """As `wall_on`, for a page that is not parsed yet."""
    _, text = html_to_unicode(content_type, body)
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True)
    try:
        return wall_on(html.document_fromstring(text.encode(), parser=parser))
    except etree.ParserError:  # There is no element in it.
        return None


def wall_announced(status: int, headers: Mapping[str, str]) -> Reply | None:
    """The wall that a reply's status or headers declare. Header names are in lower case."""
    if headers.get("cf-mitigated", "").lower() == "challenge":
        return Reply(Result.CAPTCHA, f"HTTP {status}: a Cloudflare challenge", status)
    if (action := headers.get("x-amzn-waf-action", "").lower()) in ("captcha", "challenge"):
        return Reply(Result.CAPTCHA, f"HTTP {status}: an AWS WAF {action}", status)
    return Reply(Result.LOGIN_REQUIRED, "HTTP 401", status) if status == 401 else None


def _content(document: html.HtmlElement) -> tuple[list[html.HtmlElement], str]:
    """The elements that make the page's own content, and their text in lower case."""
    elements = list(_walk(document))
    pieces = (
        piece or ""
        for element in elements
        for piece in (element.text, *(child.tail for child in element))
    )
    return elements, " ".join(" ".join(pieces).lower().replace("’", "'").split())


def _walk(document: html.HtmlElement) -> Iterator[html.HtmlElement]:
    waiting = [document]
    while waiting:
        yield (element := waiting.pop())
        waiting.extend(child for child in reversed(element) if _is_content(child))


def _is_content(element: html.HtmlElement) -> bool:
    if not isinstance(element.tag, str) or element.tag in _UNSEEN or element.tag in _FURNITURE:
        return False
    if element.tag == "body":
        return True
    if element.get("hidden") is not None or _HIDDEN.search(element.get("style", "")):
        return False
    if element.tag == "form" and element.xpath(".//textarea[not(contains(@name, 'captcha'))]"):
        return False  # A comment or contact form.
    return not _FURNITURE_NAME.search(f"{element.get('id', '')} {element.get('class', '')}".lower())


def _is_password_field(element: html.HtmlElement) -> bool:
    return element.tag == "input" and element.get("type", "").lower() == "password"


def _is_captcha(element: html.HtmlElement) -> bool:
    if element.tag not in ("div", "form", "iframe", "img", "input", "canvas"):
        return False
    names = " ".join(element.get(name, "")[:500] for name in _WIDGET_ATTRIBUTES).lower()
    # These score a visitor in the background, and stop nobody.
    is_passive = element.get("type") == "hidden" or "invisible" in element.get("data-size", names)
    return not is_passive and _CAPTCHA_WIDGET.search(names) is not None
