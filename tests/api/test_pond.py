import csv
import re
import shutil
import subprocess
import sys
from datetime import UTC, date, datetime

import pyarrow as pa
import pytest

import logpond
from tests.api.example import EXAMPLE, PRINTED, make_pond
from tests.support import REPOSITORY, deliver, flow_line, flow_lines, flow_project

# A program with no `__main__` guard, that works in a thread and has a log file of its own.
HOST = """
import logging, os, runpy, signal, sys, warnings
from concurrent.futures import ThreadPoolExecutor

own = logging.getLogger("own")
own.addHandler(logging.FileHandler("own.log", "w"))
logging.root.setLevel(logging.INFO)
logging.getLogger("great_expectations").addHandler(logging.FileHandler("gx.log"))

def surroundings():
    handlers = [signal.getsignal(number) for number in signal.valid_signals()]
    logs = logging.root.level, logging.root.handlers[:], warnings.showwarning
    return os.getcwd(), os.umask(0o022), handlers, logs, sys.stdout, sys.stderr, sys.excepthook

def work():
    example = runpy.run_path("example.py")
    pond = example["pond"]
    pond.status(), pond.preview("gw"), pond.report(), pond.forget("13700000001")
    pond.export("url_traffic", "traffic.xlsx")
    import logpond
    for result in (example["result"], logpond.open("remote").land()):
        own.error("%s: %s", result.ok, result.problems)

os.umask(0o022)
before = surroundings()
ThreadPoolExecutor().submit(work).result()
assert surroundings() == before
"""


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    folder = tmp_path_factory.mktemp("host")
    make_pond(folder)
    # Looking a connection up imports Airflow, which has ideas of its own about logging.
    flow_project(folder / "remote", {"path": "ftp:///", "remote": {"connection": "absent"}})
    (folder / "example.py").write_text(EXAMPLE)
    (folder / "host.py").write_text(HOST)
    done = subprocess.run([sys.executable, "host.py"], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return folder, done


@pytest.fixture
def pond(host, tmp_path):
    return logpond.open(shutil.copytree(host[0] / "pond", tmp_path / "pond", symlinks=True))


def test_the_manuals_example_runs_and_logpond_adds_nothing_to_its_output(host):
    assert (host[1].stdout, host[1].stderr) == (PRINTED, "")


def test_a_program_that_shows_logponds_messages_gets_none_from_great_expectations(host):
    assert (host[0] / "gx.log").read_text() == ""


def test_results_say_why_a_day_or_a_source_failed(host):
    day, source = (host[0] / "own.log").read_text().splitlines()
    assert re.fullmatch(r"False: \[.2024-03-06 http: \S*reject\S* failed.*", day)
    assert re.fullmatch(r"False: \[.gw: .*no connection 'absent'.*", source)


def test_importing_loads_no_other_library():
    code = "import sys; old = set(sys.modules); import logpond; print(*set(sys.modules) - old)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {name for name in loaded if name.partition(".")[0] not in sys.stdlib_module_names} == {
        "logpond",
        "logpond._moved",
        "logpond.base",
        "logpond.base.errors",
    }


def test_the_manual_names_everything_that_is_public():
    manual = (REPOSITORY / "docs/reference/python-api.md").read_text()
    methods = [name for name in dir(logpond.Pond) if not name.startswith("_")]
    classes = [getattr(logpond, name) for name in logpond.__all__]
    fields = [name for each in classes for name in getattr(each, "__dataclass_fields__", ())]
    for name in (*logpond.__all__, *methods, *fields):
        assert re.search(rf"`(logpond\.)?{name}\b", manual), name
    assert set(logpond.__all__) <= set(dir(logpond))


def test_a_slow_query_would_draw_no_progress_bar_in_an_interactive_python(host):
    sql = "select current_setting('enable_progress_bar') as shown"
    code = f"import logpond; print(logpond.open('pond').sql({sql!r}).to_pylist())"
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=host[0], text=True)
    assert printed == "[{'shown': False}]\n"


def test_sql_gives_an_arrow_table(pond):
    sql = "select count(*) as n from landed.http where dt >= ? and host = ?"
    assert pond.sql(sql, ["2024-03-06", "a.cn"]) == pa.table({"n": [54]})


@pytest.mark.parametrize(
    "day", ["2024-03-06", date(2024, 3, 6), datetime(2024, 3, 6, 23), "2024-03-06 "], ids=repr
)
def test_days_are_text_or_dates(pond, day):
    [found] = pond.status(day, day).days
    assert (found["dt"], found["state"], found["rejected"]) == ("2024-03-06", "failed", 50)


def test_a_moment_stands_for_the_warehouses_day(tmp_path):
    deliver(flow_project(tmp_path, timezone="Asia/Shanghai"), "logs/a", [flow_line(), "torn"])
    pond = logpond.open(tmp_path)
    assert pond.land() == logpond.LandResult(["2024-03-01"], 1, 1, [])
    assert pond.land() == logpond.LandResult([], 0, 0, [])
    moment = datetime(2024, 2, 29, 16, tzinfo=UTC)
    assert [day["dt"] for day in pond.status(moment, moment).days] == ["2024-03-01"]


