import pandas as pd
import pytest

from logpond.base.errors import EngineError, SettingsError
from logpond.pipeline.suites import Check, load_checks
from logpond.pipeline.validator import Validator
from tests.support import deliver, flow_project


def check(kind="expect_column_values_to_be_between", **kwargs):
    return Check(name="c", table="t", type=kind, kwargs=kwargs)


def test_every_failing_row_is_found_however_many():
    rows = pd.DataFrame({"n": range(1000)})
    assert Validator().unexpected_rows(check(column="n", max_value=9), rows) == list(
        range(10, 1000)
    )


def test_checks_that_compare_rows_are_judged_day_by_day():
    judge = Validator()
    assert judge.is_row_by_row(check(column="n", max_value=9))
    assert not judge.is_row_by_row(check(column="n", max_value=9, mostly=0.5))
    assert not judge.is_row_by_row(check("expect_column_values_to_be_unique", column="n"))


@pytest.mark.parametrize("broken", [check(column="absent", max_value=9), check("expect_nonsense")])
def test_a_check_that_cannot_run_is_not_blamed_on_the_data(broken):
    with pytest.raises(EngineError):
        Validator().objection(broken, pd.DataFrame({"n": [1]}))


def test_a_project_replaces_suites_by_name_but_never_the_accounting(tmp_path):
    project = flow_project(tmp_path)
    for name in ("sources", "accounting"):
        deliver(project, f"expectations/{name}.yml", "checks: []")
    names = {each.name for _, each in load_checks(project)}
    assert "too_many_rejects" not in names
    assert {"records_add_up", "rows_add_up", "ranking_keeps_bytes"} <= names


def test_a_suite_that_names_no_table_is_refused(tmp_path):
    project = flow_project(tmp_path)
    deliver(project, "expectations/x.yml", "checks: [{name: a, table: host_trafic, type: t}]")
    with pytest.raises(SettingsError, match="Did you mean 'host_traffic'"):
        load_checks(project)
