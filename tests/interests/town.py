"""A small town's traffic, and its interests worked out in plain Python."""

from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from random import Random
from typing import NamedTuple

from xxhash import xxh3_128_hexdigest

from logpond.catalog.rules import Rule
from logpond.knowledge.rule_base import save_rules
from tests.support import deliver, make_project

DAYS = ["2024-03-01", "2024-03-02", "2024-03-03", "2024-03-04"]
THIN_WITHIN = timedelta(seconds=2)
BYTES_WEIGHT = 0.25
SAMPLE_PER_DAY = 600

QUOTED = "kids' {{ tv }}"
SITES = {"v.cn": "video", "n.cn": "news", "k.cn": QUOTED, "h.cn": "Health > Clinics", "x.cn": None}
# A part of some sites' traffic goes to other hosts, chosen by size.
SECTIONS = {("v.cn", 0): "vf.cn", ("n.cn", 0): "nf.cn", ("n.cn", 1): "np.cn", ("v.cn", 1): "vn.cn"}
LABELS = SITES | {host: SITES[site] for (site, _), host in SECTIONS.items()}
TOPICS = {
    "vf.cn": "Football",
    "nf.cn": "football",
    "np.cn": "politics",
    "vn.cn": "news",
    "k.cn": "动画 短片",
    "h.cn": "diet",
}
REGIONS = {"north": "Hebei", "south": "hunan"}
PEOPLE = [f"1370000{n:04d}" for n in range(40)]
OPTED_OUT = PEOPLE[5]
# What each occupation mostly visits. The last ten people are not in the users file.
LEANINGS = {"student": "v.cn", "clerk": "n.cn", "o'clock man": "k.cn"}
OCCUPATIONS = {phone: list(LEANINGS)[n % 3] for n, phone in enumerate(PEOPLE[:30])}

# Only the northern gateway logs a device.
FIELDS = ["event_time", "subscriber", "host", "down_bytes", "cell", "user_agent", "device_id"]


class Request(NamedTuple):
    at: datetime
    source: str
    subscriber: str
    host: str
    size: int
    cell: str = ""
    agent: str = ""
    device: str = ""

    @property
    def dt(self):
        return str(self.at.date())

    @property
    def line(self):
        cells = [round(self.at.timestamp() * 1000), *self[2:]]
        return "\t".join(map(str, cells if self.source == "north" else cells[:-1]))


def _bursts(random, day):
    for _ in range(300):
        phone = random.choice(PEOPLE)
        source = random.choice(list(REGIONS))
        at = datetime.fromisoformat(day).replace(tzinfo=UTC)
        at += timedelta(seconds=random.randrange(86_000))
        for _ in range(random.randint(1, 4)):
            leaning = LEANINGS.get(OCCUPATIONS.get(phone), "n.cn")
            yield Request(
                at,
                source,
                subscriber=phone if random.random() < 0.95 else "",
                host=leaning if random.random() < 0.6 else random.choice(list(SITES)),
                size=random.randrange(10**6),
                cell=random.choice(["A-1", "b-2", "c-3", ""]),
                agent=random.choice(["An iPad", "An iPad Mini", "Lynx", ""]),
                device=random.choice(["860010010", "860010019", "350000001", ""] * 3)
                if source == "north"
                else "",
            )
            at += timedelta(milliseconds=random.choice([0, 1500, 2000, 2001, 9000]))


def _in_section(request):
    return request._replace(host=SECTIONS.get((request.host, request.size % 4), request.host))


def _requests():
    random, midnight = Random(6), datetime(2024, 3, 3, tzinfo=UTC)
    return [
        *(_in_section(request) for day in DAYS for request in _bursts(random, day)),
        # A second apart, but on two days.
        Request(midnight - timedelta(seconds=1), "south", "owl", "v.cn", 0),
        Request(midnight, "south", "owl", "n.cn", 0),
    ]


REQUESTS = _requests()


