"""Which sources are sites, and which models a build then runs. Nothing here starts dbt."""

import pytest

from logpond.base.errors import SettingsError
from logpond.catalog.builds import load_build
from logpond.catalog.visitor_keys import visitor_key
from logpond.config.formats import builtin_formats
from logpond.landing.history import reading_of
from logpond.landing.new_files import settings_fingerprint
from logpond.pipeline.pinning import attach_inputs, start_build
from logpond.pipeline.run import land
from logpond.pipeline.suites import load_checks
from logpond.pipeline.transform import lay_out
from tests.support import access_line, deliver, make_project, resettled, rows

WEB = {"format": "combined", "path": "logs"}
COLUMNS = "models: [{name: %s, columns: [{name: n, data_type: bigint}]}]"


def landed(folder, source=(), **settings):
    project = make_project(folder, sources={"web": WEB | dict(source)}, **settings)
    deliver(project, "logs/a", [access_line()])
    assert land(project).ok
    return project


def pinned(project):
    number = start_build(project, {("http", "2024-03-01")})
    attach_inputs(project, number)
    with project.catalog.read() as db:
        return load_build(db, number)


def laid_out(project):
    build = pinned(project)
    lay_out(project, build, folder := project.root / f"laid-out-{build.number}")
    return {file.stem for file in folder.glob("models/**/*.sql")}


def own_model(project, name, query):
    deliver(project, f"models/marts/http/{name}.sql", query)
    deliver(project, f"models/marts/http/{name}.yml", COLUMNS % name)
    return resettled(project)


def test_gateways_proxies_and_own_formats_are_networks(tmp_path):
    names = [name for name, each in builtin_formats().items() if each.dataset == "http"]
    sources = {name: {"format": name, "path": "x"} for name in [*names, "own"]}
    sources["nginx"] = {"log_format": '$remote_addr [$time_local] "$request"', "path": "x"}
    own = {"dataset": "http", "kind": "json", "fields": {"event_time": "t", "url": "u"}}
    project = make_project(tmp_path, sources=sources, formats={"own": own})
    networks = {name for name, source in project.sources.items() if not source.is_site}
    assert networks == {"operator_flow", "operator_http", "squid", "zeek_http", "own"}


def test_a_role_is_no_part_of_a_fingerprint(tmp_path):
    roles = ({}, {"role": "Network"}, {"role": "site"})
    sources = [make_project(tmp_path, sources={"web": WEB | r}).source("web") for r in roles]
    assert [source.is_site for source in sources] == [True, False, True]
    assert len({(reading_of(each), settings_fingerprint(each)) for each in sources}) == 1


def test_only_web_requests_can_be_a_site(tmp_path):
    with pytest.raises(SettingsError, match="feeds the dataset 'call'"):
        make_project(
            tmp_path, sources={"c": {"format": "call_record", "path": "x", "role": "site"}}
        )


def test_a_network_runs_the_site_models_only_for_a_model_that_reads_them(tmp_path):
    project = landed(tmp_path, {"role": "network"})
    assert {"url_traffic", "page_views", "site_measures"} & laid_out(project) == {"url_traffic"}
    assert rows(project, "select count(*) from marts.page_views") == [(0,)]
    project = own_model(project, "mine", "select dt, 1 as n from {{ ref('sessions') }}")
    assert {"mine", "sessions"} <= laid_out(project)


def test_a_removed_source_keeps_its_role(tmp_path):
    project = landed(tmp_path)
    assert pinned(project).pins.site_sources == ("web",)
    assert pinned(resettled(project, sources={})).pins.site_sources == ("web",)


@pytest.mark.parametrize("name", ["sessions", "site_measures"])
def test_an_own_model_with_one_of_the_names_goes_on_working(tmp_path, caplog, name):
    project = own_model(landed(tmp_path), name, "select dt, 1 as n from {{ ref('stg_http') }}")
    assert {name, "page_views"} & laid_out(project) == {name}
    assert project.tables[f"marts.{name}"].column_names == ["n"]
    assert "site_measures" not in {check.table for _, check in load_checks(project)}
    assert f"models/marts/http/{name}.sql has the name of one" in caplog.text


def test_a_missing_country_file_holds_up_web_traffic_and_says_why(tmp_path):
    build = pinned(landed(tmp_path, site={"geoip": "gone.mmdb"}))
    assert "gone.mmdb, which cannot be read: No such file" in build.pins.broken["http"]


def test_each_project_has_a_key_of_its_own_unless_it_is_given_one(tmp_path):
    def keys(name, **settings):
        return {visitor_key(make_project(tmp_path / f"{name}{n}", **settings)) for n in (1, 2, 1)}

    assert len(keys("random")) == 2
    assert len(keys("given", site={"visitor_key": "sixteen characters"})) == 1
    assert len(keys("hashed", privacy={"hash_key": "sixteen characters"})) == 1


@pytest.mark.parametrize(
    ("site", "message"),
    [
        ({"robots": "bot("}, "is not a regular expression"),
        ({"not_robots": "bot|"}, "matches an empty agent"),
        ({"routes": "orders/:id"}, r"Start it with / or \*"),
        ({"own_hosts": "a.com, b.com"}, "Several go in a list"),
        ({"channels": {"mail": "a.com"}}, "'search', 'social', 'ai' or 'referral'"),
        ({"session_timeout": 30}, "is not a length of time"),
    ],
)
def test_a_wrong_setting_is_explained(tmp_path, site, message):
    with pytest.raises(SettingsError, match=message):
        make_project(tmp_path, site=site)
