"""`logpond analyze`, from log files to a report and a project that can be kept."""

import gzip
import os
import re
import subprocess

from logpond.api.project import Project
from tests.support import access_line, logpond, rows

FIREFOX = "Mozilla/5.0 (X11; Linux x86_64; rv:123.0) Gecko/20100101 Firefox/123.0"


def test_rotated_and_dirty_logs_give_a_report_and_a_project_to_keep(tmp_path):
    lines = [access_line(f"/page-{n % 3}", f"203.0.113.{n % 4}", FIREFOX) for n in range(12)]
    older = "".join(f"{line}\n" for line in lines[:8])
    (tmp_path / "access.log.1").write_text(older)
    (tmp_path / "access.log.1.gz").write_bytes(gzip.compress(older.encode()))
    (tmp_path / "access.log").write_text("\n".join([*lines[8:], *["torn 1"] * 10, ""]))
    files = [file.name for file in tmp_path.iterdir()]

    env = os.environ | {"TMPDIR": str(tmp_path)}
    done = logpond(tmp_path, "analyze", *files, "--host", "blog.example", env=env)
    assert done.stdout == f"{tmp_path / 'report.html'}\n"
    report = (tmp_path / "report.html").read_text()
    assert all(text in report for text in ("blog.example", "/page-2", "too_many_rejects"))

    (keep,) = re.findall("`(mv .*?)`", done.stderr)
    subprocess.run(keep, shell=True, cwd=tmp_path, check=True)
    figures = "select host, requests, page_views, visitors from marts.site_traffic"
    assert rows(Project(tmp_path / "pond"), figures) == [("blog.example", 12, 12, 4)]
    with (tmp_path / "access.log").open("a") as log:
        print(access_line("/later"), file=log)
    assert "landed 1 row" in logpond(tmp_path / "pond", "land").stderr
