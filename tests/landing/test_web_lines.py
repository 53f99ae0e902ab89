"""Who asked for what, in the shapes that web servers and proxies log it."""

import pytest

from tests.datasets.reading import read, reasons, values

SHOP = {"host": "shop.example"}
ANN, PROXY = "203.0.113.5", "10.0.0.2"


def combined(prefix=f"{ANN} - -", request="GET /a HTTP/1.1"):
    return f'{prefix} [02/Mar/2024:09:10:11 +0000] "{request}" 200 100 "-" "Agent/1.0"'


def squid(method="GET", url="http://a.example/", user="-", kind="text/html"):
    start = f"1709370611.123     45 {ANN} TCP_MISS/200 10"
    return f"{start} {method} {url} {user} HIER_DIRECT/198.51.100.4 {kind}"


def zeek(*rows, path="http"):
    names = "ts id.orig_h id.resp_h method host uri".replace(" ", "\t")
    lines = ["\t".join(["1709370611.5", ANN, *row]) for row in rows]
    return ["#separator \\x09", f"#path\t{path}", f"#fields\t{names}", *lines, "#close\t2024-03-02"]


# Each prefix's client, and its host if it names one.
SETTLED = {
    f"{ANN}:50111 - -": (ANN, None),
    "[2001:db8::5]:50113 - -": ("2001:db8::5", None),
    "::ffff:203.0.113.5 - ann@a.example": ("::ffff:203.0.113.5", None),
    "2001:db8::5:50113 - -": ("2001:db8::5", None),
    "::ffff:203.0.113.5:4711 - -": ("::ffff:203.0.113.5", None),
    "0:0:0:0:0:ffff:203.0.113.5 - -": ("0:0:0:0:0:ffff:203.0.113.5", None),
    "fe80::1%br-lan.2 - -": ("fe80::1%br-lan.2", None),
    "unix:/run/proxy.sock - -": (None, None),
    "@ - -": (None, None),
    f"{ANN} - renovate[bot]": (ANN, None),
    f"{ANN} intranet - -": (ANN, "intranet"),
    "crawl-1.isp.example - -": ("crawl-1.isp.example", None),
    "unix: - -": (None, None),
    "- - -": (None, None),
    f'{ANN} - ""': (ANN, None),
    f"{ANN} -  ": (ANN, None),
    f"{ANN} ident -": (ANN, None),
    f"{ANN} ident Ann Lee": (ANN, None),
    f"{ANN} - Ann - Sales": (ANN, None),
    f"{ANN} - CN=Ann Lee, O=Shop": (ANN, None),
    f"{PROXY} - - -": (PROXY, None),
    f"- {ANN} - -": (ANN, None),
    f"unknown, {ANN}:4711,{PROXY} - -": (ANN, None),
    f'"{ANN}, {PROXY}" - -': (ANN, None),
    f"{ANN}, 198.51.100.1 {PROXY} - -": (ANN, None),
    f"{ANN} blog.example -": (ANN, "blog.example"),
    f"{ANN} blog.example ann": (ANN, "blog.example"),
    f"{ANN} Blog.example:443 - Ann Lee": (ANN, "blog.example"),
    f"blog.example {ANN} ident ann": (ANN, "blog.example"),
    f"blog.example:443 {ANN}:50111 - -": (ANN, "blog.example"),
    f"blog.example {PROXY} {ANN} - -": (ANN, "blog.example"),
    f"blog.example {ANN} - - -": (ANN, "blog.example"),
    "blog.example crawl.isp.example - -": ("crawl.isp.example", "blog.example"),
    f"127.0.1.1:80 {ANN} - -": (ANN, "127.0.1.1"),
    f"[2001:db8::1]:443 {ANN} - -": (ANN, "[2001:db8::1]"),
}
TWO_WAYS = [
    f"{PROXY} {ANN} - -",
    f"{ANN} {PROXY} - -",
    f"198.51.100.9 {ANN} - ann",
    f"{PROXY} {ANN}, 198.51.100.1 - -",
    f"{PROXY} ({ANN}) - -",
]
NO_CLIENT = [
    "",
    "113.5 - -",
    "203.0.113.999 - -",
    f"{ANN}{ANN} - -",
    f"access.log:{ANN} - -",
    f"{ANN} US - -",
    f"{PROXY} - - [2024-03-02T09:10:11Z]{ANN} - -",
    f"<script> {ANN} - -",
    f"Mar  2 09:10:11 web nginx: {ANN} - -",
    f"2024-03-02T09:10:11Z {ANN} - -",
    f"{PROXY} - -{ANN} - ann",
]


@pytest.mark.parametrize("source", [SHOP, {}], ids=["host", "no host"])
def test_the_client_and_the_host_are_told_by_their_shapes(tmp_path, source):
    preview = read(tmp_path, "combined", [combined(each) for each in SETTLED], source)
    assert reasons(preview) == []
    assert values(preview, "subscriber", "client_ip", "url") == [
        (client, client, f"http://{host or source.get('host', 'log')}/a")
        for client, host in SETTLED.values()
    ]


