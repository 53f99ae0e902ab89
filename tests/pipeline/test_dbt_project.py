import json
import re

import pytest
import yaml

from logpond.api.project import Project
from logpond.base.bundled import DBT_PROJECT
from logpond.knowledge.hosts import HOSTS
from logpond.pipeline.references import LEDGER, references_for
from logpond.sites import history, lookups

# These only call the macros that the models of http call too, and are tested there.
LIKE_HTTP = re.compile(r"(stg_|int_)(call|conn|dns|mms|search|user_action)(_duplicates)?")
MODELS = sorted(f for f in DBT_PROJECT.glob("models/**/*.sql") if not LIKE_HTTP.fullmatch(f.stem))


@pytest.fixture
def project(tmp_path):
    (tmp_path / "logpond.yml").write_text("sources: {web: {format: combined, path: logs}}")
    return Project(tmp_path)


def test_the_models_are_found():
    assert "url_traffic.sql" in {model.name for model in MODELS}


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.stem)
def test_a_model_has_a_description_a_data_test_and_a_unit_test(model):
    text = model.with_suffix(".yml").read_text()
    declared = yaml.safe_load(text)
    assert declared["models"][0]["description"]
    assert "data_tests" in text
    assert model.stem in {test["model"] for test in declared["unit_tests"]}


def test_the_sources_have_the_columns_that_a_build_gives_them(project):
    inputs = [LEDGER, history.HISTORY, HOSTS]
    inputs += [lookups.SOURCES, lookups.AGENTS, lookups.CAMPAIGNS, lookups.COUNTRIES]
    inputs += [r.table for each in references_for(project, project.datasets) for r in each.tables]
    given = {table.name: {c.name: c.type for c in table.columns} for table in inputs}
    for table in project.tables.values():
        if table.schema == "landed":
            given[f"landed_{table.name}"] = {"dt": "string"} | {
                column.name: column.type for column in table.columns
            }
    declared = {
        table["identifier"].removeprefix("{{ var('prefix') }}"): {
            column["name"]: column["data_type"] for column in table["columns"]
        }
        for file in DBT_PROJECT.glob("models/staging/**/*.yml")
        for source in yaml.safe_load(file.read_text()).get("sources", ())
        for table in source["tables"]
    }
    assert declared == given


def test_the_variables_default_to_the_default_settings(project):
    given = {"datasets": sorted(project.datasets), "ranking": project.settings.ranking.model_dump()}
    with project.catalog.read() as db:
        for each in references_for(project, project.datasets):
            given |= each.variables(project, db)
    # A build spells a pattern in hexadecimal, which nobody could read in dbt_project.yml.
    given = json.loads(
        re.sub(
            r"decode\(unhex\('(\w+)'\)\)",
            lambda found: json.dumps(f"'{bytes.fromhex(found[1]).decode()}'")[1:-1],
            json.dumps(given),
        )
    )
    defaults = yaml.safe_load((DBT_PROJECT / "dbt_project.yml").read_text())["vars"]
    assert defaults["site"].pop("landed_types").items() <= given["site"].pop("landed_types").items()
    assert {name: defaults[name] for name in given} == given
