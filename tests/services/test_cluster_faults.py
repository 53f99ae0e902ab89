"""Promises 4, 5 and 6 on a cluster, with the dataset that has the fewest models."""

import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

import services
from logpond.api.doctor import examine
from logpond.catalog.partitions import load_partitions
from logpond.maintenance.compaction import compact
from logpond.maintenance.retention import expire
from logpond.pipeline.gate import validate
from logpond.pipeline.pinning import attach_inputs, start_build
from logpond.pipeline.publish import publish
from logpond.pipeline.run import after_publishing, land, run
from logpond.pipeline.transform import transform
from logpond.privacy.request import forget
from tests.services.airflow_server import wait_for
from tests.services.cluster import analyst, hdfs, leftovers, own_place, start
from tests.support import command, deliver, make_project, resettled, rows

pytestmark = pytest.mark.xdist_group("cluster")

LATE, DIRTY = DAYS = "2024-03-01", "2024-03-02"
HEADER = "#fields\tts\tid.orig_h\tquery"
LEAVER = "10.0.0.2"
SOURCE = {"format": "zeek_dns", "path": "logs"}
FILE_NAME = {"hive": "input__file__name", "spark": "input_file_name()"}


def lookups(day, count, client="10.0.0.1"):
    noon = datetime.fromisoformat(day).replace(hour=12, tzinfo=UTC).timestamp()
    return [HEADER, *(f"{noon + count}\t{client}\thost{n}.cn" for n in range(count))]


def build_two_days_at_once(project):
    for day in DAYS:
        deliver(project, f"logs/{day}", lookups(day, 20))
    land(project)
    numbers = [start_build(project, {("dns", day)}) for day in DAYS]
    # It lands in a folder that the first build is about to read.
    deliver(project, "logs/late", lookups(LATE, 5, LEAVER))
    land(project)

    def build(number):
        attach_inputs(project, number)
        transform(project, number)

    with ThreadPoolExecutor() as pool:
        list(pool.map(build, numbers))
    for number in reversed(numbers):
        validate(project, number)
        assert publish(project, number).ok


