"""An Apache log and its ranking, worked out in plain Python."""

import os
from collections import Counter, defaultdict
from datetime import datetime, timedelta
from random import Random
from zoneinfo import ZoneInfo

from tests.support import SAMPLES, sample

HOST = "semicomplete.com"
RANKING = """
select dt, traffic_rank, url, requests, subscribers, total_bytes, is_head from marts.url_traffic
"""


def apache_log():
    """The real sample or, on a laptop that lacks it, a generated log of the same days."""
    if os.environ.get("CI") or (SAMPLES / "apache_combined.log").exists():
        return sample("apache_combined.log").read_text()
    random, start = Random(1), datetime(2015, 5, 17, 10)
    return "".join(
        f"10.0.0.{random.randrange(200)} - - "
        f"[{start + timedelta(seconds=30 * n):%d/%b/%Y:%H:%M:%S} +0000] "
        f'"GET /{int(500 ** random.random())} HTTP/1.1" 200 {random.randrange(10**5)} "-" "curl"\n'
        for n in range(10_000)
    )


def expected_ranking(zone):
    """The rows of `RANKING`, in order."""
    requests, sizes, clients = Counter(), defaultdict(Counter), defaultdict(set)
    for line in apache_log().splitlines():
        if not line.endswith('"'):
            continue
        client, _, _, time, offset, _, target, _, _, size = line.split(" ")[:10]
        moment = datetime.strptime(time + offset, "[%d/%b/%Y:%H:%M:%S%z]")
        day = str(moment.astimezone(ZoneInfo(zone)).date())
        path, _, query = target.partition("#")[0].partition("?")
        query = "&".join(part for part in query.split("&") if not part.startswith("utm_"))
        url = f"http://{HOST}{path}" + (f"?{query}" if query else "")
        requests[day, url] += 1
        sizes[day][url] += 0 if size == "-" else int(size)
        clients[day, url].add(client)

    ranking = []
    for day, of_day in sorted(sizes.items()):
        carried = 0
        for rank, (url, size) in enumerate(sorted(of_day.items(), key=lambda e: (-e[1], e[0])), 1):
            is_head = carried * 5 < of_day.total() * 4
            ranking.append(
                (day, rank, url, requests[day, url], len(clients[day, url]), size, is_head)
            )
            carried += size
    return ranking
