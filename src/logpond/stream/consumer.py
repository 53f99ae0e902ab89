"""`logpond stream`: read every Kafka source, publish live events at once, and land now and then."""

import logging
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from threading import Event
from uuid import uuid4

from logpond.base.errors import SettingsError, SourceError
from logpond.catalog.database import HasCatalog
from logpond.config.project import HasSettings, Source
from logpond.landing.kafka.client import Topic
from logpond.landing.kafka.reader import POLL_SECONDS
from logpond.landing.kafka.status import REPORT_SECONDS, report_leaving, report_rates
from logpond.pipeline.plugins import HasPipeline
from logpond.stream import events
from logpond.stream.feed import Feed
from logpond.stream.output import Output
from logpond.stream.publisher import Publisher

log = logging.getLogger(__name__)


def consume(project: HasPipeline, stopping: Event, until_idle: float | None = None) -> list[str]:
    """Run until `stopping` is set, or nothing has come for `until_idle` seconds. Returns losses."""
    sources, address = _sources(project), project.settings.stream.output_topic
    live = [source for source in sources if address and events.has_events(project, source)]
    with ExitStack() as stack:
        landings, publishing, chores = (
            stack.enter_context(ThreadPoolExecutor(1)) for _ in range(3)
        )
        publisher = None
        if address and live:
            output = Output(Topic(address, project.settings.stream.kafka, project.root), stopping)
            publisher = Publisher(project, output, publishing)
        else:
            log.info("No live events: they need 'stream: {output: ...}', and requests or actions.")
        publish = publisher.start if publisher else None
        feeds = [
            stack.enter_context(closing(Feed(project, s, landings, publish if s in live else None)))
            for s in sources
        ]
        heartbeat = stack.enter_context(closing(Heartbeat(project, feeds, chores)))
        idleness = Idleness(feeds, until_idle)
        while not stopping.is_set() and not idleness.is_over():
            heartbeat.beat()
            is_held_up = publisher and not publisher.refresh(chores, is_patient=until_idle is None)
            for feed in feeds:
                (time.sleep if is_held_up else feed.poll)(POLL_SECONDS / len(feeds))
                feed.land_if_due()
    return [loss for feed in feeds for loss in feed.losses]


def _sources(project: HasSettings) -> list[Source]:
    sources = [source for source in project.sources.values() if source.settings.topic]
    if not sources:
        raise SettingsError(
            "There is no Kafka source. Add one to logpond.yml, with 'path: kafka://host:port/topic'."
        )
    for source in sources:
        if source.settings.topic == project.settings.stream.output_topic:
            raise SettingsError(
                f"'stream.output' is the topic that '{source.name}' reads. Give it another."
            )
    return sources


class Heartbeat:
    """Tells `logpond status` that this consumer is alive, and how fast it reads."""

    def __init__(self, project: HasCatalog, feeds: list[Feed], chores: ThreadPoolExecutor) -> None:
        self._catalog = project.catalog
        self._feeds = feeds
        self._chores = chores
        self._member = uuid4().hex
        self._last = time.monotonic()
        self._counts = {feed.source.name: 0 for feed in feeds}
        self._report = chores.submit(report_rates, self._catalog, self._member, self._counts)

    def beat(self) -> None:
        seconds = time.monotonic() - self._last
        if seconds < REPORT_SECONDS or not self._report.done():
            return
        self._report.result()
        counts = {feed.source.name: feed.messages_read for feed in self._feeds}
        rates = {name: (count - self._counts[name]) / seconds for name, count in counts.items()}
        self._last, self._counts = time.monotonic(), counts
        self._report = self._chores.submit(report_rates, self._catalog, self._member, rates)

    def close(self) -> None:
        self._chores.submit(report_leaving, self._catalog, self._member).result()


class Idleness:
    """Idle means having read every partition to its end, not merely having heard nothing."""

    def __init__(self, feeds: list[Feed], seconds: float | None) -> None:
        self._feeds = feeds
        self._seconds = seconds
        self._count = 0
        self._last_message = time.monotonic()
        self._last_well = dict.fromkeys(feeds, self._last_message)

    def is_over(self) -> bool:
        if self._seconds is None:
            return False
        now = time.monotonic()
        if (count := sum(feed.messages_read for feed in self._feeds)) != self._count:
            self._count, self._last_message = count, now
        self._last_well |= {feed: now for feed in self._feeds if not feed.trouble}
        stuck = [feed for feed, well in self._last_well.items() if now - well > feed.topic.timeout]
        is_done = all(feed.is_at_end or feed in stuck for feed in self._feeds)
        if not is_done or now - self._last_message < self._seconds:
            return False
        if stuck:
            raise SourceError("\n".join(f"{feed.source.name}: {feed.trouble}" for feed in stuck))
        return True
