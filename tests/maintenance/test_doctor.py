"""Each fault is named, and the remedy that is named for it works."""

import json
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import polars as pl
import pytest

from logpond.api.project import Project
from logpond.base.days import end_of
from logpond.base.errors import LogpondError
from logpond.catalog.builds import load_build, update_build
from logpond.catalog.erasures import Erasure, save_erasure
from logpond.landing.land import land_batch, share_landing
from logpond.maintenance.doctor.repair import plan_repair, repair
from logpond.maintenance.retention import expire, plan_expiry
from logpond.pipeline.pinning import start_build
from logpond.pipeline.publish import publish
from logpond.pipeline.run import land, run
from tests.maintenance.phone_calls import (
    DAYS,
    SWITCH,
    call_lines,
    call_project,
    findings,
    follow_manual,
    linked_rows,
    tables,
)
from tests.maintenance.remedies import cli, everything_in, file_of, follow, states, with_settings
from tests.support import deliver, logpond, resettled, rows

pytestmark = pytest.mark.usefixtures("messages_stay_with_pytest")


def test_the_demo_is_well_and_stays_as_it_is(demo_copy):
    before = everything_in(demo_copy)
    report = json.loads(logpond(demo_copy.root, "doctor", "--json").stdout)
    assert report["ok"]
    assert {check["state"] for check in report["checks"]} == {"ok"}
    assert everything_in(demo_copy) == before


def test_a_project_that_has_never_run_gains_no_file(tmp_path):
    project = call_project(tmp_path)
    [empty] = findings(project)
    assert (empty.what, empty.severity) == ("switch: it has no lines.", "warning")
    assert cli(project, "doctor").exit_code == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["logpond.yml", "logs"]


@pytest.mark.parametrize(
    ("settings", "check", "words"),
    [
        ({"timezon": "UTC"}, "settings", "timezone"),
        ({"dbt": {"executable": "/no/dbt"}}, "settings", "/no/dbt"),
        ({"privacy": {"group": "no-such-group"}}, "settings", "no-such-group"),
        ({"retention": {"landed.cal": "9d"}}, "retention", "Did you mean 'landed.call'"),
        ({"reference": {"contacts": "lost.tsv"}}, "reference files", "lost.tsv"),
        ({"sources": {"switch": SWITCH | {"path": "unmounted"}}}, "sources", "does not exist"),
        ({"sources": {"switch": SWITCH | {"format": "combined"}}}, "sources", "6 of its first 6"),
        ({"sources": {"s": SWITCH | {"exclude": "*", "required": True}}}, "sources", "no lines"),
        ({"catalog": "sqlite:////no/such/folder/catalog.db"}, "catalog", "unable to open"),
    ],
)
def test_a_wrong_setting_is_named_under_its_check(tmp_path, settings, check, words):
    project = call_project(tmp_path)
    deliver(project, "logs/1", call_lines(1, 2))
    done = cli(with_settings(project, **settings), "doctor", "--json")
    [failed] = [each for each in json.loads(done.stdout)["checks"] if each["state"] == "problem"]
    assert (done.exit_code, failed["check"]) == (1, check)
    assert words in failed["findings"][0]["what"]


def test_a_broken_suite_holds_up_only_the_checks_that_need_it(tmp_path):
    project = call_project(tmp_path)
    deliver(project, "logs/1", call_lines(1, 2))
    deliver(project, "expectations/own.yml", "checks: [{name: a, table: nothing, type: b}]")
    found = states(project)
    assert [found[c] for c in ("settings", "sources", "warehouse")] == ["problem", "ok", "skipped"]
    assert "own.yml" in cli(project, "doctor").stdout


def test_lost_and_changed_files_are_made_again_by_the_commands_named(project):
    wanted = tables(project)
    short = file_of(project, "landed.call", DAYS[1])
    pl.read_parquet(short).head(3).write_parquet(short)
    [miscount] = findings(project)
    assert f"3 rows of 'switch' on {DAYS[1]}, where the ledger counts 5" in miscount.what

    missing = [file_of(project, "landed.call"), file_of(project, "marts.load_audit")]
    damaged = [file_of(project, name, DAYS[2]) for name in ("landed.rejects", "marts.day_status")]
    for path in missing:
        path.unlink()
    for path in damaged:
        path.write_bytes(path.read_bytes()[:100])
    found = [finding for finding in findings(project) if finding.severity == "problem"]
    assert {finding.what for finding in found} == {
        f"{path.relative_to(project.root / 'warehouse')} is {how}."
        for how, paths in (("missing", missing), ("damaged", [*damaged, short]))
        for path in paths
    }
    assert miscount.remedy in [finding.remedy for finding in found]
    follow(project, found)
    assert findings(project) == []
    assert tables(project) == wanted


