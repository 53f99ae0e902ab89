"""`logpond forget` on the demo. The tests share one erasure."""

import json
import shutil
import sqlite3
from types import SimpleNamespace

import polars as pl
import pytest

from logpond.api.project import Project
from logpond.pipeline.run import after_publishing, land
from tests.support import deliver, logpond, marts, query, resettled, rows

pytestmark = pytest.mark.xdist_group("forget")

EXPORTED = "subscriber_traffic"


def files_holding(project, phone):
    """Every Parquet file in the warehouse, current or not, with the number in any text."""
    holds = pl.any_horizontal(False, pl.col(pl.String).str.contains(phone)).any()
    files = (project.root / "warehouse/_versions").rglob("*.parquet")
    return [file for file in files if pl.read_parquet(file).select(holds).item()]


def exported(project, phone):
    with sqlite3.connect(project.root / "bi.db") as db:
        return db.execute(f"select dt from {EXPORTED} where subscriber = ?", [phone]).fetchall()


@pytest.fixture(scope="module")
def erasure(demo, tmp_path_factory):
    folder = shutil.copytree(demo.root, tmp_path_factory.mktemp("forget") / "p", symlinks=True)
    exports = {"bi": {"url": "sqlite:///bi.db", "tables": [EXPORTED]}}
    project = resettled(Project(folder), exports=exports)
    ((phone,),) = rows(
        project,
        "select min(callee) from landed.call join marts.subscriber_interest on callee = subscriber",
    )
    deliver(project, "logs/gateway/2024-03-05/torn", [f"torn\t{phone}", "torn\tsomeone else"])
    assert land(project).ok
    assert not after_publishing(project)
    done = SimpleNamespace(project=project, phone=phone, marts=marts(project))
    done.held, done.exported = files_holding(project, phone), exported(project, phone)
    done.dry_run = logpond(folder, "forget", phone).stdout
    done.held_after_dry_run = files_holding(project, phone)
    done.output = logpond(folder, "forget", phone, "--yes").stdout
    return done


def logged(erasure):
    """The lines with the number in them, by file."""
    root = erasure.project.root
    files = (f for f in (root / "logs").rglob("*") if f.is_file() and f.suffix != ".gz")
    lines = {
        str(file.relative_to(root)): [
            x for x in file.read_text().splitlines() if erasure.phone in x
        ]
        for file in files
    }
    return {name: found for name, found in lines.items() if found}


def test_without_yes_it_only_looks(erasure):
    assert erasure.held_after_dry_run == erasure.held
    for table in ("landed.http", "landed.call", "landed.rejects", "marts.call_legs"):
        assert table in erasure.dry_run


def test_no_file_or_export_holds_them_any_more(erasure):
    assert erasure.held
    assert erasure.exported
    assert files_holding(erasure.project, erasure.phone) == []
    assert exported(erasure.project, erasure.phone) == []


def test_no_older_list_of_urls_is_kept_for_their_days(erasure):
    ((dt,),) = erasure.exported[:1]
    versions = erasure.project.root / f"warehouse/_versions/marts/url_traffic/dt={dt}"
    assert len(list(versions.iterdir())) == 1


def test_the_others_rows_stay(erasure):
    for name in ("marts.subscriber_traffic", "marts.call_legs", "marts.http_enriched"):
        others = [row for row in erasure.marts[name] if erasure.phone not in row]
        assert sorted(rows(erasure.project, f"from {name}"), key=repr) == others
    assert ("torn\tsomeone else",) in rows(erasure.project, "select line from landed.rejects")


def test_totals_no_longer_count_them(erasure):
    totals = (f"select sum(requests) from marts.{t}_traffic" for t in ("host", "subscriber"))
    assert rows(erasure.project, next(totals)) == rows(erasure.project, next(totals))


def test_every_day_is_published_and_adds_up(erasure):
    days = json.loads(logpond(erasure.project.root, "status", "--json").stdout)["days"]
    assert {day["state"] for day in days} == {"published"}
    audits = query(erasure.project, "from marts.load_audit")
    assert sum(audit["erased"] for audit in audits) == sum(map(len, logged(erasure).values()))
    for audit in audits:
        counts = (audit[name] for name in ("rows_landed", "rejected", "skipped", "erased"))
        assert audit["records_read"] == sum(counts)


def test_it_lists_the_source_files_that_hold_them_and_remembers_those(erasure):
    for output in (erasure.output, logpond(erasure.project.root, "forget", erasure.phone).stdout):
        assert {word for word in output.split() if word.startswith("logs/")} == set(logged(erasure))
