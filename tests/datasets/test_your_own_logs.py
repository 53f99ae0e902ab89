"""The how-to's example, taken from the page and run, and then changed as projects are."""

import re

import pytest

from logpond.api.project import Project
from logpond.pipeline.run import run
from logpond.pipeline.transform import model_files
from tests.support import REPOSITORY, built_once, deliver, logpond, make_project, rows

pytestmark = pytest.mark.xdist_group("own_logs")

PAGE = (REPOSITORY / "docs/how-to/define-a-format.md").read_text()
FILES = dict(re.findall(r"`([\w/.]+)`:\n\n```\w+\n(.*?)```", PAGE, re.DOTALL))
MODEL = "models/marts/payment/shop_sales"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return Project(folder)


def edit(folder, name, old, new):
    text = (folder / name).read_text()
    assert old in text
    (folder / name).write_text(text.replace(old, new, 1))


def build(folder):
    assert run(write(folder, FILES)).ok
    query = re.search(r'logpond sql "(.*)"', PAGE)[1]
    folder.with_suffix(".csv").write_text(logpond(folder, "sql", query, "--format", "csv").stdout)

    edit(folder, "logpond.yml", "      shop:", "      method: string\n      shop:")
    edit(folder, "logpond.yml", "cents: Cents", "cents: Cents, method: Method")
    edit(folder, f"{MODEL}.sql", "shop, ", "shop, count(distinct method) as methods, ")
    edit(
        folder, f"{MODEL}.yml", "columns:\n", "columns:\n      - {name: methods, data_type: int}\n"
    )
    later = [
        "Method,Cents,Customer,Shop,Paid At",
        "card,5,c1,Harbour,03/03/2024 10:00",
        "card,-5,c1,Harbour,04/03/2024 10:00",
    ]
    project = Project(folder)
    deliver(project, "logs/till/later.csv", later)
    assert not run(project).ok


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return Project(built_once(tmp_path_factory, "own_logs", build))


def test_the_page_shows_what_its_example_gives(project):
    assert f"```csv\n{project.root.with_suffix('.csv').read_text()}```" in PAGE


def test_an_own_check_holds_back_only_its_day(project):
    assert rows(project, "select dt, state, failed_checks from marts.day_status order by dt") == [
        ("2024-03-02", "published", None),
        ("2024-03-03", "published", None),
        ("2024-03-04", "failed", "sales_are_positive"),
    ]
    audit = "select records_read, skipped, rows_published from marts.load_audit order by dt"
    assert rows(project, audit) == [(4, 1, 3), (2, 1, 1)]


def test_columns_added_later_are_null_on_older_days(project):
    harbour = "where shop = 'Harbour' and cents > 0 order by dt"
    assert rows(project, f"select cents, method from landed.payment {harbour}") == [
        (990, None),
        (5, "card"),
    ]
    assert rows(project, f"select cents, methods from marts.shop_sales {harbour}") == [
        (990, None),
        (5, 1),
    ]


def test_a_build_has_only_its_own_datasets_models(project):
    laid_out = model_files(project, ["payment"])
    assert {p.stem for p in laid_out if p.parts[0] == "models" and p.suffix == ".sql"} == {
        *("stg_payment", "int_payment_duplicates", "shop_sales"),
        *("load_audit", "source_measures"),
    }


def test_tables_know_which_columns_identify_people(project):
    tables = project.tables
    assert tables["landed.payment"].identifying("person") == ["customer"]
    assert tables["landed.call"].identifying("person") == ["caller", "callee"]
    assert tables["marts.call_legs"].identifying("person") == ["phone", "other_phone"]
    assert tables["marts.http_enriched"].identifying("device") == ["device_id"]
    assert tables["landed.conn"].identifying("address") == ["client_ip"]


def test_a_built_in_dataset_can_gain_a_column_and_a_model_be_replaced(tmp_path):
    make_project(tmp_path, datasets={"http": {"columns": {"latency_ms": "integer"}}})
    place = "models/marts/http/host_traffic"
    declared = "models: [{name: host_traffic, columns: [{name: Hits, data_type: BIGINT}]}]"
    tables = write(tmp_path, {f"{place}.sql": "select 1", f"{place}.yaml": declared}).tables
    assert "latency_ms" in tables["marts.http_enriched"].column_names
    assert tables["marts.host_traffic"].column_names == ["hits"]


COLUMNS = "models: [{name: shop_sales, columns: [%s]}]"
WEEKLY = "models: [{name: weekly, config: {meta: {lookback: %s}}}]"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("models/sales.sql", "", "goes in models/LAYER/DATASET/"),
        ("models/marts/payments/sales.sql", "", "Did you mean 'payment'"),
        ("models/marts/payment/url_traffic.sql", "", "a model 'url_traffic' already"),
        ("seeds/url_traffic.csv", "", "a model 'url_traffic' already"),
        ("models/marts/payment/call_intimacy.sql", "", "a table 'call_intimacy' of its own"),
        ("models/marts/http/url_traffic.yml", "models: [{name: url_traffic}]", "its 'columns'"),
        (f"{MODEL}.yml", COLUMNS % "{name: a, data_type: blob}", "data_type: Input should be"),
        (f"{MODEL}.yml", COLUMNS % "{name: a b, data_type: int}", "'a b' cannot be a name"),
        (f"{MODEL}.yml", "- just a list", "valid dictionary"),
        (f"{MODEL}.yml", WEEKLY.replace("weekly", "shop_sales") % 6, "only a model in models/der"),
        ("models/derived/weekly.yml", WEEKLY % 367, "from 0 to 366"),
        ("models/derived/weekly.yml", WEEKLY % -1, "from 0 to 366"),
        ("models/derived/weekly.yml", WEEKLY % "a week", "from 0 to 366"),
        ("packages.yml", "packages: [{package: a/b, version: 1.0.0}]", "logpond dbt deps"),
        ("packages.yml", "packages: shared", "write a list"),
    ],
)
def test_a_model_that_could_not_be_published_is_refused_by_file(tmp_path, name, text, message):
    project = write(tmp_path, FILES | {"models/derived/weekly.sql": "", name: text})
    (refusal,) = set(project.refused_files.values())
    assert message in refusal
    assert name in refusal
    assert project.tables["marts.url_traffic"].columns
