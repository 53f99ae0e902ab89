"""`logpond dbt` and `logpond new model`, in the order that someone would use them."""

import json

import pytest

from logpond.api.project import Project
from logpond.catalog.builds import open_builds
from logpond.pipeline.run import run
from logpond.privacy.erasure import finish_erasures, ids_of, record_erasure
from tests.models import own_models
from tests.models.own_models import MARTS, MISTYPED
from tests.support import deliver, flow_project, logpond, marts


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = flow_project(tmp_path_factory.mktemp("develop"))
    deliver(project, "logs/a", own_models.log_lines())
    assert run(project).ok
    own_models.write(project)
    logpond(project.root, "new", "model", "fresh")
    logpond(project.root, "new", "model", "Lately", "--lookback", 1)
    return Project(project.root)


def shown(project, *words):
    done = logpond(project.root, "dbt", "show", "--quiet", "--output", "json", *words)
    return sorted((tuple(row.values()) for row in json.loads(done.stdout)["show"]), key=str)


def test_a_model_runs_on_the_latest_day_and_nothing_is_published(project):
    before = marts(project)
    first = logpond(project.root, "dbt", "build", "-s", "owner_traffic", "fresh")
    assert "Building first: int_http_duplicates, owners, stg_http." in first.stderr
    assert "PASS no_owner_is_idle" in first.stdout.replace("\x1b[0m", "")
    query = "select dt, owner, requests, kilobytes from {{ ref('owner_traffic') }}"
    latest = [row for row in own_models.owner_traffic() if row[0] == "2024-03-02"]
    assert shown(project, "--inline", query) == sorted(latest, key=str)

    macro = project.root / "shared/units/macros/kilo.sql"
    macro.write_text(macro.read_text().replace("1000", "500"))
    again = logpond(project.root, "dbt", "build", "-s", "owners", "owner_traffic")
    assert "Building first" not in again.stderr
    assert marts(Project(project.root)) == before


def test_a_model_with_a_data_test_is_shown_before_it_has_been_run(project):
    properties = "models: [{name: tested, columns: [{name: n, data_tests: [not_null]}]}]"
    files = [
        deliver(project, f"{MARTS}/tested.sql", "select dt, 1 as n from {{ ref('stg_http') }}"),
        deliver(project, f"{MARTS}/tested.yml", properties),
    ]
    try:
        assert shown(project, "-s", "tested", "--limit", 1) == [("2024-03-02", 1)]
        # A test that is asked for by its name does need the table.
        test = logpond(project.root, "dbt", "show", "-s", "not_null_tested_n")
    finally:
        for file in files:
            file.unlink()
    assert "Building first: tested." in test.stderr


def test_a_sql_error_names_the_file_and_line(project):
    for command in ("run", "show"):
        done = logpond(project.root, "dbt", command, "-s", "mistyped", status=1 + (command > "s"))
        assert f"{project.root / MISTYPED}" in done.stderr


def test_a_derived_model_reads_the_published_marts_of_the_named_days(project):
    days = "--from", "2024-03-01", "--to", "2024-03-02"
    assert shown(project, "-s", "lately", *days) == [
        ("2024-03-01", "gw", 3),
        ("2024-03-02", "gw", 5),
    ]


def test_a_half_written_model_stops_only_commands_that_select_it(project):
    half = deliver(project, f"{MARTS}/half.sql", "select {{ 1")
    try:
        listed = logpond(
            project.root, "dbt", "ls", "-q", "-s", "+fresh", "--resource-type", "model"
        )
    finally:
        half.unlink()
    names = [line.rpartition(".")[2] for line in listed.stdout.split()]
    assert sorted(names) == ["fresh", "int_http_duplicates", "stg_http"]
    assert str(half) in listed.stderr


def test_deps_installs_beside_the_project(project):
    logpond(project.root, "dbt", "deps")
    assert (project.root / "dbt_packages/units").resolve() == project.root / "shared/units"
    assert "local: shared/units" in (project.root / "package-lock.yml").read_text()


def test_an_erasure_drops_the_development_tables(project):
    logpond(project.root, "dbt", "run", "-s", "int_http_duplicates")
    assert list(project.root.glob("warehouse/_builds/*/scratch.duckdb"))
    record_erasure(project, ids_of(project, "13700000001"))
    finish_erasures(project)
    with project.catalog.read() as db:
        assert not open_builds(db)
    assert not list(project.root.glob("warehouse/_builds/*"))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["new", "model", "url_traffic"], "There is a model 'url_traffic' already"),
        (["new", "model", "../up"], "cannot be a model's name"),
        (["new", "model", "x", "--dataset", "htp"], "Did you mean 'http'"),
        (["new", "model", "x", "--lookback", "400"], "0 to 366"),
        (["dbt", "run", "--date", "2020-01-01"], "No landed rows are kept for 2020-01-01"),
        (["dbt", "run", "--from"], "--from needs a day"),
    ],
)
def test_wrong_arguments_are_explained(project, words, message):
    assert message in logpond(project.root, *words, status=2).stderr
