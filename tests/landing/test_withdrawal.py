"""A withdrawn file's lines go, stay out and are still counted. No other file loses a line."""

import json
import os
import random
from collections import Counter

import polars as pl
import pytest

from logpond.base.errors import InputError
from logpond.cli.main import main
from logpond.landing.deliveries import delivered_files
from logpond.landing.land import share_landing
from logpond.landing.sources import drop_source, rename_source
from logpond.landing.withdrawal import plan_withdrawal, restore, withdraw
from logpond.pipeline.run import land
from logpond.pipeline.status import day_statuses
from tests.landing.sealing import seal
from tests.support import deliver, flow_lines, flow_project, make_project

DAY, NEXT_DAY = "2024-03-01", "2024-03-02"
PATH = f"logs/{DAY}/a.log"
JUNK = [f"junk {n}" for n in range(50)]
GOOD, MORE, OTHER = (flow_lines(DAY, 3, first=first) for first in (0, 3, 6))


@pytest.fixture
def project(tmp_path):
    return flow_project(tmp_path)


def landing(project, name, lines, *, redo=False):
    deliver(project, name, lines)
    (report,) = land(project, redo=redo).landings
    assert not report.problems
    return report


def column(project, table, name):
    files = project.root.glob(f"warehouse/landed/{table}/dt=*/*.parquet")
    return [value for file in files for value in pl.read_parquet(file)[name]]


def held(project):
    """The landed subscribers, the number of rejects and the number of withdrawn lines."""
    subscribers = sorted(int(each[3:]) for each in column(project, "http", "subscriber"))
    rejects = len(column(project, "rejects", "line"))
    counts = Counter()
    for day in day_statuses(project):
        counts.update({name: count for name, count in day.items() if isinstance(count, int)})
    assert (counts["rows_landed"], counts["rejected"]) == (len(subscribers), rejects)
    assert counts["records_read"] == len(subscribers) + rejects + counts["withdrawn"]
    return subscribers, rejects, counts["withdrawn"]


def flags(project):
    files = sorted(delivered_files(project, DAY), key=lambda file: file.file_id)
    return [file.replaced for file in files]


def test_the_path_means_the_replaced_delivery_and_never_its_replacement(project, caplog):
    landing(project, PATH, JUNK)
    landing(project, PATH, GOOD)
    with caplog.at_level("INFO", "logpond"):
        landing(project, PATH, GOOD, redo=True)
    assert "logpond land --withdraw" in caplog.text
    assert flags(project) == [True, False]
    assert "0 landed row(s) and 50 reject(s)" in str(plan_withdrawal(project, PATH))
    assert held(project) == ([0, 1, 2], 50, 0)

    assert withdraw(project, PATH, by="ann", reason="junk").days == {("http", DAY)}
    assert withdraw(project, PATH, by="bob").already.by == "ann"
    assert held(project) == ([0, 1, 2], 0, 50)
    old, _ = delivered_files(project, DAY)
    assert (old.withdrawn.reason, old.lines_withdrawn, old.can_withdraw) == ("junk", 50, False)

    landing(project, PATH, MORE)
    with pytest.raises(InputError, match="could mean 3 deliveries"):
        withdraw(project, PATH, by="ann")


def test_a_file_can_be_named_in_any_usual_way(project, monkeypatch):
    landing(project, PATH, GOOD)
    landing(project, "logs/b.log", MORE)
    landing(project, "logs/old/b.log", OTHER)
    monkeypatch.chdir(project.root / "logs")
    for name in (PATH, f"./{DAY}/a.log", str(project.root / PATH), "a.log", "1"):
        assert plan_withdrawal(project, name).path == PATH
    assert plan_withdrawal(project, "b.log").path == "logs/b.log"
    monkeypatch.chdir(project.root)
    for name, problem in [("b.log", "could mean 2"), ("log", "No file"), ("9" * 30, "No file")]:
        with pytest.raises(InputError, match=problem):
            plan_withdrawal(project, name)


