"""A week of a shop's nginx log: visitors who browse and buy, robots, and one bad afternoon."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from random import Random
from typing import NamedTuple, TypeVar

from logpond.demo.traffic import write_lines

Choice = TypeVar("Choice")

HOST = "shop.example.com"
CUSTOMERS = 500
PRODUCTS = 40
# How many sessions each day of the week has.
SESSIONS = (130, 165, 180, 120, 135, 150, 190)
# On this day and in these hours the checkout is slow, and often fails.
OUTAGE_DAY, OUTAGE_HOURS = 5, range(14, 17)

_WEBKIT = "AppleWebKit/537.36 (KHTML, like Gecko) Chrome/122.0.0.0"
_APPLE = "AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.3 Mobile/15E148 Safari/604.1"
# Each with how common it is.
BROWSERS = {
    f"Mozilla/5.0 (Linux; Android 14; Pixel 8) {_WEBKIT} Mobile Safari/537.36": 5,
    f"Mozilla/5.0 (iPhone; CPU iPhone OS 17_3 like Mac OS X) {_APPLE}": 4,
    f"Mozilla/5.0 (Windows NT 10.0; Win64; x64) {_WEBKIT} Safari/537.36": 4,
    "Mozilla/5.0 (X11; Linux x86_64; rv:123.0) Gecko/20100101 Firefox/123.0": 1,
    f"Mozilla/5.0 (iPad; CPU OS 17_3 like Mac OS X) {_APPLE}": 1,
}
COUNTRIES = {"CN": 10, "SG": 3, "JP": 2, "US": 2, "DE": 1}
# A referrer, and the first page's query.
ARRIVALS = {
    ("-", ""): 6,
    ("https://www.baidu.com/", ""): 5,
    ("https://www.google.com/", ""): 3,
    ("https://weibo.com/", ""): 2,
    ("https://chatgpt.com/", ""): 1,
    ("http://blog.example.com/posts/2.html", ""): 2,
    ("-", "?utm_source=newsletter&utm_medium=email&utm_campaign=spring+sale"): 3,
}
# Each with its requests a day.
ROBOTS = {
    "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)": 45,
    "Mozilla/5.0 (compatible; Baiduspider/2.0; +http://www.baidu.com/search/spider.html)": 30,
    "Mozilla/5.0 (compatible; GPTBot/1.0; +https://openai.com/gptbot)": 25,
    "Mozilla/5.0 (compatible; UptimeRobot/2.0; http://www.uptimerobot.com/)": 24,
    "curl/8.5.0": 6,
}


class Client(NamedTuple):
    address: str
    agent: str
    country: str


class Request(NamedTuple):
    moment: datetime
    client: Client
    target: str
    referrer: str = "-"
    method: str = "GET"


def write_logs(folder: Path, random: Random, midnights: Sequence[datetime]) -> None:
    customers = [
        Client(
            f"198.18.{n // 250}.{n % 250 + 1}", _pick(random, BROWSERS), _pick(random, COUNTRIES)
        )
        for n in range(CUSTOMERS)
    ]
    for day, midnight in enumerate(midnights):
        requests = list(_crawls(random, midnight))
        for customer in random.choices(customers, k=SESSIONS[day]):
            requests += _session(random, customer, midnight)
        lines = [_line(random, each, day) for each in sorted(requests)]
        write_lines(folder / f"access.log-{midnight:%Y%m%d}.gz", lines)


def _session(random: Random, client: Client, midnight: datetime) -> Iterator[Request]:
    # It starts early enough to end on the same day.
    moment = midnight + timedelta(hours=random.gauss(15, 4) % 23)
    referrer, query = _pick(random, ARRIVALS)
    paths = [random.choice(["/", "/", "/sale", _product(random)])]
    while len(paths) < 6 and random.random() < 0.55:
        paths.append(_product(random))
    if len(paths) > 1 and random.random() < 0.4:
        paths += ["/cart", "/checkout"]
    for path in paths:
        yield Request(moment, client, path + query, referrer)
        referrer, query = f"https://{HOST}{path}", ""
        if path == paths[0]:
            yield Request(moment + timedelta(seconds=1), client, "/static/shop.css", referrer)
        moment += timedelta(seconds=random.randrange(8, 180))
    if paths[-1] == "/checkout":
        yield Request(moment, client, f"/orders/{random.randrange(10**5)}", referrer, "POST")


def _crawls(random: Random, midnight: datetime) -> Iterator[Request]:
    for number, (agent, requests) in enumerate(ROBOTS.items(), start=1):
        for _ in range(requests):
            moment = midnight + timedelta(hours=random.uniform(0, 23.9))
            yield Request(moment, Client(f"192.0.2.{number}", agent, "US"), _product(random))


def _line(random: Random, request: Request, day: int) -> str:
    moment, client, target, referrer, method = request
    status, size, seconds = 200, random.randrange(6000, 20_000), random.lognormvariate(-3, 0.5)
    if target.startswith(("/checkout", "/orders")):
        seconds *= 5
        if day == OUTAGE_DAY and moment.hour in OUTAGE_HOURS:
            status, seconds = random.choice([200, 502, 504]), seconds * 10
    elif target == "/products/13":
        # It has been withdrawn, but pages still link to it.
        status = 404
    return (
        f'{client.address} - - [{moment:%d/%b/%Y:%H:%M:%S %z}] "{method} {target} HTTP/2.0" '
        f'{status} {size if status == 200 else 150} "{referrer}" "{client.agent}" '
        f"https {seconds:.3f} {client.country}"
    )


def _product(random: Random) -> str:
    return f"/products/{_pick(random, {n: 1 / n for n in range(1, PRODUCTS + 1)})}"


def _pick(random: Random, weights: Mapping[Choice, float]) -> Choice:
    return random.choices(list(weights), list(weights.values()))[0]
