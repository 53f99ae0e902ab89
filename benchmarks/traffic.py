"""Seeded logs of any size: a mobile gateway's, a web server's, and a rule base for them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

DAY = date(2024, 3, 1)
SUBSCRIBERS = 200_000
URLS = 300_000
SITES = 6_000
CELLS = 20_000
HANDSETS = 2_000
LINES_AT_ONCE = 250_000

SECTIONS = ["news", "video", "music", "sport", "games", "books", "shop", "travel"]


@dataclass(frozen=True)
class Traffic:
    lines: int
    day: date = DAY
    # The share of requests whose URL carries a token, and so occurs only once.
    unique_urls: float = 0.0

    def requests(self) -> Iterator[pl.DataFrame]:
        """The day's requests in order of time, a piece at a time."""
        random = np.random.default_rng([self.day.toordinal(), self.lines])
        midnight = datetime.combine(self.day, time(), UTC).timestamp()
        popularity = np.cumsum(1 / np.arange(1, URLS + 1))
        for first in range(0, self.lines, LINES_AT_ONCE):
            numbers = np.arange(first, min(first + LINES_AT_ONCE, self.lines))
            count = len(numbers)
            pages = _pages()[np.searchsorted(popularity, random.random(count) * popularity[-1])]
            people = _people()[random.integers(SUBSCRIBERS, size=count)]
            token = pl.format("&token={}", "flow")
            yield (
                pages.hstack(people)
                .with_columns(
                    hundredths=int(midnight) * 100 + numbers * 8_640_000 // self.lines,
                    flow=random.integers(10**18, 9 * 10**18, size=count),
                    port=random.integers(1024, 65536, size=count),
                    status=random.choice([200, 302, 304, 404], count, p=[0.9, 0.04, 0.04, 0.02]),
                    up=random.lognormal(6.5, 0.7, count).astype(np.int64),
                    down=random.lognormal(8, 1.8, count).astype(np.int64),
                    is_unique=random.random(count) < self.unique_urls,
                )
                .with_columns(
                    path=pl.col("path") + pl.when("is_unique").then(token).otherwise(pl.lit(""))
                )
            )

    def operator_http(self) -> Iterator[pl.Series]:
        hundredths, url = pl.col("hundredths"), pl.format("http://{}{}", "host", "path")
        at = pl.format("{}.{}", hundredths // 100, (hundredths % 100).cast(pl.String).str.zfill(2))
        gateways = "\t".join(["198.51.100.14", "198.51.100.145"] * 2)
        layout = (
            "{}\t{}\t{}\t{}\t110\t5\t{}\t4600{}\t{}\t{}\t460\t0\t{}\t\t\t{}\t{}\t203.0.113.195\t{}"
            f"\t80\t6\tcmnet\t1\t{gateways}\t{{}}\t{{}}\t\t{{}}\tGET\t{{}}\t{{}}\t{{}}"
            "\t7\t2\t0\t0\t7\t2\t0\t0\t0\t0\t{}\t{}\t{}\t5966330"
        )
        who = ["phone", pl.col("phone").str.slice(2), "imei", "network", "area", "cell", "ip"]
        what = ["port", "host", url, "agent", "status", "up", "down", url, "flow", "flow"]
        return self._lines(pl.format(layout, at, at, at, at, *who, *what))

    def combined(self) -> Iterator[pl.Series]:
        at = pl.from_epoch(pl.col("hundredths") // 100).dt.strftime("%d/%b/%Y:%H:%M:%S +0000")
        layout = '{} - - [{}] "GET {} HTTP/1.1" {} {} "http://{}/" "{}"'
        return self._lines(pl.format(layout, "ip", at, "path", "status", "down", "host", "agent"))

    def _lines(self, line: pl.Expr) -> Iterator[pl.Series]:
        return (piece.select(line).to_series() for piece in self.requests())


def repeated_days(lines: list[str], copies: int, days: int) -> Iterator[pl.Series]:
    """Copies of a `combined` log of a few days, moved on by whole days so that they fill `days`."""
    line, spelling = pl.Series(lines), "[%d/%b/%Y"
    logged = line.str.extract(r"(\[[^:]+)").str.to_date(spelling)
    around = line.str.extract_groups(r"^([^\[]*)\[[^:]+(.*)").struct
    span = logged.n_unique()
    for copy in range(copies):
        moved = logged + timedelta(days=copy * (days // span) // copies * span)
        yield around[0] + moved.dt.strftime(spelling) + around[1]


def write_log(path: Path, pieces: Iterable[pl.Series]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as log:
        for lines in pieces:
            lines.to_frame().write_csv(log, include_header=False, quote_style="never")


def write_rules(path: Path) -> None:
    """Ten thousand rules: 4,000 for domains, 3,000 for sections and 3,000 for pages."""
    pages = _pages().sample(fraction=1, shuffle=True, seed=1)
    kinds = {
        "domain": (pl.col("domain"), 4000),
        "section": (pl.format("{}/{}/*", "host", "section"), 3000),
        "page": (pl.format("{}{}", "host", pl.col("path").str.split("?").list.first()), 3000),
    }
    rules = (
        pages.select(pattern=pattern, category="section", site="domain", topic=pl.lit(kind))
        .unique("pattern", keep="first", maintain_order=True)
        .head(count)
        for kind, (pattern, count) in kinds.items()
    )
    pl.concat(rules).write_csv(path)


@cache
def _pages() -> pl.DataFrame:
    random = np.random.default_rng(1)
    drawn = {
        "number": random.permutation(URLS) + 10**7,
        "site": random.integers(SITES, size=URLS),
        "prefix": random.choice(["www", "m", "static"], URLS),
        "section": random.choice(SECTIONS, URLS),
    }
    domain = pl.format("site{}.example", "site")
    return pl.DataFrame(drawn).select(
        "section",
        domain=domain,
        host=pl.format("{}.{}", "prefix", domain),
        path=pl.format("/{}/{}.html?from=home&page={}", "section", "number", pl.col("site") % 9),
    )


@cache
def _people() -> pl.DataFrame:
    random, number = np.random.default_rng(2), pl.int_range(SUBSCRIBERS)
    drawn = {
        "handset": random.integers(HANDSETS, size=SUBSCRIBERS),
        "cell": random.integers(CELLS, size=SUBSCRIBERS) + 20_000,
        "network": random.integers(1, 4, size=SUBSCRIBERS),
    }
    agent = (
        "Mozilla/5.0 (Linux; U; Android 4.{}; zh-CN; Handset{} Build/JZO54K) AppleWebKit/534.31 "
        "Mobile"
    )
    return pl.DataFrame(drawn).select(
        "cell",
        "network",
        area=pl.col("cell") // 100 + 10_000,
        phone=(number + 8610000000000).cast(pl.String),
        imei=pl.format("{}{}", pl.col("handset") + 35_000_000, number + 10**7),
        ip=pl.format("10.{}.{}.{}", number // 65536, number // 256 % 256, number % 256),
        agent=pl.format(agent, pl.col("handset") % 5, "handset"),
    )
