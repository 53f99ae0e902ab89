"""The knowledge loop under Airflow, and its tables on database servers."""

import pytest

from logpond.catalog.rules import Rule
from logpond.knowledge import learning
from logpond.knowledge.classifying import classify
from logpond.knowledge.collecting.mart import publish_records
from logpond.knowledge.collecting.records import Collected, save_records
from logpond.knowledge.collecting.runs import Run, save_runs
from logpond.knowledge.coverage import coverage, days_to_relabel
from logpond.knowledge.explanation import explain_url
from logpond.knowledge.instance_base import expire_instances
from logpond.knowledge.lists import store
from logpond.knowledge.lists.importing import import_list
from logpond.knowledge.lists.kinds import Kind
from logpond.knowledge.recognise.examples import Example
from logpond.knowledge.rule_base import save_rules
from logpond.knowledge.visits import Visit, save_visits
from tests.knowledge.conftest import project, web  # noqa: F401
from tests.knowledge.films import serve_films
from tests.knowledge.loop import text_about
from tests.services.databases import mariadb_url, postgres_url  # noqa: F401
from tests.support import deliver, logpond, make_project, rows

SCHEDULED = (
    "{start_urls: 'http://cinema.test/list/1', schedule: 0 6 * * *, items: //li, fields: {a: .}}"
)


def test_the_dags_turn_the_loop_and_collect(project, web):  # noqa: F811
    logpond(project.root, "airflow", "db", "migrate")
    logpond(project.root, "airflow", "dags", "test", "logpond_knowledge")
    assert coverage(project).requests.instance == 6 / 88
    assert days_to_relabel(project) == set()

    serve_films(web, "cinema.test")
    deliver(project, "templates/cinema.yml", SCHEDULED)
    deliver(project, "templates/broken.yml", "schedule: [")
    logpond(project.root, "airflow", "dags", "test", "logpond_collect_cinema")
    counted = "select count(*) from marts.collected_pages where template = 'cinema'"
    assert rows(project, counted) == [(4,)]


@pytest.mark.parametrize("server", ["postgres_url", "mariadb_url"])
def test_rules_pages_and_the_model_are_kept_on_a_server(server, request, tmp_path, monkeypatch):
    monkeypatch.setattr(learning, "_PART_BYTES", 1_000)
    served = make_project(tmp_path, catalog=request.getfixturevalue(server))
    texts = [Example(text_about(c, n), c) for c in ("sport", "money") for n in range(20)]
    learning.save_examples(served, texts)
    url = "http://a.cn/新闻" + "x" * 5_000
    with served.catalog.write() as db:
        save_visits(db, [Visit(url, url, "fetched", "", 1, 2, text=text_about("money", "new"))])

    assert learning.retrain(served).replaced
    assert [classify(served).labelled for _ in range(2)] == [1, 0]
    save_rules(served.catalog, [Rule("a.cn", "新闻")], changed_by="编辑")
    monkeypatch.setattr(store, "_PART_BYTES", 100)
    import_list(served, Kind.HOSTS, deliver(served, "hosts", "a.cn"), category="视频")
    record = Collected("1", "电影", url, 1, None, *[None] * 4, '{"b": "😀", "a": null}', "2", 1e9)
    with served.catalog.write() as db:
        save_records(db, [record], served.settings.zone)
        save_runs(db, [Run("电影")])
    publish_records(served)
    assert rows(served, "select url, fields from marts.collected_pages") == [(url, record.fields)]
    found = explain_url(served, url)
    assert found.listing.category == "视频"
    assert (found.rules[0].changed_by, found.instance.category) == ("编辑", "money")
    with served.catalog.write() as db:
        assert expire_instances(db, crawled_before=2) == 1
