"""From records to the output topic: thin, label, publish."""

import logging
import time
from concurrent.futures import Executor, Future

import polars as pl

from logpond.base.errors import InputError
from logpond.config.project import Source
from logpond.landing.kafka.messages import at_or_after
from logpond.landing.kafka.offsets import Offsets
from logpond.pipeline.plugins import HasPipeline
from logpond.stream import events
from logpond.stream.labels import Labeller
from logpond.stream.output import Output
from logpond.stream.thinning import Thinner
from logpond.warehouse.tables import landed_table

log = logging.getLogger(__name__)

REFRESH_SECONDS = 1.0


class Publisher:
    """Turns records into events, with the newest reference data that has been loaded."""

    def __init__(self, project: HasPipeline, output: Output, pool: Executor) -> None:
        self._pool = pool
        self._project = project
        self._output = output
        self._thinner = Thinner(project.settings.interests.thin_within)
        self._labeller = Labeller(project)
        self._loading: Future[Labeller] | None = None
        self._asked = time.monotonic()
        self._problem: str | None = None

    def start(
        self, source: Source, topic_id: str, records: pl.DataFrame, firsts: Offsets
    ) -> Future[None]:
        return self._pool.submit(self._publish, source, topic_id, records, firsts)

    def _publish(
        self, source: Source, topic_id: str, records: pl.DataFrame, firsts: Offsets
    ) -> None:
        """Records before `firsts` have been published, and only serve thinning."""
        labeller, is_new = self._labeller, at_or_after(firsts)
        table = landed_table(source.format.dataset, source.dataset)
        records = records.remove(labeller.forgotten.in_row(table))
        if events.has_visits(self._project, source):
            requests = events.behaviour(records, source, labeller)
            new, make = self._thinner.visits(requests).filter(is_new), events.visit_events
        else:
            new, make = records.filter(is_new), events.action_events
        if len(new):
            self._output.publish(make(new, source, topic_id, labeller))

    def refresh(self, chores: Executor, *, is_patient: bool) -> bool:
        """Load what has changed, aside. False while a reference file cannot be read."""
        if self._loading and self._loading.done():
            try:
                self._labeller, self._problem = self._loading.result(), None
            except InputError as error:
                if not is_patient:
                    raise
                if str(error) != self._problem:
                    log.error("%s Messages wait in Kafka until it is fixed.", error)
                self._problem = str(error)
            self._loading = None
        if not self._loading and time.monotonic() - self._asked >= REFRESH_SECONDS:
            self._loading, self._asked = chores.submit(self._newest), time.monotonic()
        return self._problem is None

    def _newest(self) -> Labeller:
        if self._labeller.is_current(self._project):
            return self._labeller
        labeller = Labeller(self._project)
        log.info("Loaded the rules, the tree and the reference files again.")
        return labeller
