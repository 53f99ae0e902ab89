"""A week of gateway and web logs, with the faults that real ones have."""

import gzip
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from random import Random

from logpond.demo.world import HANDSETS, SITES, Site, Subscriber, pick_page

VISITS_PER_DAY = 2500
BLOG_REQUESTS_PER_DAY = 600
FILES_PER_DAY = 4
FAVOURITE_SHARE = 0.8


def write_gateway_logs(
    folder: Path, random: Random, people: Sequence[Subscriber], midnights: Sequence[datetime]
) -> None:
    """Flume's layout: a folder for each day of arrival, with numbered files."""
    for number, midnight in enumerate(midnights):
        lines = [line for _, line in sorted(_gateway_day(random, people, midnight))]
        size = -(-len(lines) // FILES_PER_DAY)
        files = [lines[start : start + size] for start in range(0, len(lines), size)]
        arrivals = [midnight] * len(files)
        if number % 2:
            torn = random.randrange(size)
            files[0][torn] = files[0][torn][: random.randrange(40, 120)]
        if number == 2:
            # After a failed write, Flume sends the last batch again.
            files[2] = files[1][-100:] + files[2]
        if number == 1:
            # An agent was down, and its file arrives three days late.
            arrivals[-1] = midnights[4]
        for part, (arrival, content) in enumerate(zip(arrivals, files, strict=True)):
            name = f"{arrival:%Y-%m-%d}/FlumeData.{int(midnight.timestamp()) * 1000 + part}"
            write_lines(folder / name, content)


def write_blog_logs(folder: Path, random: Random, midnights: Sequence[datetime]) -> None:
    """logrotate's layout: the newest day plain, and older ones gzipped."""
    blog = Site("blog.example.com", "The blog", "technology", ("posts", "notes"), 30_000, 15)
    for age, midnight in enumerate(reversed(midnights)):
        lines = []
        for moment in sorted(_moment(random, midnight, blog) for _ in range(BLOG_REQUESTS_PER_DAY)):
            campaign = "?utm_source=newsletter" if random.random() < 0.1 else ""
            lines.append(
                f"203.0.113.{random.randrange(1, 200)} - - [{moment:%d/%b/%Y:%H:%M:%S %z}] "
                f'"GET {pick_page(random, blog)}{campaign} HTTP/1.1" 200 {_size(random, blog)} '
                f'"-" "{random.choice(HANDSETS)[1]}"'
            )
        write_lines(folder / (f"access.log.{age}.gz" if age else "access.log"), lines)


def write_lines(path: Path, lines: Sequence[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    text = "".join(f"{line}\n" for line in lines).encode()
    path.write_bytes(gzip.compress(text, mtime=0) if path.suffix == ".gz" else text)


def _gateway_day(
    random: Random, people: Sequence[Subscriber], midnight: datetime
) -> Iterator[tuple[datetime, str]]:
    for person in random.choices(people, [each.appetite for each in people], k=VISITS_PER_DAY):
        site = random.choice(person.favourites if random.random() < FAVOURITE_SHARE else SITES)
        moment = _moment(random, midnight, site)
        yield moment, _gateway_line(random, person, moment, site, pick_page(random, site), 1)
        # A page pulls in its style sheets and scripts within moments.
        for asset in random.sample(["site.css", "app.js", "logo.png"], random.randrange(3)):
            moment += timedelta(milliseconds=random.randrange(30, 600))
            yield moment, _gateway_line(random, person, moment, site, f"/static/{asset}", 0.01)


def _gateway_line(
    random: Random, person: Subscriber, moment: datetime, site: Site, path: str, weight: float
) -> str:
    fields = dict.fromkeys(range(49), "0") | dict.fromkeys((13, 14, 29), "")
    fields |= dict.fromkeys(range(4), f"{moment.timestamp():.3f}")
    fields |= {6: person.phone, 8: person.device_id, 9: random.choice("1222")}
    fields |= {12: str(person.area), 15: str(person.cell), 16: person.client_ip, 21: "cmnet"}
    fields |= {27: site.host, 28: f"http://{site.host}{path}", 30: person.user_agent}
    fields |= {31: "GET", 32: "200", 33: str(random.randrange(300, 1500))}
    fields[34] = str(round(_size(random, site) * weight))
    return "\t".join(fields.values())


def _moment(random: Random, midnight: datetime, site: Site) -> datetime:
    # Stopping short of midnight leaves room for the page's assets on the same day.
    return midnight + timedelta(hours=random.gauss(site.peak_hour, 3) % 23.99)


def _size(random: Random, site: Site) -> int:
    return round(site.typical_bytes * random.lognormvariate(0, 0.5))
