"""The site marts of the real blog's log, worked out in plain Python."""

import re
from collections import Counter, defaultdict
from datetime import datetime, timedelta
from functools import cache
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

from crawleruseragents import CRAWLER_USER_AGENTS_DATA, is_crawler
from ua_parser import parse_os, parse_user_agent

from tests.apache_sample import HOST
from tests.support import sample

LINE = re.compile(r'(\S+) \S+ \S+ \[(.*?)\] "(\S+) (\S+) \S+" (\d+) (\S+) "(.*)" "(.*)"')
# The kinds of file that this log has.
FILE = re.compile(
    r"(?i)\.(css|js|png|jpe?g|gif|ico|svg|ttf|woff|eot|swf|pdf|txt|gz|bz2|zip|jar|deb|rpm|gem|exe"
    r"|doc|sh|conf|log|patch|diff|xml|xsl)$"
)
SEARCH = re.compile(
    r"(?:www\.|images\.|encrypted\.)?google\.[a-z.]+|.*\b(?:bing|duckduckgo|baidu)\.com|.*search\.yahoo\.com|yandex\.ru"
)
SOCIAL = {"t.co", "www.reddit.com", "www.facebook.com", "plus.url.google.com"}

is_listed = cache(is_crawler)


def read_requests():
    """In the order of the file, without its one torn line."""
    lines = map(LINE.fullmatch, sample("apache_combined.log").read_text().splitlines())
    return [_request(*line.groups()) for line in lines if line]