def kill_hive_during_a_run(project):
    """Kill the server once dbt has begun to write, and start it again when the run has ended."""

    def is_writing():
        assert process.poll() is None, process.communicate()[1]
        builds = project.storage.names("_builds")
        return any(project.storage.names(f"_builds/{number}/tables") for number in builds)

    with subprocess.Popen(
        command(project.root, "run"), stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            wait_for(is_writing, "dbt to write a model")
            services.kill("hive")
            said = process.communicate(timeout=600)[1]
        finally:
            process.kill()
            start(hive=project.settings.hive.port)
    return process.returncode, said


@pytest.fixture(scope="module")
def engine():
    return "hive"


@pytest.fixture(scope="module")
def story(engine, ports, tmp_path_factory):
    """What analysts saw after each step."""
    seen = SimpleNamespace()
    with own_place(ports[engine]) as place:
        # Some servers delete an external table's files with it, unless the table says otherwise.
        purging = {"hive.external.table.purge.default": True} if engine == "hive" else {}
        hive = place | {"retries": 1, "session": purging}
        seen.settings = {"engine": engine, "hive": hive, "keep_replaced": "0s"}
        folder = tmp_path_factory.mktemp(engine)
        seen.project = project = make_project(folder, sources={"dns": SOURCE}, **seen.settings)

        def published(ask):
            marts = place["databases"]["marts"]
            states = dict(ask(f"select dt, state from {marts}.day_status"))
            found = ask(f"select dt, lookups from {marts}.subscriber_dns")
            return [(day, states[day], sum(n for dt, n in found if dt == day)) for day in DAYS]

        build_two_days_at_once(project)
        seen.checked = examine(folder)
        deliver(project, "logs/dirty", lookups(DIRTY, 1) + ["junk"] * 10)
        with analyst(ports[engine]) as ask:
            seen.first = published(ask)
        if engine == "hive":
            seen.killed = kill_hive_during_a_run(project)
        # Spark keeps lists of files for each session, so this one stays open across the run.
        with analyst(ports[engine]) as ask:
            seen.before = published(ask)
            (seen.report,) = run(project).builds
            seen.after = published(ask)
        yield seen


def test_two_days_build_at_once_each_from_the_rows_that_it_pinned(story):
    assert story.first == [(LATE, "stale", 20), (DIRTY, "published", 20)]


def test_a_failed_check_leaves_the_old_partition_and_a_good_day_is_repointed(story):
    assert (story.report.published, story.report.failed) == ([("dns", LATE)], [("dns", DIRTY)])
    assert story.after == [(LATE, "published", 25), (DIRTY, "failed", 20)]


def test_a_killed_server_fails_the_run_and_the_next_one_ends_right(story):
    status, said = story.killed
    assert status == 1
    assert "HiveServer2 at 127.0.0.1" in said
    assert "Traceback" not in said
    assert story.before == [(LATE, "stale", 20), (DIRTY, "stale", 20)]
    assert story.after[0] == (LATE, "published", 25)


def test_scratch_tables_and_replaced_versions_are_cleared_away(story):
    assert leftovers(story.project) == []
    assert len(story.project.storage.names(f"_versions/marts/subscriber_dns/dt={LATE}")) == 1


def test_the_doctor_makes_every_check_and_finds_no_problem(story):
    assert [each for each in story.checked if each.state in ("problem", "skipped")] == []


def test_each_partition_shows_the_folder_that_the_catalog_names(story):
    project, name = story.project, "marts.subscriber_dns"
    with project.catalog.read() as db:
        wanted = {dt: load_partitions(db)[name, dt].folder for dt in DAYS}
    assert project.engine.locations(project.tables[name]) == wanted


def test_a_person_is_erased_from_every_table_and_export(story):
    project = resettled(
        story.project, exports={"copy": {"url": "sqlite:///copy.db", "tables": ["subscriber_dns"]}}
    )
    left = [(LATE, "10.0.0.1", 20), (DIRTY, "10.0.0.1", 20)]

    def exported():
        with closing(sqlite3.connect(project.root / "copy.db")) as db:
            return sorted(db.execute("select dt, subscriber, lookups from subscriber_dns"))

    assert not after_publishing(project)
    assert exported() == sorted([*left, (LATE, LEAVER, 5)])
    forget(project, LEAVER)
    assert sorted(rows(project, "select dt, subscriber, lookups from marts.subscriber_dns")) == left
    assert exported() == left
    assert set(rows(project, "select subscriber from landed.dns")) == {("10.0.0.1",)}
    assert rows(project, f"select erased from marts.load_audit where dt = '{LATE}'") == [(5,)]


def test_expired_days_leave_the_metastore_and_the_files(story):
    project = resettled(story.project, retention={"marts.subscriber_dns": "1d"})
    expire(project, datetime.now(UTC))
    assert rows(project, "show partitions marts.subscriber_dns") == []
    files = hdfs().walk(f"{project.settings.hive.location}/_versions/marts/subscriber_dns")
    assert not any(names for _, _, names in files)


def test_small_files_are_merged_and_the_rows_stay(story):
    project, day = story.project, "2024-03-03"
    for count in range(1, 6):
        deliver(project, f"logs/small-{count}", lookups(day, count))
        land(project)
    assert ("landed.dns", day) in [each.key for each in compact(project, datetime.now(UTC))]
    found = rows(
        project, f"select {FILE_NAME[project.settings.engine]} from landed.dns where dt = '{day}'"
    )
    assert (len(found), len(set(found))) == (15, 1)


def test_rows_are_taken_out_of_landed_days_and_a_table_gains_a_column(story):
    folder = story.project.root
    (folder / "logs" / LATE).unlink()
    settings = story.settings | {"datasets": {"dns": {"columns": {"resolver_name": "string"}}}}
    source = SOURCE | {"exclude": ["late", "dirty", "small-*", DIRTY]}
    project = make_project(folder, sources={"dns": source}, **settings)
    land(project, redo=True)
    assert rows(project, "select dt, resolver_name from landed.dns") == [(LATE, None)] * 20
    assert rows(project, "show partitions landed.dns") == [(f"dt={LATE}",)]
    files = hdfs().walk(f"{project.settings.hive.location}/_versions/landed")
    assert sum(len(names) for _, _, names in files) == 1
