"""Live visits are labelled by the project's own models and macros."""

import json

from logpond.base.bundled import DBT_PROJECT
from logpond.catalog.rules import Rule
from logpond.knowledge.lists.importing import import_list
from logpond.knowledge.lists.kinds import Kind
from logpond.knowledge.rule_base import save_rules
from logpond.stream.events import visit_events
from logpond.stream.labels import Labeller
from tests.stream.polls import MARKS, parsed, topic_project
from tests.support import deliver, flow_line, write_files

PAGE_LABELS = "models/intermediate/http/int_page_labels.sql"
OURS = (DBT_PROJECT / PAGE_LABELS).read_text()


def live_category(folder, files):
    write_files(folder, files)
    project = topic_project(folder)
    save_rules(project.catalog, [Rule("a.cn", "news")])
    records = parsed(project, [flow_line(host="a.cn")])
    events = visit_events(records, project.source("gw"), MARKS.topic_id, Labeller(project))
    return json.loads(events["value"].item())["category"]


def test_an_overridden_model_applies_with_its_macros_parents_and_seeds(tmp_path):
    files = {
        "macros/shout.sql": "{% macro shout(column) %}upper({{ column }}){% endmacro %}",
        "models/intermediate/http/int_usual_labels.sql": OURS,
        "seeds/renamed.csv": "category,new_name\nnews,press\n",
        PAGE_LABELS: "select page, site, {{ shout('new_name') }} as category, topic, author, "
        "label_source from {{ ref('int_usual_labels') }} "
        "join {{ ref('renamed') }} using (category)",
    }
    assert live_category(tmp_path, files) == "PRESS"


def test_a_with_labels_from_the_first_release_takes_no_hosts_and_still_applies(tmp_path, caplog):
    ours = (DBT_PROJECT / "macros/with_labels.sql").read_text()
    released = ours[: ours.index("{# Lists know")].replace(", hosts=none", "")
    changed = released.replace("else of_page.{{ name }}", "else upper(of_page.{{ name }})")
    assert live_category(tmp_path, {"macros/with_labels.sql": changed}) == "NEWS"
    assert caplog.text == ""


def test_a_list_labels_what_no_rule_does_and_withholds_a_sensitive_site(tmp_path):
    project = topic_project(tmp_path)
    save_rules(project.catalog, [Rule("a.cn", "news")])
    labeller = Labeller(project)
    for category, hosts in ("video", ["a.cn", "b.cn"]), ("health", ["c.cn"]):
        import_list(project, Kind.HOSTS, deliver(project, category, hosts), category=category)
    assert not labeller.is_current(project)

    lines = [
        flow_line(phone=f"1370000000{n}", host=f"m.{name}.cn") for n, name in enumerate("abcd")
    ]
    records = parsed(project, lines)
    events = visit_events(records, project.source("gw"), MARKS.topic_id, Labeller(project))
    found = [(each["category"], each["label_source"]) for each in map(json.loads, events["value"])]
    assert found == [("news", "rule"), ("video", "list"), (None, None)]


def test_a_model_that_needs_a_whole_day_gives_way_to_ours(tmp_path, caplog):
    busy = "exists (select 1 from {{ ref('int_url_totals') }} where subscribers > 1)"
    assert live_category(tmp_path, {PAGE_LABELS: f"{OURS} and {busy}"}) == "news"
    assert "labelled without the project's own models" in caplog.text
    assert "subscribers" in caplog.text
