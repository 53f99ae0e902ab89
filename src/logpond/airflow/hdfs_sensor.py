"""The HDFS provider's sensor, made to know a run's local day and when to stop waiting."""

from datetime import UTC, datetime, timedelta
from typing import Any

from airflow.providers.apache.hdfs.sensors.web_hdfs import WebHdfsSensor
from airflow.sdk import Context

from logpond.airflow.run_days import request_of
from logpond.api.project import Project
from logpond.base.errors import LogpondError
from logpond.config.connections import airflow_connection
from logpond.config.project import Source


class MarkerSensor(WebHdfsSensor):
    """Waits until a source's marker is on HDFS, or `wait_for_required` has run out."""

    def __init__(self, *, source: str, **options: Any) -> None:
        # The provider's calls have no timeout of their own.
        options["execution_timeout"] = timedelta(minutes=10)
        # The wait ends by itself, however long `wait_for_required` is.
        options["timeout"] = timedelta(days=3650)
        super().__init__(filepath="", mode="reschedule", poke_interval=300, **options)
        self.source = source

    def poke(self, context: Context) -> bool:
        from logpond.pipeline import selection

        project = Project.from_environment()
        source = project.source(self.source)
        # Only a triggered run has a form to read, and it does not wait.
        request = request_of(context["dag_run"], {}, project.settings.zone)
        dt = request.days[-1]
        if not request.waits or (marker := selection.awaited_marker(source, dt)) is None:
            return True
        if datetime.now(UTC) >= selection.patience_ends_at(project, dt):
            self.log.info("The time to wait for %s is over.", marker)
            return True
        if conn_id := _provider_connection(source):
            return self._ask_provider(context, project, conn_id, marker)
        self.log.info("Looking for %s.", marker)
        return not selection.awaits_marker(project, source, dt)

    def _ask_provider(self, context: Context, project: Project, conn_id: str, marker: str) -> bool:
        from airflow.providers.apache.hdfs.hooks.webhdfs import AirflowWebHDFSHookException

        from logpond.storage.hdfs import FAILURES
        from logpond.storage.sources import open_remote

        settings = project.source(self.source).settings
        assert settings.address
        try:
            with open_remote(project, settings.address, settings.remote) as store:
                self.filepath, self.webhdfs_conn_id = store.locate(marker), conn_id
                # The provider takes any error for "not there", and the store tells them apart.
                return super().poke(context) or store.exists(marker)
        except (*FAILURES, OSError, AirflowWebHDFSHookException, LogpondError) as error:
            self.log.warning("Could not look for %s: %s", marker, error)
            return False


def _provider_connection(source: Source) -> str | None:
    """The provider needs a connection, and checks no certificate unless that tells it to."""
    if (conn_id := source.settings.remote.connection) is None:
        return None
    return None if airflow_connection(conn_id).extra.get("use_ssl") else conn_id
