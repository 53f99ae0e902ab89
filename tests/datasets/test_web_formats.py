"""The built-in formats of load balancers, CDNs and gateways."""

import json
from datetime import datetime

import polars as pl
import pytest

from logpond.config.formats import builtin_formats
from tests.datasets.reading import read, reasons, values
from tests.web_lines import CLOUDFRONT_FIELDS, HEADERS, Request

USUAL = Request()
CHAIN, BACKEND = "198.51.100.7, 192.0.2.8", "10.0.0.9:8080"
ROW = {
    "event_time": datetime(2024, 3, 2, 23, 10, 11),
    "client_ip": "203.0.113.5",
    "host": "shop.example",
    "url": "https://shop.example/cart?item=7",
    "method": "GET",
    "status": 200,
    "user_agent": USUAL.agent,
    "referrer": USUAL.referrer,
    "up_bytes": 310,
    "down_bytes": 5120,
    "duration_ms": 125,
    "upstream": None,
    "cache_status": None,
    "forwarded_for": None,
}
NO_SCHEME = {"url": "http://shop.example/cart?item=7"}
ENVOY = NO_SCHEME | {"referrer": None, "upstream": BACKEND, "forwarded_for": CHAIN}
# How each log's row differs from that, and some of its `extra`.
LOGS = {
    "alb": ({"referrer": None, "upstream": BACKEND}, {"actions_executed": "waf,forward"}),
    "elb": ({"referrer": None, "upstream": BACKEND}, {"backend_status_code": "201"}),
    "cloudfront": ({"cache_status": "Miss", "forwarded_for": CHAIN}, {"edge_location": "AMS1-P2"}),
    "s3_access": ({"up_bytes": 0}, {"bucket": "shop-files", "object_size": "9000"}),
    "w3c": ({"forwarded_for": CHAIN}, {"win32_status": "64"}),
    "haproxy": (
        {"referrer": None, "user_agent": None, "up_bytes": 0, "upstream": "web/one"},
        {"frontend": "www", "timers": "1/0/2/120/125"},
    ),
    "caddy": ({"forwarded_for": CHAIN}, {"protocol": "HTTP/2.0"}),
    "traefik": ({"upstream": BACKEND, "forwarded_for": CHAIN}, {"origin_status": "201"}),
    "ingress_nginx": (NO_SCHEME | {"upstream": BACKEND}, {"proxy_upstream_name": "shop-web-80"}),
    "envoy": (ENVOY | {"client_ip": None}, {"request_id": "5a6b-7c"}),
    "istio": (ENVOY, {"upstream_cluster": "outbound|80||web"}),
    "cloudflare": ({"upstream": "10.0.0.9", "cache_status": "miss"}, {"country": "nl"}),
}
NAMELESS = ("haproxy", "ingress_nginx")


def format_of(log):
    return "envoy" if log == "istio" else log


def parsed(folder, log, *lines, **settings):
    source = {"host": "shop.example"} if log in NAMELESS else {}
    return read(folder, format_of(log), [*HEADERS.get(log, []), *lines], source, **settings)


def row(record):
    return {name: record[name] for name in ROW}


def extras(preview):
    return [json.loads(each) for (each,) in values(preview, "extra")]


