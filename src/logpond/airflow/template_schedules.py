"""The templates that have a DAG of their own."""

import logging
import re

from logpond.base.errors import SettingsError
from logpond.base.fingerprints import hash_text
from logpond.config.project import HasSettings
from logpond.knowledge.recognise.template_folder import read_template, template_files

log = logging.getLogger(__name__)


def scheduled_templates(project: HasSettings) -> dict[str, tuple[str, str]]:
    """Each one's name and schedule, by its DAG's name. A broken file costs no other its DAG."""
    found = {}
    for name, file in template_files(project).items():
        try:
            if schedule := read_template(file).schedule:
                found[_dag_name(name)] = name, schedule
        except SettingsError as error:
            log.error("%s", error)
    return found


def _dag_name(template: str) -> str:
    plain = re.sub(r"[^\w-]", "_", template)
    return f"logpond_collect_{plain}" + ("" if plain == template else f"_{hash_text(template)[:6]}")