def _request(client, time, method, target, status, size, referrer, agent):
    at = datetime.strptime(time, "%d/%b/%Y:%H:%M:%S +0000")
    path, _, query = target.partition("#")[0].partition("?")
    params, status = parse_qs(query), int(status)
    is_robot = agent == "-" or is_listed(agent)
    is_feed = params.get("flav", [""])[0].startswith(("rss", "atom")) or path.endswith("/feed")
    is_answered = method == "GET" and (status // 100 == 2 or status == 304)
    return SimpleNamespace(
        dt=str(at.date()),
        at=at,
        visitor=(client, agent),
        agent=agent,
        path=path,
        params=params,
        status=status,
        size=0 if size == "-" else int(size),
        referrer=None if referrer == "-" else referrer,
        is_robot=is_robot,
        is_answered=is_answered,
        is_view=is_answered and not (is_robot or is_feed or FILE.search(path)),
    )


def grouped(items, key):
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups.items()


def sessions_of(views):
    sessions = []
    for _, theirs in grouped(sorted(views, key=lambda v: v.at), lambda v: (v.dt, v.visitor)):
        for before, view in zip([None, *theirs], theirs, strict=False):
            if not before or view.at - before.at > timedelta(minutes=30):
                sessions.append([])
            sessions[-1].append(view)
    return sessions


def origin(view):
    """The channel, the referrer's host and the campaign."""
    host = urlsplit(view.referrer or "").hostname
    host = None if host in (HOST, f"www.{HOST}") else host
    if {"utm_source", "utm_medium", "utm_campaign"} & view.params.keys():
        return "campaign", host, view.params.get("utm_campaign", [None])[0]
    if host is None:
        return "direct", None, None
    return (
        "search" if SEARCH.fullmatch(host) else "social" if host in SOCIAL else "referral",
        host,
        None,
    )


@cache
def client(agent):
    browser, system = (getattr(p(agent), "family", "Other") for p in (parse_user_agent, parse_os))
    if "iPad" in agent or (system == "Android" and not re.search("Mobi|Dalvik", agent)):
        return browser, system, "tablet"
    if system in ("iOS", "Android") or re.search("Mobi|MIDP|Opera Mini", agent):
        return browser, system, "mobile"
    is_desktop = system != "Other" or "X11" in agent
    return browser, system, "desktop" if is_desktop else "other"


@cache
def robot_kind(agent):
    """That of the list's pattern which the agent has first."""
    found = ((re.search(each["pattern"], agent), each) for each in _patterns_in_use())
    matches = [(m.start(), -m.end(), each["tags"]) for m, each in found if m]
    kinds = {"search-engine": "search", "feed-reader": "feed", "monitoring": "monitor"}
    kinds |= dict.fromkeys(["http-library", "browser-automation", "scanner"], "tool")
    return kinds.get(min(matches)[2][0], "other") if matches else "other"


@cache
def _patterns_in_use():
    agents = "\n".join({r.agent for r in read_requests() if r.is_robot})
    return [each for each in CRAWLER_USER_AGENTS_DATA if re.search(each["pattern"], agents, re.M)]


def routes_of(requests):
    """Each day and path with its route, of which a day has the 200 busiest."""
    routes = {}
    for dt, of_day in grouped(requests, lambda r: r.dt):
        folded = {
            r.path: "/".join(":id" if part.isdigit() else part for part in r.path.split("/"))
            for r in of_day
        }
        counts = Counter(folded[r.path] for r in of_day)
        kept = set(sorted(counts, key=lambda route: (-counts[route], route))[:200])
        routes |= {(dt, p): route if route in kept else "(other)" for p, route in folded.items()}
    return routes


def expected_marts():
    """Queries, each with its rows in any order."""
    requests = read_requests()
    views = [r for r in requests if r.is_view]
    sessions, routes = sessions_of(views), routes_of(requests)
    entries, exits = (Counter((s[n].dt, s[n].path) for s in sessions) for n in (0, -1))

    def visitors(some):
        return len({each.visitor for each in some})

    def errors(some):
        return [sum(r.status // 100 == kind for r in some) for kind in (4, 5)]

    def day(dt, some):
        seen, theirs = [r for r in some if r.is_view], [s for s in sessions if s[0].dt == dt]
        visits = len(seen), visitors(seen), len(theirs), sum(len(s) == 1 for s in theirs)
        robots, size = sum(r.is_robot for r in some), sum(r.size for r in some)
        return dt, HOST, len(some), robots, *visits, *errors(some), size

    def commonest_referrer(some):
        counts = Counter(r.referrer for r in some if r.referrer)
        return min(counts, key=lambda referrer: (-counts[referrer], referrer), default=None)

    return {
        "* from marts.site_traffic": [day(*each) for each in grouped(requests, lambda r: r.dt)],
        "count(distinct visitor_id), count(distinct session_id) from marts.page_views": [
            (visitors(views), len(sessions))
        ],
        "event_time, path, page_no, referrer, referrer_host, campaign, browser, os, device, "
        "country from marts.page_views": [
            (v.at, v.path, n, v.referrer, *origin(v)[1:], *client(v.agent), None)
            for session in sessions
            for n, v in enumerate(session, 1)
        ],
        "start_time, length_seconds, page_views, entry_path, exit_path, channel, referrer_host, "
        "campaign from marts.sessions": [
            (s[0].at, (s[-1].at - s[0].at).seconds, len(s), s[0].path, s[-1].path, *origin(s[0]))
            for s in sessions
        ],
        "* exclude host from marts.page_traffic": [
            (*key, len(some), visitors(some), entries[key], exits[key])
            for key, some in grouped(views, lambda v: (v.dt, v.path))
        ],
        "* exclude host from marts.referrer_traffic": [
            (*key, len(some), visitors(some))
            for key, some in grouped((s[0] for s in sessions), lambda v: (v.dt, *origin(v)))
        ],
        "* exclude host from marts.client_traffic": [
            (*key, None, len(some), visitors(some))
            for key, some in grouped(views, lambda v: (v.dt, *client(v.agent)))
        ],
        "dt, kind, sum(requests), sum(total_bytes) from marts.robot_traffic group by all": [
            (*key, len(some), sum(r.size for r in some))
            for key, some in grouped(
                (r for r in requests if r.is_robot), lambda r: (r.dt, robot_kind(r.agent))
            )
        ],
        "robot, sum(requests) from marts.robot_traffic "
        "where robot in ('bingbot', 'Googlebot-Image', 'Tiny Tiny RSS') group by all": [
            (name, sum(name in r.agent for r in requests))
            for name in ("bingbot", "Googlebot-Image", "Tiny Tiny RSS")
        ],
        "* exclude host from marts.error_traffic": [
            (*key, len(some), commonest_referrer(some))
            for key, some in grouped(
                (r for r in requests if r.status >= 400), lambda r: (r.dt, r.status, r.path)
            )
        ],
        "* exclude host from marts.endpoint_health": [
            (*key, len(some), *errors(some), None, None, None)
            for key, some in grouped(requests, lambda r: (r.dt, r.at.hour, routes[r.dt, r.path]))
        ],
    }