def test_growth_and_rotation_flag_nothing(project):
    landing(project, PATH, GOOD)
    landing(project, PATH, GOOD + MORE)
    assert [(f.rows_landed, f.replaced) for f in delivered_files(project, DAY)] == [(6, False)]
    (project.root / PATH).rename(project.root / f"{PATH}.1")
    landing(project, PATH, OTHER)
    assert flags(project) == [False, False]
    with pytest.raises(InputError, match="could mean 2"):
        plan_withdrawal(project, PATH)


def test_a_file_put_back_with_its_old_time_is_the_current_one_again(project):
    for lines, modified in [(GOOD, 1), (JUNK, 2), (GOOD, 1)]:
        os.utime(deliver(project, PATH, lines), (modified, modified))
        land(project)
    assert flags(project) == [False, True]


@pytest.mark.parametrize("bad", [JUNK, flow_lines(DAY, 50, first=100)], ids=["junk", "records"])
def test_a_withdrawn_text_stays_out_wherever_it_turns_up_until_it_is_restored(project, bad):
    landing(project, PATH, bad)
    before = held(project)
    withdraw(project, PATH, by="ann")
    assert day_statuses(project)[0]["state"] == "stale"
    landing(project, "logs/copy.gz", bad)
    later = flow_lines(NEXT_DAY, 6)
    landing(project, "logs/archive.gz", later[:3] + bad + later[3:])
    landing(project, PATH, bad + OTHER)
    assert held(project) == (list(range(9)), 0, 50)
    assert not landing(project, "logs/copy.gz", bad, redo=True).kept
    assert held(project) == (list(range(9)), 0, 50)

    assert not restore(project, PATH).problems
    subscribers, rejects, withdrawn = held(project)
    assert (subscribers, bool(rejects), withdrawn) == ([*range(9), *before[0]], bool(before[1]), 0)


def test_a_withdrawal_stays_if_its_text_is_gone(project):
    landing(project, PATH, JUNK)
    landing(project, PATH, GOOD)
    withdraw(project, PATH, by="ann")
    assert "cannot be read again" in restore(project, PATH).problems[0]
    assert held(project) == ([0, 1, 2], 0, 50)


@pytest.mark.parametrize("withdrawn_first", [True, False])
@pytest.mark.parametrize("good", [GOOD, GOOD + MORE], ids=["cut back", "continued"])
def test_a_replacement_keeps_the_start_that_it_shares(project, good, withdrawn_first):
    landing(project, PATH, GOOD)
    landing(project, PATH, GOOD + JUNK)
    if not withdrawn_first:
        landing(project, PATH, good)
        assert flags(project)[0]
    withdraw(project, PATH, by="ann")
    for redo in (False, True):
        landing(project, PATH, good, redo=redo)
        assert held(project)[:2] == (list(range(len(good))), 0)


def test_a_good_file_that_came_inside_a_bad_archive_lands_by_itself(project):
    landing(project, "logs/archive.gz", OTHER + GOOD + JUNK)
    landing(project, PATH, GOOD)
    assert "holds other files" in withdraw(project, "archive.gz", by="ann").describe()
    for redo in (False, True):
        land(project, redo=redo)
        assert held(project) == ([0, 1, 2], 0, 56)


def test_an_archive_does_not_stand_in_for_the_start_of_a_withdrawn_file(project):
    landing(project, PATH, GOOD + JUNK)
    withdraw(project, PATH, by="ann")
    landing(project, "logs/archive.gz", OTHER + GOOD + JUNK)
    landing(project, PATH, GOOD)
    assert held(project) == ([0, 1, 2, 6, 7, 8], 0, 53)


def test_a_file_with_lines_on_a_sealed_day_cannot_be_withdrawn(project):
    landing(project, PATH, GOOD + flow_lines(NEXT_DAY, 1))
    seal(project, NEXT_DAY)
    assert not delivered_files(project, DAY)[0].can_withdraw
    with pytest.raises(InputError, match="have expired"):
        withdraw(project, PATH, by="ann")


