"""Crawling, training and labelling again, for the commands and the DAGs alike."""

import logging
import time
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from logpond.api.project import Project
from logpond.api.steps import start_builds
from logpond.base.errors import SettingsError
from logpond.base.progress import SILENT, Progress
from logpond.catalog.days import Origin
from logpond.config.knowledge import CrawlSettings
from logpond.knowledge.coverage import coverage, days_to_relabel
from logpond.knowledge.recognise.template_folder import find_template, read_template, template_files
from logpond.knowledge.visits import resting_urls
from logpond.pipeline.run import after_publishing, build_days, build_following

if TYPE_CHECKING:
    from logpond.knowledge.collecting.runs import Run

log = logging.getLogger(__name__)


def due_urls(project: Project, max_pages: int | None = None) -> list[str]:
    from logpond.knowledge.seeds import seeds

    settings = _crawl_settings(project, max_pages)
    with project.catalog.read() as db:
        resting = resting_urls(db, time.time())
    return list(islice(seeds(project, settings, resting), settings.max_pages))


def crawl(
    project: Project,
    max_pages: int | None = None,
    progress: Progress = SILENT,
    *,
    with_scheduled: bool = True,
) -> None:
    """Templates with start URLs come first, since their lists label URLs that need no fetch."""
    from logpond.knowledge.collecting.collection import collect
    from logpond.knowledge.crawl.crawler import require_enabled
    from logpond.knowledge.harvest import harvest

    require_enabled(settings := _crawl_settings(project, max_pages))
    if files := templates_with_start_urls(project, with_scheduled=with_scheduled):
        _log_runs(collect(project, settings, files, progress=progress), log.info)
    log.info("%s", harvest(project, settings, progress=progress))


def templates_with_start_urls(project: Project, *, with_scheduled: bool = True) -> list[Path]:
    specs = {file: read_template(file) for file in template_files(project).values()}
    return [
        f for f, spec in specs.items() if spec.start_urls and (with_scheduled or not spec.schedule)
    ]


def collect_with(
    project: Project,
    names: Sequence[str],
    progress: Progress = SILENT,
    tell: Callable[[str], None] = log.info,
) -> list[str]:
    """Run these templates, or all that have start URLs. Names those that read nothing at all."""
    from logpond.knowledge.collecting.collection import collect

    files = list(dict.fromkeys(find_template(project, name) for name in names))
    if not (files := files or templates_with_start_urls(project)):
        raise SettingsError("No template has 'start_urls'. Make one with `logpond template edit`.")
    _log_runs(runs := collect(project, project.settings.crawl, files, progress=progress), tell)
    return [f"{run.template} read nothing. {run.warning}" for run in runs if run.has_failed]


def run_templates(
    project: Project,
    names: Sequence[str],
    progress: Progress,
    tell: Callable[[str], None],
    *,
    then_relabel: bool,
) -> bool:
    """Collect, label the recent days again and send the exports. False if any of that fails."""
    failed = collect_with(project, names, progress, tell)
    is_built = not then_relabel or relabel(project, progress, tell)
    return not after_publishing(project, progress) and is_built and not failed


def _log_runs(runs: Iterable["Run"], tell: Callable[[str], None]) -> None:
    for run in runs:
        tell(str(run))
        if run.warning:
            log.warning("%s: %s", run.template, run.warning)


def retrain(project: Project) -> None:
    """Train the classifier if it has new examples, and use it if it is no worse."""
    from logpond.knowledge import learning

    log.info("%s", learning.retrain(project))


def recognise(project: Project) -> None:
    """Label the fetched pages that no template did."""
    from logpond.knowledge.classifying import classify

    log.info("%s", classify(project))


def relabel(project: Project, progress: Progress, tell: Callable[[str], None]) -> bool:
    """Build the recent days that had an older knowledge base. False if any of them fails."""
    if not (keys := days_to_relabel(project)):
        tell(f"No day needs labelling again: {coverage(project)}.")
        return True
    tell(f"Before: {coverage(project)}.")
    builds = build_days(project, keys, progress=progress)
    tell(f"After:  {coverage(project)}.")
    return build_following(project, keys, progress).ok and all(build.ok for build in builds)


def plan_relabelling(project: Project, origin: Origin | None = None) -> list[int]:
    """Pin the recent days that were built with an older knowledge base."""
    log.info("Before: %s.", coverage(project))
    return start_builds(project, days_to_relabel(project), origin=origin)


def report_coverage(project: Project) -> None:
    """Log how much of the recent traffic is labelled now."""
    log.info("After: %s.", coverage(project))


def train_tree(project: Project) -> int:
    from logpond.interests import training
    from logpond.interests.tree import from_json, to_rules

    stored = training.train_tree(project)
    log.info("Version %d:\n%s", stored.version, to_rules(from_json(stored.document)))
    return stored.version


def _crawl_settings(project: Project, max_pages: int | None) -> CrawlSettings:
    return project.settings.crawl.model_copy(update={"max_pages": max_pages} if max_pages else {})
