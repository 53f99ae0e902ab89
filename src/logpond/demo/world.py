"""The made-up sites and people that the demo's logs are about."""

from dataclasses import dataclass
from itertools import accumulate
from random import Random

from logpond.catalog.rules import Rule

SUBSCRIBERS = 400
PAGES_PER_SITE = 120


@dataclass(frozen=True)
class Site:
    host: str
    name: str
    category: str
    sections: tuple[str, ...]
    typical_bytes: int
    # The local hour at which it is busiest.
    peak_hour: int
    has_rule: bool = True


# Names under .example are reserved, so none of these can be anyone's real site.
SITES = (
    Site("v.kanpian.example", "看片网", "video", ("drama", "variety", "film"), 900_000, 21),
    Site("news.meiri.example", "每日新闻", "news", ("world", "sport", "finance"), 60_000, 8),
    Site("m.haogou.example", "好购商城", "shopping", ("phones", "clothes", "food"), 120_000, 13),
    Site("music.tingge.example", "听歌", "music", ("pop", "folk", "live"), 450_000, 18),
    Site(
        "book.shuxiang.example", "书香小说", "novels", ("wuxia", "romance", "history"), 25_000, 23
    ),
    Site("play.youle.example", "游乐园", "games", ("puzzle", "cards", "strategy"), 200_000, 20),
    Site("www.duanpian.example", "短片", "video", ("funny", "pets"), 700_000, 22, has_rule=False),
    Site(
        "www.qiumi.example", "球迷之家", "sport", ("football", "tennis"), 80_000, 19, has_rule=False
    ),
    Site(
        "trip.yuanxing.example", "远行", "travel", ("trains", "hotels"), 90_000, 12, has_rule=False
    ),
    Site("www.jiankang.example", "健康在线", "health", ("sleep", "diet"), 40_000, 10),
)

HANDSETS = (
    ("86001001", "Mozilla/5.0 (Linux; Android 13; HUAWEI NOH-AN00) Mobile Safari/537.36"),
    ("86002002", "Mozilla/5.0 (Linux; Android 12; Xiaomi M2102K1C) Mobile Safari/537.36"),
    ("35003003", "Mozilla/5.0 (iPhone; CPU iPhone OS 17_3 like Mac OS X) Mobile/15E148"),
    ("35004004", "Mozilla/5.0 (iPad; CPU OS 16_6 like Mac OS X) Mobile/15E148"),
)

# Each occupation's ages, its education, and the categories that it leans towards.
OCCUPATIONS: dict[str, tuple[range, str, tuple[str, ...]]] = {
    "student": (range(17, 25), "secondary", ("games", "music")),
    "office worker": (range(23, 56), "university", ("news", "travel")),
    "driver": (range(25, 58), "secondary", ("novels", "sport")),
    "shopkeeper": (range(25, 62), "college", ("shopping", "video")),
    "retired": (range(58, 80), "primary", ("news", "health")),
}
# How much likelier a site is to be a favourite of those who lean towards it.
LEANING = 12

_ZIPF = list(accumulate(1 / rank for rank in range(1, PAGES_PER_SITE + 1)))


@dataclass(frozen=True)
class Subscriber:
    phone: str
    device_id: str
    user_agent: str
    client_ip: str
    area: int
    cell: int
    favourites: tuple[Site, ...]
    # How many visits they make, against the others.
    appetite: float
    age: int
    gender: str
    occupation: str
    education: str


def make_subscribers(random: Random) -> list[Subscriber]:
    people = []
    for number in range(SUBSCRIBERS):
        type_code, user_agent = random.choice(HANDSETS)
        occupation = random.choice(list(OCCUPATIONS))
        ages, education, leanings = OCCUPATIONS[occupation]
        if "iPad" in user_agent:
            leanings += ("video",)
        popularity = [
            (LEANING if site.category in leanings else 1) / rank
            for rank, site in enumerate(SITES, start=2)
        ]
        people.append(
            Subscriber(
                # No operator hands out numbers that start with 100.
                phone=f"86100{number:08d}",
                device_id=f"{type_code}{number:07d}",
                user_agent=user_agent,
                client_ip=f"10.184.{number // 250}.{number % 250 + 1}",
                area=14000 + number % 4,
                cell=20000 + number % 24,
                favourites=tuple(random.choices(SITES, popularity, k=2)),
                appetite=random.lognormvariate(0, 0.8),
                age=random.choice(ages),
                gender=random.choice(["female", "male"]),
                occupation=occupation,
                education=education,
            )
        )
    return people


def pick_page(random: Random, site: Site) -> str:
    """A page's path. The nth most popular is asked for 1/n as often as the first."""
    (rank,) = random.choices(range(1, PAGES_PER_SITE + 1), cum_weights=_ZIPF)
    return f"/{site.sections[rank % len(site.sections)]}/{rank}.html"


def rules() -> list[Rule]:
    """Domain rules for most sites, and a few finer ones that outrank them."""
    by_domain = [
        Rule(site.host.partition(".")[2], site.category, site.name)
        for site in SITES
        if site.has_rule
    ]
    return [
        *by_domain,
        Rule("news.meiri.example/sport/*", "sport", "每日新闻"),
        Rule("news.meiri.example/finance/*", "finance", "每日新闻"),
        Rule("v.kanpian.example/variety/1.html", "video", "看片网", "周末歌会"),
        Rule("blog.example.com", "technology", "The blog"),
        Rule("shop.example.com", "shopping", "The shop"),
    ]
