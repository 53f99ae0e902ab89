"""A project written for the first release, which overrides all of its dbt files, builds alike."""

import shutil
import subprocess

import duckdb
import pytest

import logpond as api
from tests.models.derived_models import write_model
from tests.services.needs import need
from tests.services.test_first_release import COMMIT, differing_tables, using
from tests.support import REPOSITORY, flow_line, logpond, write_files

SETTINGS = """
datasets:
  payment:
    columns: {shop: {required: true}, customer: {identifies: person}, cents: {type: bigint}}
formats:
  till:
    dataset: payment
    kind: delimited
    delimiter: ","
    fields: {event_time: at, shop: shop, customer: customer, cents: cents}
sources:
  till: {format: till, path: logs/till}
  gw: {format: operator_flow, path: logs/gw}
"""
PAYMENTS = """at,shop,customer,cents
2024-03-01T09:00:00Z,Harbour,c1,1250
2024-03-01T10:00:00Z,Harbour,c2,300
2024-03-01T11:00:00Z,Market,c1,0
2024-03-02T09:00:00Z,Market,c1,990
"""
REQUESTS = [
    flow_line("2024-03-01 12:00:00", "13700000001", "a.cn", down=500),
    flow_line("2024-03-01 13:00:00", "13700000002", "b.cn", down=70),
    flow_line("2024-03-02 12:00:00", "13700000001", "a.cn", down=9),
]


def described(name, **types):
    columns = ", ".join(f"{{name: {column}, data_type: {kind}}}" for column, kind in types.items())
    return f"models: [{{name: {name}, columns: [{columns}]}}]"


FILES = {
    "logpond.yml": SETTINGS,
    "logs/till/a.csv": PAYMENTS,
    "logs/gw/a.log": "\n".join([*REQUESTS, ""]),
    "macros/windows.sql": "{% macro days_between(a, b) %}0{% endmacro %}",
    "tests/sql/smoke.sql": "select 1;",
    "seeds/rules.csv": "pattern;category\n",
    "macros/money.sql": "{% macro euros(cents) %}{{ cents }} / 100.0{% endmacro %}",
    "models/intermediate/payment/int_paid.sql": (
        "select * from {{ ref('stg_payment') }} where cents > 0"
    ),
    "models/marts/payment/shop_sales.sql": (
        "select dt, shop, {{ euros('sum(cents)') }} as euros, count(*) as unlisted\n"
        "from {{ ref('int_paid') }} group by dt, shop"
    ),
    "models/marts/payment/shop_sales.yaml": described("shop_sales", shop="string", euros="double"),
    "models/measures/payment/takings.sql": (
        "select dt, sum(euros) as euros from {{ ref('shop_sales') }} group by dt"
    ),
    "models/measures/payment/takings.yml": described("takings", euros="double"),
    "models/marts/payment/refunds.sql": "select dt, cents from {{ ref('int_paid') }} where false",
    "models/marts/payment/refunds.yml": described("refunds", cents="bigint"),
    # Logpond has had a mart of this name since.
    "models/marts/http/active_subscribers.sql": (
        "select dt, count(*) as people from {{ ref('subscriber_traffic') }} group by dt"
    ),
    "models/marts/http/active_subscribers.yml": described("active_subscribers", people="int"),
    "models/marts/http/site_ranking.sql": "select dt, host from {{ ref('host_traffic') }}",
    "models/marts/http/schema.yml": described("site_ranking", host="string"),
}


@pytest.fixture
def release(tmp_path):
    """The released source, which runs where it lies."""
    archive = tmp_path / "release.tar"
    git = ["git", "archive", "-o", archive, COMMIT]
    need(subprocess.run(git, cwd=REPOSITORY).returncode == 0, f"git's history back to {COMMIT}")
    shutil.unpack_archive(archive, tmp_path / "release", filter="data")
    return tmp_path / "release"


def marts_of(folder):
    """From the published files themselves, so that neither Logpond reads for the other."""
    with duckdb.connect() as db:
        return {
            mart.name: db.read_parquet(f"{mart}/**/*.parquet").to_arrow_table().to_pylist()
            for mart in (folder / "warehouse/_versions/marts").iterdir()
            if any(mart.rglob("*.parquet"))
        }


def test_own_models_and_a_copy_of_every_released_file_give_the_same_marts(release, tmp_path):
    before, now = tmp_path / "before", tmp_path / "now"
    for folder in ("models", "macros"):
        shutil.copytree(release / "dbt_project" / folder, before / folder)
    hosts = before / "models/marts/http/host_traffic.sql"
    hosts.write_text(f"select * from (\n{hosts.read_text()}\n) as hosts where host <> 'b.cn'")
    write_files(before, FILES)
    shutil.copytree(before, now)

    logpond(before, "run", env=using(release / "src"))
    assert "built together" not in logpond(now, "run").stderr

    old, new = marts_of(before), marts_of(now)
    # That one has the times of the builds.
    assert differing_tables(old, new) == {"day_status"}
    assert {row["host"] for row in new["host_traffic"]} == {"a.cn"}
    assert sorted((row["shop"], row["euros"]) for row in new["shop_sales"]) == [
        ("Harbour", 15.5),
        ("Market", 9.9),
    ]
    assert sorted(row["people"] for row in new["active_subscribers"]) == [1, 2]
    assert new["cohort_retention"]

    # After an upgrade, only a mart that is new since is taken to lack the old days.
    added = {
        "models/marts/payment/tips.sql": "select dt, cents from {{ ref('int_paid') }}",
        "models/marts/payment/tips.yml": described("tips", cents="bigint"),
    }
    write_files(before, added)
    for mart in ("tips", "refunds", "shop_sales"):
        query = f"select dt, 1 as n from {{{{ ref('{mart}') }}}}"
        write_model(before, f"of_{mart}", 0, {"n": "int"}, query)
    pond, days = api.open(before), "2024-03-01, 2024-03-02"
    pond.land()
    ready = {f"Would build marts.{n}: {days}." for n in ("of_refunds", "of_shop_sales")}
    ready.add(f"Would build marts.cohort_retention: {days}.")
    assert {line for line in pond.plan() if line.startswith("Would build marts")} == ready
    assert any("marts.tips was not built on 2024-03-02" in line for line in pond.plan())
    rebuilt = {f"Would build {name}: {days}." for name in ("payment", "marts.of_tips")}
    assert {line for line in pond.plan(outdated=True) if "Would build" in line} == ready | rebuilt
