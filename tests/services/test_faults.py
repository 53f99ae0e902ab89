"""Whatever befalls a run, the next ends in the tables of one clean run, and leaves no litter."""

import random
import shutil
import subprocess
import sys
from collections import Counter
from itertools import count

from logpond.catalog.leases import Holder
from logpond.pipeline.run import run
from tests.maintenance.phone_calls import DAYS, call_lines, call_project, findings
from tests.services.aftermath import (
    assert_as_after_one_clean_run,
    assert_no_litter,
    published_calls,
)
from tests.services.forked import STAGES, attempt, start_command
from tests.services.needs import need
from tests.support import REPOSITORY, deliver

KILLS = 50
FEWEST_KILLS_OF_A_STAGE = 5
MOST_ROUNDS = 15
PER_DAY = 200


class Switch:
    """Delivers new files, gzipped copies, and a file that grows and is caught in mid-line."""

    def __init__(self, project, chance):
        self._project, self._chance = project, chance
        self._waves = count(1)
        self._growing = ""
        self.calls = Counter()

    def deliver(self):
        wave, days = next(self._waves), sorted(self._chance.sample(DAYS, 2))
        lines = call_lines(wave, PER_DAY, days)
        self.calls.update(dict.fromkeys(days, PER_DAY))
        if wave % 3 == 0:
            self._growing += "".join(f"{line}\n" for line in lines)
            deliver(self._project, "logs/growing", self._growing[: -self._chance.randint(1, 30)])
            return
        deliver(self._project, f"logs/{wave}", lines + ["torn"] * (wave % 20 == 1))
        if wave % 5 == 0:
            deliver(self._project, f"logs/{wave}.gz", lines)

    def finish(self):
        deliver(self._project, "logs/growing", self._growing)


def test_fifty_kills_lose_and_repeat_nothing(tmp_path, temporary):
    project = call_project(tmp_path / "project", keep_replaced="0s", landing_batch_size=30_000)
    chance, kills, seconds = random.Random(8), Counter(), {}
    switch = Switch(project, chance)

    def is_enough():
        spread = all(kills[stage] >= FEWEST_KILLS_OF_A_STAGE for stage in STAGES)
        return spread and kills.total() >= KILLS

    # The first round is not disturbed, and shows how long each stage lasts.
    for _ in range(MOST_ROUNDS):
        switch.deliver()
        for stage in STAGES:
            aims = 0 if stage not in seconds else 1 if stage == "dbt" else 3
            for tries in count():
                moment = chance.uniform(0, seconds[stage]) if tries < aims else None
                if took := attempt(project, stage, temporary, moment):
                    seconds[stage] = seconds[stage] if tries else took
                    break
                kills[stage] += 1
                published_calls(project)
                switch.deliver()
        if is_enough():
            break
    assert is_enough(), kills

    switch.finish()
    assert run(project).ok
    assert published_calls(project) == switch.calls
    assert_no_litter(project, temporary)
    assert_as_after_one_clean_run(project, tmp_path / "clean")


def test_a_full_disk_is_named_and_loses_nothing(tmp_path, temporary):
    private = ["unshare", "--map-root-user", "--mount"]
    trial = [*private, "mount", "-t", "tmpfs", "tmpfs", temporary]
    can_mount = shutil.which("unshare") and subprocess.run(trial).returncode == 0
    need(can_mount, "unshare, with leave to mount a tmpfs,")
    scenario = [*private, sys.executable, "-m", "tests.services.full_disk", tmp_path]
    done = subprocess.run(scenario, cwd=REPOSITORY, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_container_with_the_same_host_name_does_not_take_a_live_process_for_dead():
    container = ["unshare", "--map-root-user", "--pid", "--fork", "--mount-proc"]
    can_hide = shutil.which("unshare") and subprocess.run([*container, "true"]).returncode == 0
    need(can_hide, "unshare, with leave to make a namespace of processes,")
    script = f"from logpond.catalog.leases import Holder; print({Holder.current()!r}.is_dead())"
    said = subprocess.check_output([*container, sys.executable, "-c", script], text=True)
    assert said == "False\n"


def test_two_runs_and_a_backfill_at_once_show_a_reader_only_whole_days(tmp_path, temporary):
    project = call_project(tmp_path / "project")
    deliver(project, "logs/1", call_lines(1, PER_DAY))
    assert run(project).ok

    commands = {2: ["run"], 3: ["run", "--from", DAYS[0], "--to", DAYS[-1]], 4: ["run"]}
    processes, seen = {}, set()
    for wave, arguments in commands.items():
        # Whole or not at all, so that a day of any other size is half a day.
        deliver(project, "arriving", call_lines(wave, PER_DAY)).rename(
            project.root / f"logs/{wave}"
        )
        output = tmp_path / f"output-{wave}"
        processes[output] = start_command(project, arguments, output, temporary)
    try:
        for turn in count():
            is_over = not any(process.is_alive() for process in processes.values())
            calls = published_calls(project)
            assert calls.keys() == set(DAYS)
            seen |= set(calls.values())
            if turn % 5 == 0:
                assert [each for each in findings(project) if each.severity == "problem"] == []
            if is_over:
                break
    finally:
        for process in processes.values():
            process.join()

    for output, process in processes.items():
        assert process.exitcode == 0, output.read_text()
    assert {PER_DAY, 4 * PER_DAY} <= seen <= {waves * PER_DAY for waves in (1, 2, 3, 4)}
    assert_no_litter(project, temporary)
    assert_as_after_one_clean_run(project, tmp_path / "clean")