def test_a_line_that_fits_two_ways_is_settled_by_the_sources_host_or_rejected(tmp_path):
    lines = [combined(each) for each in TWO_WAYS]
    named = combined("crawl.isp.example shop.example - -")
    assert values(read(tmp_path, "combined", [*lines, named], SHOP), "client_ip", "host") == [
        *[(ANN, "shop.example")] * len(lines),
        ("crawl.isp.example", "shop.example"),
    ]
    said = reasons(read(tmp_path, "combined", lines))
    assert ["set the source's 'host'" in each for each in said] == [True] * len(lines)


def test_what_is_no_address_or_name_is_no_client(tmp_path):
    said = reasons(read(tmp_path, "combined", [combined(each) for each in NO_CLIENT], SHOP))
    assert ["not a client's address" in each for each in said] == [True] * len(NO_CLIENT)


REQUESTS = {
    "CONNECT video.example:443 HTTP/1.1": "https://video.example/",
    "CONNECT [2001:db8::7]:8443 HTTP/1.1": "https://[2001:db8::7]:8443/",
    "CONNECT a b HTTP/1.1": None,
    "OPTIONS / RTSP/1.0": "http://shop.example/",
    "DESCRIBE rtsp://cam.example/1 RTSP/1.0": "rtsp://cam.example/1",
    "OPTIONS sip:nm SIP/2.0": None,
    "GET file:///etc/passwd HTTP/1.1": None,
    r"GET /a HTTP/1.1\r\n": "http://shop.example/a",
    r"GET /\xe6\x96\xb0 HTTP/1.1": "http://shop.example/%E6%96%B0",
    r"GET /\xE6\x96\xB0 HTTP/1.1": "http://shop.example/%E6%96%B0",
    "GET /%e6%96%b0 HTTP/1.1": "http://shop.example/%E6%96%B0",
    "GET /%E6%96%B0 HTTP/1.1": "http://shop.example/%E6%96%B0",
    r"GET /\"\\x41 HTTP/1.1": "http://shop.example/%22%5Cx41",
    r"GET /\x22\x5Cx41 HTTP/1.1": "http://shop.example/%22%5Cx41",
}


def test_only_a_url_goes_into_url_and_a_page_has_one_spelling(tmp_path):
    preview = read(tmp_path, "combined", [combined(request=each) for each in REQUESTS], SHOP)
    assert [url for (url,) in values(preview, "url")] == list(REQUESTS.values())
    assert values(preview, "host")[:3] == [
        ("video.example",),
        ("[2001:db8::7]",),
        ("shop.example",),
    ]


def test_squid_with_spaces_in_its_last_fields_or_no_url(tmp_path):
    lines = [squid(user="Ann Lee"), squid(kind="text/html; charset=utf-8; q=1")]
    others = ["cache_object://localhost/info", "urn:isbn:1", "mailto:a@b.example", "tel:110"]
    torn = [squid()[:cut] + squid() for cut in (60, 70, 75, 90)]
    preview = read(tmp_path, "squid", [*lines, *(squid(url=each) for each in others), *torn])
    assert values(preview, "url", "host", "raw_url") == [
        *[("http://a.example/", "a.example", None)] * 2,
        *[(None, None, each) for each in others],
    ]


def test_zeek_requests_with_no_usable_host_or_target(tmp_path):
    wanted = {
        ("2001:db8::7", "-", "-", "-"): (None, "[2001:db8::7]"),
        ("2001:db8::7", "GET", "-", "/a"): ("http://[2001:db8::7]/a", "[2001:db8::7]"),
        (PROXY, "GET", "2001:db8::8", "/a"): ("http://[2001:db8::8]/a", "[2001:db8::8]"),
        (PROXY, "GET", "${jndi:x}/b", "/a"): (f"http://{PROXY}/a", PROXY),
        (PROXY, "GET", "a.example", "index.html"): (None, "a.example"),
        (PROXY, "INVITE", "-", "sip:100@pbx.example"): (None, PROXY),
        (PROXY, "CONNECT", "b.example", "b.example:443"): ("https://b.example/", "b.example"),
        (PROXY, "GET", "a.example", r"/\xe6"): ("http://a.example/%E6", "a.example"),
    }
    preview = read(tmp_path, "zeek_http", zeek(*wanted))
    assert values(preview, "url", "host") == list(wanted.values())


@pytest.mark.parametrize("own", ["http", "conn", "dns"])
def test_a_zeek_log_of_another_path_is_rejected_even_if_it_has_the_columns(tmp_path, own):
    def part(path):
        names = "ts\tid.orig_h\turi\tquery\torig_bytes\tresp_bytes"
        return [f"#path\t{path}", f"#fields\t{names}", f"1709370611.5\t{ANN}\t/a\ta.example\t1\t2"]

    lines = [*part(own), *part("sip"), *part(f"{own}-2")]
    preview = read(tmp_path, f"zeek_{own}", lines)
    assert values(preview, "line_no") == [(3,), (9,)]
    (reason,) = reasons(preview)
    assert f"Zeek's 'sip' log, not '{own}'" in reason
    assert values(read(tmp_path, f"zeek_{own}", lines, {"zeek_path": "sip"}), "line_no") == [(6,)]