def write_settings(folder, **interests):
    def layout(names):
        fields = {name: index for index, name in enumerate(names)}
        plain = {"dataset": "http", "kind": "delimited", "delimiter": "\t"}
        return plain | {"time_formats": ["epoch_milliseconds"], "fields": fields}

    defaults = {"bytes_weight": BYTES_WEIGHT, "sample_per_day": SAMPLE_PER_DAY, "min_leaf": 10}
    return make_project(
        folder,
        country="CN",
        formats={"north": layout(FIELDS), "south": layout(FIELDS[:-1])},
        sources={s: {"format": s, "path": f"logs/{s}", "region": r} for s, r in REGIONS.items()},
        reference={name: f"{name}.csv" for name in ("users", "devices", "cells", "opt_out")},
        interests=defaults | interests,
    )


def write_project(folder):
    """Each reference file repeats a key, or has keys that overlap."""
    project = write_settings(folder)
    for source in REGIONS:
        deliver(project, f"logs/{source}/log", [r.line for r in REQUESTS if r.source == source])
    users = [f"86{phone},{phone[-2:]},{job.title()}" for phone, job in OCCUPATIONS.items()]
    deliver(project, "users.csv", ["Phone,Age,Occupation", f"{PEOPLE[0]},99,pilot", *users])
    deliver(project, "cells.csv", ["cell,place", "a-1,campus", "A-1,campus", "B-2,station"])
    devices = ["86001001,,phone", "860010019,,router", ",ipad,tablet", ",iPad Mini,small tablet"]
    deliver(project, "devices.csv", ["device_id,user_agent,kind", *devices])
    deliver(project, "opt_out.csv", [f"+86 {OPTED_OUT[:3]}-{OPTED_OUT[3:]}"])
    rules = [Rule(host, label, topic=TOPICS.get(host)) for host, label in LABELS.items() if label]
    save_rules(project.catalog, rules)
    return project


def line_hash(request):
    return xxh3_128_hexdigest(request.line.encode())


def fates():
    """Each request, with the column of `behaviour_steps` that counts it."""
    previous = {}
    for request in sorted(REQUESTS, key=lambda each: (each.at, line_hash(each))):
        if not request.subscriber:
            yield request, "no_subscriber"
            continue
        if request.source == "north" and not request.device:
            yield request, "no_device"
            continue
        before = previous.get((request.dt, request.subscriber))
        previous[request.dt, request.subscriber] = request.at
        if before and request.at - before <= THIN_WITHIN:
            yield request, "thinned"
        elif request.subscriber == OPTED_OUT:
            yield request, "opted_out"
        elif request.host == "h.cn":
            yield request, "sensitive_visits"
        else:
            yield request, "labelled_visits" if LABELS[request.host] else "unlabelled_visits"


def context(request):
    job = OCCUPATIONS.get(request.subscriber)
    by_id = {"860010010": "phone", "860010019": "router"}
    by_agent = {"An iPad": "tablet", "An iPad Mini": "small tablet"}
    return {
        "event_hour": request.at.hour,
        "event_weekday": request.at.isoweekday(),
        "region": REGIONS[request.source],
        "place": {"A-1": "campus", "b-2": "station"}.get(request.cell),
        "age": float(request.subscriber[-2:]) if job else None,
        "occupation": job,
        "device_kind": by_id.get(request.device) or by_agent.get(request.agent),
    }


def scored(keyed_requests, whole):
    """Visits, bytes and score for each key. A key's first `whole` parts say whose share it is."""
    sizes, all_visits, all_bytes = defaultdict(list), Counter(), Counter()
    for key, request in keyed_requests:
        sizes[key].append(request.size)
        all_visits[key[:whole]] += 1
        all_bytes[key[:whole]] += request.size
    found = {}
    for key, each in sizes.items():
        by_visits = len(each) / all_visits[key[:whole]]
        by_bytes = sum(each) / all_bytes[key[:whole]] if all_bytes[key[:whole]] else by_visits
        found[key] = len(each), sum(each), by_visits + BYTES_WEIGHT * (by_bytes - by_visits)
    return found
