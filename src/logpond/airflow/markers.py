"""Sensors for the markers with which sources on HDFS say that a day is complete."""

from importlib.util import find_spec
from typing import Any

from logpond.api.project import Project


def marker_sensors(project: Project) -> list[Any]:
    """One for each such source. `wait_until_ready` looks for the markers of all other sources."""
    names = [
        name
        for name, source in project.sources.items()
        if source.settings.marker and source.settings.is_on_hdfs
    ]
    # Without the `hive` extra, landing that source says so, and the others still run.
    if not names or not find_spec("hdfs"):
        return []
    from logpond.airflow.hdfs_sensor import MarkerSensor

    return [MarkerSensor(task_id=f"wait_for_marker_{name}", source=name) for name in names]