def test_a_lost_mart_is_built_again(project):
    wanted = tables(project)
    file_of(project, "marts.call_legs", DAYS[1]).unlink()
    problem, uncounted = findings(project)
    assert (problem.severity, uncounted.severity) == ("problem", "warning")
    follow(project, [problem])
    assert findings(project) == []
    assert tables(project) == wanted


def test_a_file_from_a_source_that_is_gone_comes_from_a_backup(project, tmp_path):
    path = file_of(project, "landed.call")
    saved = path.rename(tmp_path / "saved")
    with_settings(project, sources={"other": SWITCH})
    assert "backup" in findings(project)[0].remedy
    saved.rename(path)
    assert findings(project) == []


def test_strays_and_wrong_links_are_mended_only_with_yes(project):
    wanted, landed = tables(project), file_of(project, "landed.call")
    shutil.copy(landed, landed.with_name("appended.parquet"))
    newer = shutil.copytree(landed.parent, landed.parent.with_name("newer"))
    links = project.root / "warehouse/landed/call"
    for dt in DAYS:
        (links / f"dt={dt}").unlink()
    (links / f"dt={DAYS[0]}").symlink_to(newer)
    shutil.copytree(newer, links / f"dt={DAYS[1]}")
    (links / "dt=2024-03-09").symlink_to(newer)

    found, before = findings(project), everything_in(project)
    assert sum("is not in the catalog" in finding.what for finding in found) == 2
    assert sum("points at" in finding.what for finding in found) == 4
    assert "appended.parquet" in cli(project, "doctor", "--repair").stdout
    assert everything_in(project) == before

    follow(project, found)
    assert findings(project) == []
    assert (tables(project), linked_rows(project, "landed.call")) == (wanted, 15)


def test_open_work_whose_files_are_gone_is_dropped_and_publishes_nothing(project):
    wanted = tables(project)["marts.call_legs"]
    for wave in (2, 3):
        deliver(project, f"logs/{wave}", call_lines(wave, 5))
    land_batch(project, *share_landing(project, "switch")[0])
    number = start_build(project, {("call", DAYS[0])})
    with project.catalog.write() as db:
        update_build(db, load_build(db, number).changed(validated=True))
    assert [finding.severity for finding in findings(project)] == ["warning", "warning"]

    for folder in ("_staging", "_builds"):
        project.storage.delete(folder)
    with pytest.raises(LogpondError, match=r"are gone.*doctor --repair"):
        publish(project, number)
    gone, _ = findings(project)
    follow(project, [gone])
    assert findings(project) == []
    assert land(project).ok
    assert linked_rows(project, "landed.call") == 45
    assert tables(project)["marts.call_legs"] == wanted


def test_litter_is_a_warning_that_a_run_clears(project):
    deliver(project, "warehouse/_staging/change-1/a.parquet", "")
    deliver(project, "warehouse/_builds/99/scratch.duckdb", "")
    found = findings(project)
    assert [finding.severity for finding in found] == ["warning", "warning"]
    follow(project, found)
    assert findings(project) == []


def test_a_sealed_day_is_not_missed_and_cannot_be_built_again(project):
    project = resettled(project, retention={"landed.call": "1d"})
    assert expire(project, datetime.now(UTC)).sealed == [("call", dt) for dt in DAYS]
    assert findings(project) == []
    deliver(project, "logs/late", [*call_lines(2, 2), "torn too"])
    for step in (["land"], ["forget", "13700000001", "--yes"], ["land", "--redo", "switch"]):
        assert cli(project, *step).exit_code == 0
        assert findings(project) == []
    file_of(project, "marts.call_legs").unlink()
    assert "from a backup" in findings(project)[0].remedy