@pytest.mark.parametrize("log", LOGS)
def test_a_request_lands_whole_and_a_torn_line_is_a_reject(tmp_path, log):
    line = getattr(USUAL, log)()
    torn = [line[: len(line) // 4], line[: line.index("5120") + 2]]
    torn += [each + line for each in (*torn, line[: len(line) * 3 // 4], line[:-1])]
    # Only HAProxy logs in the zone of its machine.
    zone = "UTC" if log == "haproxy" else "Asia/Tokyo"
    preview = parsed(tmp_path, log, line, *torn, "Call me tomorrow at 10.", timezone=zone)
    differences, extra = LOGS[log]
    assert [row(each) for each in preview.records] == [ROW | differences]
    assert extra.items() <= extras(preview)[0].items()
    assert "secret" not in str(preview.records)
    assert len(preview.rejects) == len(torn) + 1


@pytest.mark.parametrize("log", LOGS)
def test_an_awkward_page_and_agent_are_spelt_alike(tmp_path, log):
    awkward = Request(
        target='/caf%c3%a9/a%20b/é"\\x41~|?q=a+b%2B"c"&to=[1]',
        agent='Bot/1 "é中" \\x41 50%25 #23 {a|b} (+http://bot.example; +https://bot.example)',
        referrer='https://a.example/é"%20+',
        client="2001:db8::5:1",
    )
    [record] = parsed(tmp_path, log, getattr(awkward, log)()).records
    usual = ROW | LOGS[log][0]
    page = "/caf%C3%A9/a%20b/%C3%A9%22%5Cx41~|?q=a+b%2B%22c%22&to=[1]"
    sent = {"user_agent": awkward.agent, "referrer": awkward.referrer, "client_ip": awkward.client}
    assert row(record) == usual | {name: usual[name] and sent[name] for name in sent} | {
        "url": usual["url"].replace(USUAL.target, page)
    }


@pytest.mark.parametrize("log", [log for log in LOGS if log != "w3c"])
def test_fields_that_are_appended_later_change_nothing(tmp_path, log):
    line = getattr(USUAL, log)()
    if line.endswith("}"):
        longer = [line[:-1] + ',"Later":{"a":[1]}}']
    else:
        longer = [line + "\tnew"] if "\t" in line else [line + " new 7", line + ' "a b" - "-"']
    preview = parsed(tmp_path, log, line, *longer)
    first, *others = values(preview, *ROW, "extra")
    assert others == [first] * len(longer)


@pytest.mark.parametrize("format", sorted({*map(format_of, LOGS)}))
def test_a_format_reads_no_other_formats_lines(tmp_path, format):
    others = [log for log in LOGS if format_of(log) != format]
    lines = [line for log in others for line in (*HEADERS.get(log, []), getattr(USUAL, log)())]
    preview = read(tmp_path, format, [*lines, '{"ts": 1709421011.5, "uid": "C1"}'])
    assert (preview.records, len(preview.rejects)) == ([], len(others) + 1)


BALANCED = "203.0.113.5:50111 - -1 -1 -1"
NO_REQUEST = {
    "alb": [
        f"http 2024-03-02T23:10:11.1Z app/shop/0a1b {BALANCED} 400 - 0 272 "
        f'"{request}" "-" - - - "-" "-" "-" - 2024-03-02T23:10:11.1Z "-" "-" "-"'
        for request in ("- http://shop.example:80- -", "- - - ")
    ],
    "elb": [f'2024-03-02T23:10:11.1Z shop {BALANCED} - - 82 305 "- - - " "-" - -'],
    "s3_access": [
        "0f1e2d shop-files [02/Mar/2024:23:10:11 +0000] - AmazonS3 7C1D S3.EXPIRE.OBJECT old.txt "
        f"{dash} - - - 90 - - {dash} {dash} - aG9zdA== - - - - -"
        for dash in ('"-"', "-")
    ],
    "w3c": ["2024-03-02 23:10:11 10.0.0.9 - - - 80 - 203.0.113.5 - - - 400 0 0 0 0 - -"],
    "haproxy": [
        f"{client} [02/Mar/2024:23:10:11.000] {rest}"
        for client, rest in {
            "unix:1": 'www www/<NOSRV> -1/-1/-1/-1/-1 -1 0 - - CR-- 1/1/0/0/0 0/0 "<BADREQ>"',
            "::1:50111": "www/1: SSL handshake failure",
            "203.0.113.5:50111": "db db/one 1/0/-1 212 -- 1/1/0/0/0 0/0",
        }.items()
    ],
    "ingress_nginx": [
        f'203.0.113.5 - - [02/Mar/2024:23:10:11 +0000] "{request}" 400 150 "-" "-" 0 0.000 [] [] '
        "- - - - 9d8c7b"
        for request in ("", r"\x16\x03\x01 \x00")
    ]
    + ["[203.0.113.5] [02/Mar/2024:23:10:11 +0000] TCP 200 305 82 0.000"],
    "envoy": [
        '[2024-03-02T23:10:11.000Z] "- - -" 0 UF,URX 82 0 - - "-" "-" "-" "-" "10.0.0.9:5432"'
    ],
}


@pytest.mark.parametrize("log", NO_REQUEST)
def test_a_line_with_no_request_is_a_row_with_no_url(tmp_path, log):
    preview = parsed(tmp_path, log, *NO_REQUEST[log])
    duration = 0 if log == "ingress_nginx" else None
    expected = [(None, None, duration)] * len(NO_REQUEST[log])
    assert values(preview, "url", "method", "duration_ms") == expected


MESSAGES = {
    "haproxy": [
        "Proxy www started.",
        "Mar  2 23:10:11 edge haproxy[41]: Server web/one is DOWN, reason: Layer4 timeout.",
        "[NOTICE]   (1) : New worker (8) forked",
        "<129>backend web has no server available!",
    ],
    "caddy": [
        '{"level":"info","ts":1709421011.5,"msg":"serving initial configuration"}',
        '{"level":"info","ts":1709421011.5,"logger":"tls","msg":"cleaning storage"}',
        USUAL.caddy().replace("http.log.access", "http.log.error"),
    ],
    "traefik": [
        '{"level":"info","time":"2024-03-02T23:10:11Z","message":"Starting provider"}',
        '{"entryPointName":"web","level":"error","msg":"Closed","time":"2024-03-02T23:10:11Z"}',
        'time="2024-03-02T23:10:11Z" level=info msg="Configuration loaded"',
        "\x1b[90m2024-03-02T23:10:11Z\x1b[0m \x1b[32mINF\x1b[0m Starting provider",
    ],
    "ingress_nginx": [
        "-" * 79,
        "  Release:       v1.10.0",
        'I0302 23:10:11.000123       7 controller.go:190] "Backend reloaded"',
        "2024/03/02 23:10:11 [error] 31#31: *5 upstream timed out",
    ],
    "envoy": [
        "[2024-03-02 23:10:11.000][1][info][main] [source/server/server.cc:930] started",
        "2024-03-02T23:10:11.000123Z\tinfo\txdsproxy\tconnected",
    ],
}


@pytest.mark.parametrize("log", MESSAGES)
def test_a_servers_other_messages_are_skipped(tmp_path, log):
    # What a client sends must not make its request look like one.
    posers = [getattr(Request(agent=each.replace('"', "")), log)() for each in MESSAGES[log]]
    preview = parsed(tmp_path, log, *MESSAGES[log], *posers)
    assert (len(preview.records), preview.rejects) == (len(posers), [])


def test_a_request_that_is_glued_on_to_a_torn_message_is_a_reject(tmp_path):
    preview = parsed(tmp_path, "caddy", MESSAGES["caddy"][1][:-9] + USUAL.caddy())
    assert len(preview.rejects) == 1


def test_haproxy_is_read_with_a_syslog_prefix_captured_headers_and_logasap(tmp_path):
    line = USUAL.haproxy()
    prefixes = [
        "Mar  2 23:10:11 edge haproxy[41]: ",
        "2024-03-02T23:10:11.1+00:00 10.0.0.3 haproxy[41]: ",
        "<134>1 2024-03-02T23:10:11.1Z edge haproxy 41 - - ",
        "<6>",
    ]
    captured = line.replace(' "GET', ' {shop.example|A #22b#22} {} "GET')
    early = line.replace("/125 200 5120", "/+125 200 +5120")
    preview = parsed(tmp_path, "haproxy", captured, early, *(each + line for each in prefixes))
    assert [row(each) for each in preview.records] == [ROW | LOGS["haproxy"][0]] * 6
    assert extras(preview)[0]["request_headers"] == 'shop.example|A "b"'


def test_ingress_nginx_keeps_every_try_of_a_request(tmp_path):
    tries = "10.0.0.8:8080, 10.0.0.9:8080 : 10.0.0.7:80"
    line = USUAL.ingress_nginx().replace(
        "10.0.0.9:8080 5120 0.124 201", f"{tries} 0, 0 : 5120 0.011, - : 0.1 502, 404 : 200"
    )
    preview = parsed(tmp_path, "ingress_nginx", line)
    assert values(preview, "upstream", "duration_ms") == [(tries, 125)]
    assert extras(preview)[0]["upstream_status"] == "502, 404 : 200"


def test_w3c_follows_the_nearest_fields_line(tmp_path):
    lines = [
        "2024-03-02 23:10:11 /early",
        "#Fields: date time s-ip cs-uri-stem time-taken",
        "2024-03-02 23:10:11 10.0.0.9 /a 15",
        "2024-03-02 23:10:11 10.0.0.9 /a b 15",
        "#Fields: time-taken\tcs(User-Agent)\tcs-uri\tdate\ttime\tlater",
        '0.25\t"C++ ""client"""\t/b?q=a+b\t2024-03-02\t23:10:11\tx',
    ]
    preview = read(tmp_path, "w3c", lines)
    assert values(preview, "url", "duration_ms", "user_agent") == [
        ("http://10.0.0.9/a", 15, None),
        ("http://log/b?q=a+b", 250, 'C++ "client"'),
    ]
    assert [each[:17] for each in reasons(preview)] == ["no header row abo", "expected 5 fields"]


def test_cloudfront_needs_no_header_but_follows_one(tmp_path):
    line = USUAL.cloudfront()
    chosen = ["#Fields: c-country\tdate\ttime\tcs(Host)\tcs-uri-stem", "NL\t2024-03-02\t23:10:11"]
    chosen[1] += "\td1.cloudfront.net\t/a"
    twice = line.replace("Shopper/2.1%20", "Shopper/2.1%2520")
    preview = read(tmp_path, "cloudfront", [line, *chosen, CLOUDFRONT_FIELDS, twice])
    usual = (ROW["url"], USUAL.agent)
    assert values(preview, "url", "user_agent") == [
        usual,
        ("http://d1.cloudfront.net/a", None),
        usual,
    ]
    assert extras(preview)[1] == {"country": "NL"}
    assert not builtin_formats()["cloudfront"].needs_header


def test_cloudflare_is_read_in_each_spelling_of_time_and_with_few_fields(tmp_path):
    lines = [
        USUAL.cloudflare(),
        USUAL.cloudflare(1709421011, 1709421012),
        USUAL.cloudflare("2024-03-02T23:10:11Z", "2024-03-02T23:10:11Z"),
        '{"EdgeEndTimestamp": 1709421011, "ClientIP": "203.0.113.5"}',
    ]
    preview = parsed(tmp_path, "cloudflare", *lines)
    assert values(preview, "event_time", "duration_ms") == [
        (ROW["event_time"], each) for each in (125, 120, 120, None)
    ]


def test_quotes_that_a_server_leaves_unescaped_stay_in_their_field(tmp_path):
    agents = ['"Quoted/1.0"', 'a" "b', 'a" - b']
    for log in ("s3_access", "envoy", "istio"):
        lines = [getattr(Request(agent=each), log)() for each in agents]
        preview = parsed(tmp_path / log, log, *lines)
        assert values(preview, "user_agent", "host") == [(each, "shop.example") for each in agents]


def test_a_projects_own_columns_of_whole_numbers_take_what_they_can(tmp_path):
    own = {"http": {"columns": {"duration_ms": "int", "extra": "int"}}}
    preview = parsed(tmp_path, "elb", USUAL.elb().replace("0.122", "0.122731"), datasets=own)
    assert values(preview, "duration_ms", "extra") == [(126, None)]


@pytest.mark.parametrize("log", [log for log in LOGS if builtin_formats()[format_of(log)].pattern])
def test_every_pattern_that_fits_a_line_reads_it_alike(tmp_path, log):
    declared = builtin_formats()[format_of(log)].model_dump()
    line = getattr(USUAL, log)()
    rows = []
    for number, pattern in enumerate(declared["pattern"]):
        if pl.Series([line]).str.contains(pattern).item():
            first = declared | {"pattern": [pattern, *declared["pattern"]]}
            rows += values(read(tmp_path / str(number), first, [line]), *ROW)
    assert len(set(rows)) == 1


def test_a_host_header_that_is_no_host_does_not_change_the_page(tmp_path):
    line = USUAL.envoy().replace("shop.example", "other.example/admin?")
    preview = read(tmp_path, "envoy", [line], {"host": "shop.example"})
    assert values(preview, "url") == [(NO_SCHEME["url"],)]


def test_a_classic_balancer_may_leave_an_agents_quotes_bare(tmp_path):
    agents = ['"Quoted/1.0"', 'a "b" c', "ends in \\"]
    lines = [USUAL.elb().replace(USUAL.agent, each) for each in agents]
    assert values(parsed(tmp_path, "elb", *lines), "user_agent") == [(each,) for each in agents]


def test_envoys_tunnels_own_listeners_and_older_lines(tmp_path):
    def line(request="GET /a HTTP/2", middle='via_upstream - "-"', client="192.0.2.8:41"):
        return (
            f'[2024-03-02T23:10:11.000Z] "{request}" 200 - {middle} 1 2 3 - "-" "-" "-" '
            f'"shop.example" "-" web - 10.0.0.9:80 {client} - default'
        )

    lines = [
        line("CONNECT - HTTP/2"),
        line(client="envoy://internal_client_address/"),
        line(middle='"-" "-"'),
        line(middle='reset{connection failure} - "-"'),
    ]
    page = "http://shop.example/a"
    assert values(parsed(tmp_path, "envoy", *lines), "url", "client_ip", "duration_ms") == [
        (None, "192.0.2.8", 3),
        (page, None, 3),
        *[(page, "192.0.2.8", 3)] * 2,
    ]


def test_w3c_takes_bare_quotes_tabs_a_decoded_path_and_an_interface(tmp_path):
    lines = [
        "#Fields: date time s-ip cs-uri-stem cs-uri-query cs(User-Agent)",
        '2024-03-02 23:10:11 10.0.0.9 /a "><b> Scanner',
        '2024-03-02 23:10:11 10.0.0.9 /a "b Scanner"',
        '2024-03-02\t23:10:11\t10.0.0.9\t/a\t-\t"Two words"',
        "2024-03-02 23:10:11 fe80::9%12 /c#/intro - -",
    ]
    assert values(read(tmp_path, "w3c", lines), "url", "user_agent") == [
        ("http://10.0.0.9/a?%22><b>", "Scanner"),
        ("http://10.0.0.9/a?%22b", 'Scanner"'),
        ("http://10.0.0.9/a", "Two words"),
        ("http://[fe80::9]/c%23/intro", None),
    ]


def test_cloudfronts_forwarded_list_is_followed_in_each_spelling(tmp_path):
    header = "#Fields: date time c-ip cs-uri-stem x-forwarded-for"
    start = "2024-03-02\t23:10:11\t10.0.0.1\t/\t192.0.2.8,"
    lines = [header, *(f"{start}{space}10.0.0.2" for space in ("", "%20", "\\x20"))]
    preview = read(tmp_path, "cloudfront", lines, {"trusted_proxies": "10.0.0.0/8"})
    assert values(preview, "client_ip") == [("192.0.2.8",)] * 3


def test_logpushs_trial_file_is_skipped(tmp_path):
    assert parsed(tmp_path, "cloudflare", '{"content":"tests"}').counts == {"skipped": 1}


@pytest.mark.parametrize("format", ["combined", "ingress_nginx"])
def test_a_user_name_may_have_brackets(tmp_path, format):
    line = USUAL.ingress_nginx()
    start, end = line[: line.index(" - ")], line[line.index(" [") :]
    lines = [f"{start} - {user}{end}" for user in ("a[b", "a [b c]", "[a] [b]", "[")]
    torn = [f"{start} - a [{rest}{line}" for rest in ("", "02/Mar/20")]
    preview = read(tmp_path, format, lines + torn)
    assert values(preview, "client_ip", "event_time") == [(start, ROW["event_time"])] * 4
    assert len(preview.rejects) == 2
