"""A week of an article app, a search form, calls and other network logs, all small."""

import json
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from random import Random

from logpond.demo.traffic import write_lines
from logpond.demo.world import SITES, Subscriber

# Few enough people that the same ones meet again.
CAST = 30
RECORDS_PER_DAY = 40

# How often a reader clicks what each algorithm shows.
_CLICK_RATES = {"C1": 0.1, "C2": 0.25}
# How often each field of a form is filled in. Nobody uses FAX.
_FORMS = {
    "FIND_ORDER": {"ORDERNO": 0.7, "STATUS": 0.5, "OFFICE": 0.2, "FAX": 0},
    "FIND_CUSTOMER": {"NAME": 0.8, "PHONE": 0.3, "POSTCODE": 0.03},
}
_SURNAMES, _GIVEN_NAMES = "赵钱孙李周吴", "伟芳敏静磊"

# Gives the lines for what a person does at a moment, perhaps with a friend.
Writer = Callable[[Random, Subscriber, Subscriber, datetime], Iterator[str]]


def write_samples(
    folder: Path, random: Random, people: Sequence[Subscriber], midnights: Sequence[datetime]
) -> None:
    """Write a log for each dataset but `http`, and the contacts, into the project `folder`."""
    cast = people[:CAST]
    for name, (header, writer) in _LOGS.items():
        for midnight in midnights:
            lines = [header] if header else []
            # The last ten minutes are left for what follows from a record.
            for second in sorted(random.sample(range(7 * 3600, 86400 - 600), RECORDS_PER_DAY)):
                number = random.randrange(len(cast))
                friend = cast[(number + random.choice([1, 1, 1, -1, 2, 7])) % len(cast)]
                lines += writer(random, cast[number], friend, midnight + timedelta(seconds=second))
            write_lines(folder / "logs" / name / f"{midnight:%Y-%m-%d}.log", lines)
    names = (surname + given for surname in _SURNAMES for given in _GIVEN_NAMES)
    contacts = [f"{person.phone}\t{name}" for person, name in zip(cast[:-2], names, strict=False)]
    write_lines(folder / "contacts.tsv", ["phone\tname", *contacts])


def _app_visit(random: Random, person: Subscriber, _: Subscriber, at: datetime) -> Iterator[str]:
    algorithm = random.choice(list(_CLICK_RATES))

    def line(action: str, article: object, after_s: int, channel: int, read_ms: str = "") -> str:
        user = str(int(person.phone[-4:]) + 1)
        param = {"action": action, "userId": user, "articleId": str(article)}
        record = {
            "actionTime": f"{at + timedelta(seconds=after_s):%Y-%m-%d %H:%M:%S}",
            "readTime": read_ms,
            "channelId": channel,
            "param": param | {"algorithmCombine": algorithm},
        }
        return json.dumps(record, separators=(",", ":"))

    shown, channel = random.sample(range(501, 521), 4), random.choice([0, 0, 12, 18])
    yield line("exposure", shown, 0, channel)
    for article in shown:
        if random.random() < _CLICK_RATES[algorithm]:
            yield line("click", article, 5, channel)
            yield line("read", article, 200, channel, str(random.randrange(1000, 180_000)))
            for action in ("collect", "share"):
                if random.random() < 0.2:
                    yield line(action, article, 210, channel)


def _search(random: Random, _: Subscriber, __: Subscriber, at: datetime) -> Iterator[str]:
    def line(level: str, logger: str, message: str) -> str:
        thread = "[ACTIVE] ExecuteThread: '3' for queue: 'weblogic.kernel.Default (self-tuning)'"
        uptime = (at.hour * 3600 + at.minute * 60 + at.second) * 1000
        return f"{uptime} [{thread}] {level} {logger}  {at:%d %b %Y %H:%M:%S},045 - {message}"

    form = random.choice(list(_FORMS))
    criteria = [field for field, share in _FORMS[form].items() if random.random() < share]
    yield line("DEBUG", "com.example.SearchLog", "-".join([form, *criteria]))
    if random.random() < 0.1:
        yield line("ERROR", "com.example.OrderStore", "The query timed out")
        yield "\tat com.example.OrderStore.find(OrderStore.java:88)"


def _call(random: Random, person: Subscriber, other: Subscriber, at: datetime) -> Iterator[str]:
    seconds = int(random.expovariate(1 / 150))
    yield f"{person.phone}\t{other.phone}\t{at:%Y%m%d%H%M%S}\t{seconds:04d}"


def _connection(random: Random, person: Subscriber, _: Subscriber, at: datetime) -> Iterator[str]:
    server, seconds = f"198.51.100.{random.randrange(1, 20)}", random.uniform(0.05, 30)
    sizes = f"{random.randrange(200, 3000)}\t{random.randrange(500, 900_000)}"
    yield f"{at.timestamp():.6f}\t{person.client_ip}\t{server}\t443\ttcp\t{seconds:.6f}\t{sizes}"


def _lookup(random: Random, person: Subscriber, _: Subscriber, at: datetime) -> Iterator[str]:
    (code,) = random.choices(["NOERROR", "NXDOMAIN", "-"], [18, 1, 1])
    yield f"{at.timestamp():.6f}\t{person.client_ip}\t{random.choice(SITES).host}\tA\t{code}"


def _message(random: Random, person: Subscriber, other: Subscriber, at: datetime) -> Iterator[str]:
    size = random.randrange(8_000, 300_000)
    yield f"{at:%Y-%m-%d %H:%M:%S}|{person.phone}|{other.phone}|sent|image/jpeg|{size}"


def _zeek_header(names: str) -> str:
    return "\t".join(["#fields", "ts", "id.orig_h", *names.split()])


_LOGS: dict[str, tuple[str | None, Writer]] = {
    "app": (None, _app_visit),
    "search": (None, _search),
    "calls": (None, _call),
    "conn": (_zeek_header("id.resp_h id.resp_p proto duration orig_bytes resp_bytes"), _connection),
    "dns": (_zeek_header("query qtype_name rcode_name"), _lookup),
    "mms": (None, _message),
}
