"""A small site whose lines sit on the edges of every meaning, with the settings to read them."""

from datetime import UTC, datetime

from mmdb_writer import MMDBWriter
from netaddr import IPSet

FIREFOX = "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"
IPHONE = (
    "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 "
    "(KHTML, like Gecko) Version/17.5 Mobile/15E148 Safari/604.1"
)
# In Asia/Shanghai, which is eight hours ahead of the lines.
DAY, NEXT_DAY = "2022-03-13", "2022-03-14"

LOG_FORMAT = (
    '$remote_addr [$time_iso8601] $host "$request" $status $body_bytes_sent '
    '"$http_referer" "$http_user_agent" $request_time $country'
)
SOURCES = {
    "edge": {"log_format": LOG_FORMAT, "path": "edge.log"},
    "common": {"format": "combined", "path": "common.log", "host": "old.example"},
}
SETTINGS = {
    "robots": [{"pattern": "^Ours;", "name": "Our probe", "kind": "monitor"}],
    "pages": "/manual/*.pdf",
    "not_pages": ["/health", "/*?preview=1"],
    "own_hosts": "pay.example",
    "channels": {"social": "forum.example"},
    "geoip": "countries.mmdb",
    "routes": ["/users/:name", "/wiki/é;'{{x}}/*"],
    "visitor_key": "the same on every engine",
}
COUNTRIES = {"192.0.2.0/24": "FR", "2001:db8::/32": "JP"}


def write_mmdb(
    path, countries=COUNTRIES, ip_version=6, record=lambda c: {"country": {"iso_code": c}}
):
    writer = MMDBWriter(ip_version=ip_version, ipv4_compatible=ip_version == 6)
    for network, code in countries.items():
        writer.insert_network(IPSet([network]), record(code))
    writer.to_db_file(str(path))


def line(time, target="/", client="192.0.2.1", host="a.example", **given):
    values = {"method": "GET", "status": 200, "referrer": "-", "agent": FIREFOX, "day": DAY}
    values |= {"seconds": "0.001", "country": "-"} | given
    at = datetime.fromisoformat(f"{values['day']} {time}").replace(tzinfo=UTC).isoformat()
    return (
        f'{client} [{at}] {host} "{{method}} {{target}} HTTP/1.1" {{status}} 10 "{{referrer}}" '
        '"{agent}" {seconds} {country}'
    ).format(target=target, **values)


def arrivals():
    """Each has an address of its own, and so is a session."""
    came_from = [
        ("/", "https://WWW.Google.co.uk:443/search?q=x"),
        ("/", "https://mail.google.com/"),
        ("/", "https://google.evil.example/"),
        ("/", "android-app://com.google.android.googlequicksearchbox/"),
        ("/", "https://chatgpt.com/"),
        ("/", "https://t.co/abc"),
        ("/", "https://eu.forum.example/"),
        ("/", "https://www.hosts.example/"),
        ("/", "https://checkout.pay.example/"),
        ("/", "no URL"),
        ("/", "http://İΣ.example/"),
        ("/?utm_campaign=%E6%98%A5+sale%3B%FF&utm_source=news&utm_campaign=b", "https://t.co/"),
        ("/?x=1&utm_medium=mail", "-"),
        ("/?not_utm_campaign=1&utm_campaign=", "-"),
    ]
    for n, (target, referrer) in enumerate(came_from):
        yield line(f"01:00:{n:02}", target, f"203.0.113.{n}", "hosts.example", referrer=referrer)


def steady_week():
    """Three quiet days, and then one of robots and server errors."""
    for day in ("2022-03-09", "2022-03-10", "2022-03-12", DAY):
        for n in range(100):
            jump = {"agent": "curl/8", "status": 503} if n < (40 if day == DAY else 1) else {}
            yield line("08:00:00", host="busy.example", day=day, method="PUT", **jump)


def edge_lines():
    not_pages = [
        "/a.CSS?v=1",
        "/a.zip",
        "/blog/feed/",
        "/?a=1&feed=rss2",
        "/health",
        "/x?preview=1",
    ]
    return [
        # The servers' clocks skip from 02:00 to 03:00 on this day.
        line("01:50:00", "/z"),
        line("01:50:00", "/a"),
        line("02:20:00", "/unchanged?q=1", status=304),
        line("02:49:59", "/manual/a.pdf"),
        *(line("03:00:00", target) for target in not_pages),
        line("03:00:00", method="POST"),
        line("03:00:00", status=301),
        line("03:20:00", "/users/j.doe"),
        line("15:59:59", "/late"),
        line("16:00:00", "/early"),
        line("04:00:00", "/phone", agent=IPHONE),
        line("04:00:00", "/v6", "2001:db8::1", country="us"),
        line("04:00:00", "/cdn", "198.51.100.1", country="us"),
        *(line("05:00:00", agent=each) for each in ("-", "Ours; curl/8", "curl/8", "GPTBot/1.2")),
        *(line("06:00:00", "/gone", status=404, referrer=each) for each in "--😀ｚ"),
        *arrivals(),
        *steady_week(),
        *(
            line("07:00:00", f"/orders/{n}/{n}", host="api.example", method="PUT", seconds=n / 8)
            for n in range(1, 21)
        ),
        line("07:00:00", "/orders/0/0", host="api.example", status=502, seconds="-"),
        line("07:00:00", "/wiki/%C3%A9;'{{x}}/a/b", host="api.example", method="PUT"),
    ]


def deliver_awkward_site(root):
    common = '192.0.2.1 - - [13/Mar/2022:01:00:00 +0000] "GET /𠮷😀?q=😀 HTTP/1.0" 200 5'
    (root / "edge.log").write_text("".join(f"{each}\n" for each in edge_lines()))
    (root / "common.log").write_text(f"{common}\n")
    write_mmdb(root / SETTINGS["geoip"])
