"""`rollback`, on a project that was published in two versions."""

import subprocess
import sys
from datetime import UTC, datetime
from itertools import count

import pytest

import logpond as api
from logpond.base.errors import LogpondError
from logpond.catalog.days import note_announced, unannounced
from logpond.maintenance.compaction import compact
from logpond.maintenance.retention import expire
from logpond.maintenance.rollback import roll_back
from logpond.privacy.erasure import finish_erasures, ids_of, record_erasure
from logpond.warehouse.sync import add_partitions
from tests.models.changing import (
    ANN,
    BOB,
    DAYS,
    EXPORTS,
    FIRST,
    SECOND,
    VISITS,
    back,
    changed,
    copy_of,
    expected_pages,
    exported,
    lines,
    listed,
    pages,
    two_day_totals,
)
from tests.support import REPOSITORY, deliver, logpond, resettled, rows

# The first day in its first version, and the second in its second.
ROLLED_BACK = expected_pages(VISITS[:4] + changed(VISITS[4:]))


def erase(project, person):
    record_erasure(project, ids_of(project, person))
    finish_erasures(project)


def test_a_rollback_lasts_and_all_that_reads_the_day_follows(pond):
    with pond.catalog.write() as db:
        note_announced(db, unannounced(db, derived=True))
    logpond(pond.root, "rollback", "--date", FIRST, "--reason", "/a is doubled", "--by", "ann")
    assert pages(pond) == exported(pond, "page_bytes", "dt, page, bytes") == ROLLED_BACK
    assert rows(pond, "select dt from marts.new_mart") == [(SECOND,)]
    assert two_day_totals(pond) == [size for _, size in exported(pond, "two_days")] == [335, 5335]
    with pond.catalog.read() as db:
        assert {each[:2] for each in unannounced(db, derived=True)} == {
            ("visit", FIRST),
            *(("marts.two_days", dt) for dt in DAYS),
        }
    assert any(
        {FIRST, "visit", "ann", "doubled"} <= set(line.split())
        for line in logpond(pond.root, "status").stdout.splitlines()
    )
    assert ("int_visits", "changed") in listed(pond)["visit", FIRST]

    # The version that was put back is not swept as a replaced one.
    pond = resettled(pond, keep_replaced="0s")
    assert api.open(pond.root).run().published == []
    assert pages(pond) == ROLLED_BACK
    logpond(pond.root, "doctor")
    deliver(pond, "logs/visit/late.log", lines([(FIRST, ANN, "/c", 7)]))
    api.open(pond.root).land()
    assert f"Would build visit: {FIRST}." in api.open(pond.root).plan()


def test_a_derived_mart_is_rolled_back_by_its_name(pond):
    assert api.open(pond.root).rollback(SECOND, dataset="two_days").datasets == ["marts.two_days"]
    assert two_day_totals(pond) == [631, 5334]
    assert pages(pond) == expected_pages(changed(VISITS))
    assert list(listed(pond)) == [("marts.two_days", SECOND)]
    assert "marts.two_days" in logpond(pond.root, "status").stdout.partition("Rolled back")[2]


def test_with_nothing_kept_it_says_how_to_keep_more(pond):
    with pytest.raises(LogpondError, match=r"No earlier version of login.*keep_replaced"):
        back(pond, "login")
    with pytest.raises(LogpondError, match="No earlier version"):
        back(resettled(pond, keep_replaced="0s"))
    back(pond)
    with pytest.raises(LogpondError, match="No earlier version"):
        back(pond)


def test_compaction_leaves_no_version_to_go_back_to(first, tmp_path):
    project = copy_of(first, tmp_path)
    for n in range(5):
        deliver(project, f"logs/visit/{n}.log", lines([(FIRST, ANN, "/c", n)]))
        api.open(project.root).land()
    assert compact(project, datetime.now(UTC))
    with pytest.raises(LogpondError, match="No earlier version"):
        back(project)


@pytest.mark.parametrize("finish", [True, False])
def test_an_erasure_after_both_versions_is_not_undone(pond, finish):
    record_erasure(pond, ids_of(pond, ANN))
    if finish:
        finish_erasures(pond)
    with pytest.raises(LogpondError, match="an erasure"):
        back(pond)
    assert pages(pond) == expected_pages(changed(VISITS))


def test_an_erasure_between_or_before_the_versions_is_not_undone(edited, tmp_path):
    # The derived mart is off, so that the erasure stays open and its old versions are still there.
    project = resettled(
        copy_of(edited, tmp_path),
        exports={"bi": EXPORTS["bi"] | {"url": "sqlite:///no/such.db"}},
        derived={"two_days": False},
    )
    pond = api.open(project.root)
    erase(project, ANN)
    assert pond.run(FIRST, FIRST).published == [FIRST]
    with pytest.raises(LogpondError, match="older than an erasure"):
        back(project, "visit")

    late = (FIRST, BOB, "/c", 7)
    deliver(project, "logs/visit/late.log", lines([late]))
    assert pond.run().published == [FIRST]
    back(project)
    assert pages(project) == expected_pages(changed(VISITS[1:]))
    assert rows(project, "select distinct account from marts.visitors") == [(BOB,)]
    # The late row is left out until someone asks for it.
    assert not any(line.startswith("Would build visit") for line in pond.plan())
    assert listed(project)["visit", FIRST] == {("input rows", "changed")}
    with pytest.raises(LogpondError, match="older than an erasure"):
        back(project, "visit")


def test_a_rollback_brings_back_nothing_that_retention_dropped(pond):
    expire(resettled(pond, retention={"marts.visitors": "1d"}), datetime.now(UTC))
    pond = resettled(pond, retention={})
    back(pond)
    assert pages(pond) == ROLLED_BACK
    assert rows(pond, "select * from marts.visitors") == []


def test_a_sealed_day_is_listed_but_neither_rebuilt_nor_rolled_back(pond):
    back(pond)
    pond = resettled(pond, retention={"landed.*": "1d"})
    expire(pond, datetime.now(UTC))
    assert "cannot be rebuilt" in logpond(pond.root, "plan").stdout
    assert not any("build visit" in line for line in api.open(pond.root).plan(outdated=True))
    with pytest.raises(LogpondError, match="have expired"):
        roll_back(pond, SECOND, None, "me", None)


def test_a_killed_rollback_leaves_one_whole_version(rebuilt, tmp_path):
    seen = set()
    for target in count(1, 8):
        project = copy_of(rebuilt, tmp_path / str(target))
        crash = [sys.executable, REPOSITORY / "tests/pipeline/crash.py", project.root]
        status = subprocess.run([*crash, "rollback", str(target)], capture_output=True).returncode
        add_partitions(project)
        is_back = pages(project) == ROLLED_BACK
        assert is_back or pages(project) == expected_pages(changed(VISITS))
        assert len(rows(project, "select * from marts.visitors")) == (5 if is_back else 4)
        if not is_back:
            back(project)
        add_partitions(resettled(project, keep_replaced="0s"))
        assert pages(project) == ROLLED_BACK
        seen.add((status, is_back))
        if status != -9:
            break
    assert seen == {(-9, False), (-9, True), (0, True)}
