"""The knowledge loop's steps as Airflow tasks. Each finds its work in the catalog."""

import logging

from airflow.sdk import TriggerRule, task
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException

from logpond.airflow.tasks import start_builds
from logpond.api.project import Project
from logpond.base.errors import SettingsError

log = logging.getLogger(__name__)


@task
def crawl() -> None:
    """Fetch the URLs that are due, and read them with the templates. A retry carries on."""
    from logpond.knowledge.harvest import harvest

    project = Project.from_environment()
    if not project.settings.crawl.enabled:
        raise AirflowSkipException("Crawling is off. Set crawl.enabled in logpond.yml.")
    try:
        log.info("%s", harvest(project, project.settings.crawl))
    except SettingsError as error:
        raise AirflowFailException(str(error)) from None


@task
def retrain() -> None:
    """Train the classifier if it has new examples, and use it if it is no worse."""
    from logpond.knowledge import learning

    log.info("%s", learning.retrain(Project.from_environment()))


@task
def recognise() -> None:
    """Label the fetched pages that no template did."""
    from logpond.knowledge.classifying import classify

    log.info("%s", classify(Project.from_environment()))


@task(task_id="plan_builds")
def plan_relabelling() -> list[int]:
    """Pin the recent days that were built with an older knowledge base."""
    from logpond.knowledge.coverage import coverage, days_to_relabel

    project = Project.from_environment()
    log.info("Before: %s.", coverage(project))
    return start_builds(project, days_to_relabel(project))


@task(trigger_rule=TriggerRule.NONE_FAILED)
def report_coverage() -> None:
    """Log how much of the recent traffic is labelled now."""
    from logpond.knowledge.coverage import coverage

    log.info("After: %s.", coverage(Project.from_environment()))