def test_a_failed_day_waits_until_it_is_accepted(pond):
    result = pond.run()
    assert (result.ok, result.published, result.failed) == (True, [], [])
    assert "Would build http: 2024-03-06." in pond.plan(accept="they were tests")


def test_each_call_sees_the_settings_and_models_as_they_are_now(tmp_path):
    project = flow_project(tmp_path)
    deliver(project, "more/a", [flow_line()])
    pond = logpond.open(tmp_path)
    assert pond.land().rows_landed == 0
    model = "models: [{name: hosts, columns: [{name: host, data_type: string}]}]"
    deliver(project, "models/marts/http/hosts.yml", model)
    deliver(project, "models/marts/http/hosts.sql", "select dt, host from {{ ref('stg_http') }}")
    flow_project(tmp_path, {"path": "more"})
    assert pond.land().rows_landed == 1
    assert set(pond.sql("from marts.hosts").column_names) == {"dt", "host"}


def test_no_call_leaves_the_catalog_open_so_a_project_can_be_started_again(pond, tmp_path):
    pond.status()
    # SQLite deletes its log when the last connection closes.
    assert not (tmp_path / "pond/.logpond/catalog.db-wal").exists()
    shutil.rmtree(tmp_path / "pond/.logpond")
    shutil.rmtree(tmp_path / "pond/warehouse")
    assert pond.land().rows_landed == 2 + 50 + 5


def test_days_that_cannot_be_built_have_failed_too(tmp_path):
    project = flow_project(tmp_path, dbt={"executable": str(tmp_path / "no-dbt")})
    deliver(project, "logs/a", flow_lines("2024-03-01", 2) + flow_lines("2024-03-02", 1))
    result = logpond.open(tmp_path).run()
    assert (result.ok, result.published) == (False, [])
    assert result.failed == result.landed.days == ["2024-03-01", "2024-03-02"]
    assert "dbt cannot be started" in result.problems[0]


def test_files_go_where_they_are_asked_to(pond, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert pond.export("url_traffic", "~/a.csv", date(2024, 3, 6), "2024-03-07") == 2
    with (tmp_path / "a.csv").open() as file:
        assert {row["url"] for row in csv.DictReader(file)} == {"http://a.cn/", "http://big.cn/"}
    assert pond.report() == tmp_path / "pond/report.html"
    assert "big.cn" in pond.report("~/late.html", start=date(2024, 3, 7)).read_text()
    assert "big.cn" not in pond.report(tmp_path / "early.html", end="2024-03-05").read_text()


def test_forget_erases_only_when_confirmed(tmp_path):
    project = flow_project(tmp_path, dbt={"executable": str(tmp_path / "no-dbt")})
    deliver(project, "logs/a", flow_lines("2024-03-01", 2))
    pond = logpond.open(tmp_path)
    pond.land()

    def subscribers():
        return pond.sql("select subscriber from landed.http order by 1")[0].to_pylist()

    assert pond.forget(13700000001).tables == [("landed.http", 1, "2024-03-01")]
    pond.forget("13700000001", confirm=lambda found: found.files == [])
    for wrong in ("no", lambda found: "no"):
        with pytest.raises(logpond.SettingsError, match="True or False"):
            pond.forget("13700000001", confirm=wrong)
    assert subscribers() == ["13700000000", "13700000001"]
    pond.forget("13700000001", confirm=True)
    assert subscribers() == ["13700000000"]
    assert pond.forget("13700000001").was_erased


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda pond: pond.run(start="2024-03-01"), logpond.SettingsError, "go together"),
        (lambda pond: pond.run("1 March", "2 March"), logpond.SettingsError, "YYYY-MM-DD"),
        (lambda pond: pond.run(accept=True), logpond.SettingsError, "needs a reason"),
        (lambda pond: pond.land(redo="gww"), logpond.SettingsError, "Did you mean 'gw'"),
        (lambda pond: pond.land(redo=True), logpond.SettingsError, "Choose from: gw"),
        (lambda pond: pond.forget(None, confirm=True), logpond.SettingsError, "one id"),
        (lambda pond: pond.preview("gw", None), logpond.SettingsError, "1 or more"),
        (lambda pond: pond.preview("gw", 0), logpond.SettingsError, "1 or more"),
        (lambda pond: pond.sql("from marts.url_trafic"), logpond.InputError, "url_traffic"),
        (lambda pond: pond.export("url_traffic", "a.txt"), logpond.InputError, "no format"),
        (lambda pond: logpond.open("/dev/null/pond"), logpond.SettingsError, "logpond.yml"),
    ],
)
def test_mistakes_raise_logponds_own_errors(tmp_path, call, error, message):
    flow_project(tmp_path)
    with pytest.raises(error, match=message):
        call(logpond.open(tmp_path))


def test_so_do_failures_of_the_system_and_of_the_catalog(tmp_path):
    flow_project(tmp_path)
    (tmp_path / ".logpond").touch()
    with pytest.raises(logpond.LogpondError, match="File exists") as raised:
        logpond.open(tmp_path).run()
    assert isinstance(raised.value.__cause__, FileExistsError)

    (tmp_path / ".logpond").unlink()
    (tmp_path / ".logpond").mkdir()
    (tmp_path / ".logpond/catalog.db").write_text("not a database, though long enough for one")
    with pytest.raises(logpond.LogpondError, match="catalog"):
        logpond.open(tmp_path).status()
