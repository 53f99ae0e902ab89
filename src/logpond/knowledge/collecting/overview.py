"""Each template, with how it last fared."""

from dataclasses import dataclass

from logpond.base.errors import SettingsError
from logpond.catalog.database import HasCatalog
from logpond.knowledge.collecting.records import record_counts
from logpond.knowledge.collecting.runs import load_runs
from logpond.knowledge.explanation import local_time
from logpond.knowledge.recognise.template_folder import read_template, template_files


@dataclass(frozen=True)
class TemplateStatus:
    template: str
    schedule: str | None
    has_start_urls: bool
    last_run: str | None
    pages: int | None
    records: int | None
    all_records: int
    """Of all its runs."""
    warning: str


def template_statuses(project: HasCatalog) -> list[TemplateStatus]:
    """A file that cannot be used is listed too, with the reason as its warning."""
    with project.catalog.read() as db:
        runs, counts = load_runs(db), record_counts(db)
    statuses = []
    for name, file in template_files(project).items():
        run, spec = runs.get(name), None
        try:
            spec, warning = read_template(file), run.warning if run else ""
        except SettingsError as error:
            warning = str(error).replace(f"{file}", file.name)
        statuses.append(
            TemplateStatus(
                template=name,
                schedule=spec.schedule if spec else None,
                has_start_urls=bool(spec and spec.start_urls),
                last_run=local_time(run.ran_at, project.settings) if run else None,
                pages=run.pages if run else None,
                records=run.records if run else None,
                all_records=counts.get(name, 0),
                warning=warning,
            )
        )
    return statuses