def test_days_past_their_retention_are_named_once_maintenance_has_missed_a_turn(project):
    age = (datetime.now(UTC) - end_of(DAYS[0], project.settings.zone)).days
    project = resettled(project, retention={"landed.call": f"{age - 1}d"})
    assert plan_expiry(project, datetime.now(UTC)).partitions
    assert findings(project) == []

    project = resettled(project, retention={"landed.call": "1d"})
    deliver(project, "logs/2", call_lines(2, 1, DAYS[2:]))
    land(project)
    overdue, waiting = findings(project)
    assert overdue.what == f"landed.call is past its retention on {DAYS[0]}, {DAYS[1]}."
    assert waiting.what.endswith(f"until they are built: {DAYS[2]}.")
    assert cli(project, "doctor").exit_code == 0
    follow(project, [waiting, overdue])
    assert (findings(project), linked_rows(project, "marts.call_legs")) == ([], 32)


@pytest.mark.parametrize(("days_ago", "severity"), [(0, "warning"), (3, "problem")])
def test_an_unfinished_erasure_is_named_but_not_its_person(project, days_ago, severity):
    began = datetime.now(UTC) - timedelta(days=days_ago)
    with project.catalog.write() as db:
        save_erasure(db, Erasure(erasure_id=1, ids=["13700000001"], requested_at=began.timestamp()))
    [finding] = findings(project)
    assert (finding.severity, f"{began:%Y-%m-%d}" in finding.what) == (severity, True)
    assert "13700000001" not in cli(project, "doctor", "--json").stdout
    assert "erasure 1" in cli(project, "maintain").stdout
    assert findings(project) == [finding]
    cli(project, "maintain", "--yes")
    [finding] = findings(project)
    assert ("still count the person" in finding.what, finding.severity) == (True, severity)
    assert linked_rows(project, "landed.call") == 12


def test_a_changed_hash_key_is_not_taken_for_a_damaged_catalog(project):
    [finding] = findings(with_settings(project, privacy={"hash_key": "k" * 16}))
    assert "does not fit this warehouse" in finding.what
    assert "backup" not in finding.remedy


def test_a_pending_export_is_sent(project, tmp_path):
    target = {"url": f"sqlite:///{tmp_path}/later/bi.db", "tables": ["call_stats_daily"]}
    [pending] = findings(with_settings(project, exports={"bi": target}))
    assert (pending.what, pending.severity) == (
        f"call_stats_daily is not exported to bi yet: {', '.join(DAYS)}.",
        "warning",
    )
    assert cli(project, "exports", "--send").exit_code == 1
    assert states(project)["exports"] == "problem"
    (tmp_path / "later").mkdir()
    follow(project, findings(project))
    assert findings(project) == []


def test_a_lost_catalog_never_costs_the_warehouse(project):
    shutil.rmtree(project.state_dir)
    files = sorted((project.root / "warehouse").rglob("*"))
    [finding] = findings(project)
    assert "The catalog lists no data" in finding.what
    for step in (plan_repair, repair):
        with pytest.raises(LogpondError, match="restore it from a backup"):
            step(Project(project.root))
    assert sorted((project.root / "warehouse").rglob("*")) == files


def test_a_damaged_catalog_is_named(project):
    path = project.state_dir / "catalog.db"
    with closing(sqlite3.connect(path)) as db:
        [(page,)] = db.execute("select rootpage from sqlite_master where name = 'tallies'")
        [(size,)] = db.execute("pragma page_size")
    with path.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    assert (states(project)["catalog"], states(project)["warehouse"]) == ("problem", "skipped")


def test_a_backup_taken_beside_a_run_restores_as_the_manual_says(project, tmp_path):
    (backup := tmp_path / "backup").mkdir()
    old = tables(project)
    follow_manual(project, "Back up SQLite", BACKUP=backup)
    deliver(project, "logs/2", call_lines(2, 4, [*DAYS[1:], "2024-03-04"]))
    assert run(project).ok
    new = tables(project)
    follow_manual(project, "Back up the warehouse", BACKUP=backup)

    restored = call_project(tmp_path / "elsewhere")
    shutil.copytree(project.root / "logs", restored.root / "logs", dirs_exist_ok=True)
    for title in ("Restore SQLite", "Restore the warehouse"):
        follow_manual(restored, title, BACKUP=backup)
    assert linked_rows(restored, "landed.call") == 15 + 12
    assert states(restored)["warehouse"] == "problem"

    follow_manual(restored, "Repair and check")
    assert tables(restored) == old
    assert [linked_rows(restored, name) for name in ("landed.call", "marts.call_legs")] == [15, 30]
    assert run(restored).ok
    assert tables(restored) == new
    assert rows(restored, "select count(*) from marts.call_legs") == [(2 * 27,)]
    assert findings(restored) == []
