"""A long and troubled history, put straight into the warehouse: dbt would take minutes over it."""

from datetime import date
from itertools import accumulate
from random import Random

from logpond.base.days import shift
from logpond.catalog.checks import CheckResult, save_results
from logpond.catalog.days import Audit, Publication, Verdict
from logpond.catalog.partitions import DataFile, StagedFile
from logpond.pipeline.run import land
from logpond.warehouse.change import change_warehouse
from logpond.warehouse.parquet import frame_of, write_frame
from tests.support import deliver, flow_lines, flow_project

LAST_DAY = "2024-03-20"
FAILED, ACCEPTED, WARNED, STALE = (shift(LAST_DAY, -back) for back in (1, 3, 5, 0))
PHONE = "13912345678"
MARKUP = "</script><img src=x onerror=window.ran=1><script>window.ran=1</script>"
LINK = '<a href="x">视频</a>'
CATEGORIES = ["视频", "新闻", "购物", LINK, "音乐", "小说", "游戏", "体育", "财经", "旅游", None]
REGIONS = ["河南", "山东", "江苏", None]
URLS = [
    "http://v.kanpian.example/综艺/周末歌会.html",
    f"http://a.example/{MARKUP}",
    f"http://pay.example/bill?msisdn={PHONE}",
    "http://cdn.example/" + "long" * 60,
    *(f"http://news.example/{n}.html" for n in range(60)),
]


def make_history(folder, length):
    """`length` days up to LAST_DAY, with a failed, an accepted, a warned and a stale one."""
    project = flow_project(folder, timezone="Asia/Shanghai")
    days = [shift(LAST_DAY, -back) for back in reversed(range(length))]
    lines = [line for day in days for line in flow_lines(day, 3)]
    deliver(project, f"logs/from-{PHONE}.log", [*lines, f"torn\t+86 139-1234-5678\t{MARKUP}"])
    land(project)
    with change_warehouse(project, days) as change:
        results = []
        for dt in sorted(set(days) - {STALE}):
            results += _results(dt)
            change.days["http", dt] = judged(change.days["http", dt])
            for table, rows in mart_rows(dt).items() if dt != FAILED else ():
                change.replace(table, dt, [staged(project, table, dt, rows)])
        with change.commit() as db:
            save_results(db, 1, results)
    return project


def mart_rows(dt):
    random, day = Random(dt), date.fromisoformat(dt)
    busy = (day.toordinal() - 738_000) * (1.3 if day.weekday() > 4 else 1) * random.uniform(9, 11)
    traffic = [
        {"event_hour": hour, "region": region, "category": category, "subscribers": 1}
        | {"requests": (n := int(busy * (hour + 4) / (c + 1 if category else 2) / (r + 1)))}
        | {"total_bytes": n * 700_000}
        for hour in range(0, 24, 3)
        for r, region in enumerate(REGIONS)
        for c, category in enumerate(CATEGORIES)
    ]
    sizes = [int(busy * 10**7 / rank) for rank in range(1, len(URLS) + 1)]
    ranking = [
        {"url": url, "host": "", "requests": size // 10**6, "subscribers": 1, "up_bytes": 0}
        | {"down_bytes": size, "total_bytes": size, "traffic_rank": rank}
        | {"cumulative_share": so_far / sum(sizes), "is_head": so_far - size < 0.8 * sum(sizes)}
        for rank, (url, size, so_far) in enumerate(
            zip(URLS, sizes, accumulate(sizes), strict=True), 1
        )
    ]
    recognised = day.toordinal() % 500 / 2500
    coverage = [
        {"label_source": source, "requests": int(share * 1000), "total_bytes": int(share * 10**9)}
        | {"request_share": share, "byte_share": share}
        for source, share in (("rule", 0.7), ("instance", recognised), ("none", 0.3 - recognised))
    ]
    return {
        "marts.category_traffic": traffic,
        "marts.url_traffic": ranking,
        "marts.label_coverage": coverage,
    }


def _results(dt):
    check = {"build": 1, "dataset": "http", "dt": dt}
    if dt in (FAILED, ACCEPTED):
        expected = "At most 2% of a source's records are rejects."
        seen = f"source gw, rejected 12345678, subscriber {PHONE}, url {MARKUP}"
        check |= {"name": "too_many_rejects", "outcome": "failed"}
    elif dt == WARNED:
        expected, seen = "Near the week before.", "source gw, volume_ratio 0.0001234"
        check |= {"name": "unusual_volume", "outcome": "warned"}
    else:
        return []
    return [CheckResult(**check, expected=expected, observed=seen)]


def judged(day):
    version = {"build": 1, "landed_version": day.landed_version}
    failed = [result.name for result in _results(day.dt) if result.outcome == "failed"]
    counts = dict.fromkeys(["records_read", "rows_landed", "rows_published"], 3)
    publication = Publication(
        **version,
        published_at=0,
        reference_versions={},
        audit=[Audit(source="gw", **counts, rejected=0, skipped=0, erased=0, duplicates=0)],
        accepted=f"Agreed with 王芳 on {PHONE}" if failed else None,
    )
    return day.changed(
        verdict=Verdict(**version, settings="", failed_checks=failed),
        publication=None if day.dt == FAILED else publication,
    )


def staged(project, name, dt, rows):
    table, folder = project.tables[name], f"_staging/{name}/{dt}"
    with project.storage.writing(folder) as local:
        file = DataFile(name=write_frame(frame_of(table, rows), local), layout=table.layout)
    return StagedFile(table_name=name, dt=dt, path=f"{folder}/{file.name}", file=file)
