"""Exports of marts that dbt built."""

import yaml

from logpond.api.project import Project
from logpond.pipeline.run import after_publishing
from tests.export.published import received
from tests.support import rows


def test_a_day_of_every_mart_of_the_demo_arrives_as_the_engine_shows_it(demo_copy):
    marts = [table for table in demo_copy.tables.values() if table.schema == "marts"]
    [(last,)] = rows(demo_copy, "select max(dt) from marts.url_traffic")
    url = f"sqlite:///{demo_copy.root}/bi.db"
    export = {"url": url, "tables": [table.name for table in marts], "since": last}
    with (demo_copy.root / "logpond.yml").open("a") as settings:
        settings.write("\n" + yaml.safe_dump({"exports": {"bi": export}}))
    project = Project(demo_copy.root)
    assert after_publishing(project) == []
    for table in marts:
        shown = rows(project, f"select * from {table.qualified} where dt >= '{last}'")
        assert received(url, "dt", *table.column_names, table=table.name) == sorted(shown, key=repr)