def test_a_withdrawal_that_cannot_commit_changes_nothing(project, monkeypatch):
    landing(project, PATH, GOOD + JUNK)
    monkeypatch.setattr("logpond.catalog.withdrawals.insert", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        withdraw(project, PATH, by="ann")
    assert held(project) == ([0, 1, 2], 50, 0)


def test_a_landing_that_was_planned_before_does_not_bring_lines_back(project):
    landing(project, PATH, GOOD + JUNK)
    deliver(project, PATH, GOOD + JUNK + MORE)
    share_landing(project, "gw")
    withdraw(project, PATH, by="ann")
    land(project)
    assert held(project) == ([3, 4, 5], 0, 53)


def test_a_withdrawal_follows_a_new_name_and_a_new_dataset_and_goes_with_a_drop(tmp_path):
    project = make_project(tmp_path, sources={"old": {"format": "user_action", "path": "logs"}})
    landing(project, PATH, JUNK)
    withdraw(project, PATH, by="ann")
    project = flow_project(tmp_path)
    rename_source(project, "old", "gw")
    landing(project, "logs/b.log", GOOD, redo=True)
    assert held(project) == ([0, 1, 2], 0, 50)
    assert [each["dataset"] for each in day_statuses(project)[0]["datasets"]] == ["http"]
    drop_source(project, "gw")
    land(project)
    assert held(project) == ([0, 1, 2], 50, 0)


def test_the_command_changes_nothing_without_yes(project, capsys):
    def logpond(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main(["-C", str(project.root), *arguments])
        return stopped.value.code, capsys.readouterr().out

    landing(project, PATH, JUNK)
    assert "50 reject(s)" in logpond("land", "--withdraw", "a.log")[1]
    assert held(project) == ([], 50, 0)
    assert logpond("land", "--withdraw", "a.log", "--redo", "gw", "--yes")[0] == 2
    assert logpond("land", "--withdraw", "a.log", "--yes", "--reason", "junk")[0] == 0
    (file,) = json.loads(logpond("files", "--date", DAY, "--json")[1])
    assert (file["lines_withdrawn"], file["withdrawn"]["reason"]) == (50, "junk")
    assert "withdrawn" in logpond("files", "--date", DAY)[1]
    assert "withdrawn" in logpond("status")[1]
    assert logpond("land", "--restore", "a.log")[0] == 0
    assert held(project) == ([], 50, 0)


@pytest.mark.parametrize("seed", range(2))
def test_any_history_leaves_the_lines_that_were_not_withdrawn(project, seed):
    """Each file is a list of numbers, and the multiples of 3 stand for junk."""
    chance, files, kept, gone = random.Random(seed), {}, set(), set()
    numbers = iter(range(1000))

    def text(numbers):
        days = [DAY, NEXT_DAY]
        return [flow_lines(days[n % 2], 1, first=n)[0] if n % 3 else f"junk {n}" for n in numbers]

    for step in range(12):
        name = chance.choice(sorted(files)) if files else None
        action = chance.choice(["new", "grow", "rotate", "overwrite", "withdraw", "redo"])
        if name is None or action in ("new", "overwrite", "grow"):
            name = name if name and action != "new" else f"logs/{step}.log"
            added = [next(numbers) for _ in range(chance.randint(3, 5))]
            files[name] = (files.get(name, []) if action == "grow" else []) + added
            kept.update(added)
            deliver(project, name, text(files[name]))
        elif action == "rotate":
            files[f"logs/{step}.gz"] = files.pop(name)
            (project.root / name).unlink()
            deliver(project, f"logs/{step}.gz", text(files[f"logs/{step}.gz"]))
        elif action == "withdraw" and (live := [n for n in files[name] if n in kept and n % 3]):
            ids = zip(*(column(project, "http", c) for c in ("subscriber", "file_id")), strict=True)
            withdraw(project, str(dict(ids)[f"137{live[-1]:08d}"]), by="ann")
            gone.update(files[name])
            kept -= gone
        assert not land(project, redo=action == "redo").landings[0].problems
        records = sorted(n for n in kept if n % 3)
        assert held(project) == (records, len(kept) - len(records), len(gone))
