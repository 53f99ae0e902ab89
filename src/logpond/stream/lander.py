"""Landing in the background, so that live events never wait for the warehouse."""

import logging
import time
from concurrent.futures import Executor, Future

import polars as pl

from logpond.base.errors import EngineError
from logpond.landing.kafka.commit import landing
from logpond.landing.kafka.messages import LineBuffer, Messages
from logpond.landing.kafka.offsets import LandedOffsets
from logpond.landing.reports import LandingReport, log_landing
from logpond.warehouse.engine import HasWarehouse
from logpond.warehouse.sync import add_partitions

log = logging.getLogger(__name__)


class Lander:
    """Gathers one buffer while the last one lands. A landing's error is raised by the next call."""

    def __init__(self, project: HasWarehouse, marks: LandedOffsets, pool: Executor) -> None:
        self._project = project
        self._marks = marks
        self._pool = pool
        self._buffer = LineBuffer()
        self._landing: Future[None] | None = None
        self._last = time.monotonic()

    def add(self, messages: Messages, lines: pl.DataFrame | None) -> None:
        self._buffer.add(messages, lines)

    def land_if_due(self) -> None:
        # Waiting with a full buffer is what bounds memory.
        if self._buffer.is_full or (self._landing and self._landing.done()):
            self._wait()
        rested = time.monotonic() - self._last
        is_due = (
            self._buffer.is_full
            or rested >= self._project.settings.stream.land_every.total_seconds()
        )
        if is_due and not self._landing:
            self._start()

    def finish(self) -> None:
        self._wait()
        self._start()
        self._wait()

    def _start(self) -> None:
        if self._buffer.spans:
            self._landing = self._pool.submit(self._land, self._buffer)
            self._buffer, self._last = LineBuffer(), time.monotonic()

    def _wait(self) -> None:
        running, self._landing = self._landing, None
        if running:
            running.result()

    def _land(self, buffer: LineBuffer) -> None:
        report = LandingReport(self._marks.source)
        with landing(self._project, self._marks, report) as staging:
            staging.add(buffer)
        if report.messages:
            log_landing(report)
            try:
                add_partitions(self._project)
            except EngineError as error:
                log.warning(
                    "The rows have landed, but the engine does not show them yet. %s", error
                )
