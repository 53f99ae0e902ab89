"""A small project of call records, which is the quickest to build, and ways to judge it."""

import os
import re
import subprocess
import sys
from pathlib import Path

from logpond.api.doctor import examine
from tests.support import REPOSITORY, make_project, rows

DAYS = ["2024-03-01", "2024-03-02", "2024-03-03"]
SWITCH = {"format": "call_record", "path": "logs"}


def call_project(folder, **settings):
    return make_project(folder, **{"sources": {"switch": SWITCH}} | settings)


def call_lines(wave, per_day, days=DAYS):
    """Calls that no other wave has: each lasts as many seconds as the wave's number."""
    return [
        f"137{n:08d}\t138{n % 7:08d}\t{day} 12:00:00\t{wave}"
        for day in days
        for n in range(per_day)
    ]


def tables(project):
    """Every row that does not depend on when or where it was landed."""
    columns = {
        "landed.call": "dt, event_time, source, caller, callee, duration_s, line_no, line_hash",
        "landed.rejects": "dt, source, line_no, line, reason",
        **dict.fromkeys(["marts.call_legs", "marts.call_stats_daily", "marts.load_audit"], "*"),
    }
    return {
        name: rows(project, f"select {chosen} from {name} order by all")
        for name, chosen in columns.items()
    }


def linked_rows(project, table):
    """What a reader of the partitions' folders counts, as Hive is."""
    files = f"{project.root}/warehouse/{table.replace('.', '/')}/*/*.parquet"
    return rows(project, f"select count(*) from '{files}'")[0][0]


def findings(project):
    """What the doctor finds, other than on this computer's disks."""
    outcomes = [outcome for outcome in examine(project.root) if outcome.check != "disk"]
    return [finding for outcome in outcomes for finding in outcome.findings]


def follow_manual(project, title, **variables):
    """Run the commands that the page on backups gives under this comment."""
    manual = (REPOSITORY / "docs/how-to/back-up-and-repair.md").read_text()
    [script] = re.findall(rf"```sh\n# {title}\..*?\n(.*?)```", manual, re.DOTALL)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path} | {name: str(v) for name, v in variables.items()}
    done = subprocess.run(
        ["sh", "-ec", script], cwd=project.root, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
