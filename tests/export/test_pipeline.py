"""Exports of marts that dbt built."""

from logpond.export.send import send_exports
from logpond.project import Project
from tests.export.published import received
from tests.support import rows


def test_every_mart_of_the_demo_arrives_as_the_engine_shows_it(demo_copy):
    marts = [table for table in demo_copy.tables.values() if table.schema == "marts"]
    with (demo_copy.root / "logpond.yml").open("a") as settings:
        names = ", ".join(table.name for table in marts)
        settings.write(f"\nexports: {{bi: {{url: 'sqlite:///bi.db', tables: [{names}]}}}}\n")
    project = Project(demo_copy.root)
    assert send_exports(project) == []
    for table in marts:
        sent = received(
            f"sqlite:///{project.root}/bi.db", "dt", *table.column_names, table=table.name
        )
        assert sent == sorted(rows(project, f"select * from {table.qualified}"), key=repr)
