"""Training the interest tree as an Airflow task."""

import logging

from airflow.sdk import task
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException

from logpond.api.project import Project
from logpond.base.errors import InputError, SettingsError

log = logging.getLogger(__name__)


@task
def train_tree() -> int:
    """Learn from the newest published days. Builds that start afterwards use the new version."""
    from logpond.interests import training
    from logpond.interests.tree import from_json, to_rules
    from logpond.interests.window import TooLittleDataError

    project = Project.from_environment()
    if not project.settings.interests.enabled:
        raise AirflowSkipException("Interests are switched off.")
    try:
        stored = training.train_tree(project)
    except TooLittleDataError as error:
        raise AirflowSkipException(str(error)) from None
    except (InputError, SettingsError) as error:
        raise AirflowFailException(str(error)) from None
    log.info("Version %d:\n%s", stored.version, to_rules(from_json(stored.document)))
    return stored.version
