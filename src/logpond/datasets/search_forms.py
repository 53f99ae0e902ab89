"""What a build of searches reads besides the logs: the fields that each form offers."""

from sqlalchemy import Connection

from logpond.project import Project
from logpond.warehouse.references import Reference, ReferenceSet, input_table


def _fields(project: Project, _: Connection) -> list[dict[str, str]]:
    return [
        {"function_name": function_name, "criterion": criterion}
        for function_name, criteria in project.settings.search_forms.items()
        for criterion in criteria
    ]


REFERENCES = ReferenceSet(
    "search",
    tables=(Reference(input_table("search_forms", "function_name", "criterion"), _fields),),
)
