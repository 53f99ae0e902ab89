"""Sending a notice to each channel that wants it: masked, and not again too soon."""

import json
import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from html import escape

from sqlalchemy import Connection

from logpond.base.errors import LogpondError
from logpond.base.fingerprints import fingerprint
from logpond.catalog.database import HasCatalog, mark, set_mark
from logpond.catalog.leases import lease
from logpond.config.settings import Level, NotifierSettings, Settings
from logpond.monitoring.secrets import without_secrets
from logpond.pipeline.plugins import HasPipeline
from logpond.report.masking import mask, observation_mask

log = logging.getLogger(__name__)

# Chat services refuse long messages.
LONGEST_TEXT = 2500
_SENT = "notices_sent"


@dataclass(frozen=True)
class Notice:
    """What a notifier's templates know as `notice`."""

    level: Level
    title: str
    text: str
    # Whether it says that an earlier trouble is over.
    resolved: bool = False

    @property
    def html(self) -> str:
        return f"<pre>{escape(self.text)}</pre>"


@dataclass(frozen=True)
class Channel:
    """One place that notices go to."""

    # What messages call it, and what the catalog knows it by. Neither shows a secret.
    name: str
    key: str
    when: tuple[Level, ...]
    # It raises if the notice did not get there.
    deliver: Callable[[Notice], None]

    @property
    def lease_name(self) -> str:
        return f"notices to {self.key}"

    def send(self, notice: Notice) -> bool:
        """A channel that breaks is logged. It stops neither the others nor the run."""
        try:
            self.deliver(notice)
        except LogpondError as error:
            log.warning("%s could not send the notice '%s'. %s", self.name, notice.title, error)
        except Exception:
            log.exception("%s could not send the notice '%s'.", self.name, notice.title)
        else:
            return True
        return False


def notifier_key(settings: NotifierSettings) -> str:
    return fingerprint(settings.use, settings.arguments)


def notify_keys(settings: Settings) -> list[str]:
    """Such as `mailto 1`. Not even a digest of a URL belongs in the catalog."""
    schemes = [each.scheme for each in settings.notify]
    return [f"{each} {schemes[: place + 1].count(each)}" for place, each in enumerate(schemes)]


def channel_keys(settings: Settings, level: Level) -> Iterator[str]:
    """Of all the channels that want this level, even those that only Airflow's tasks can reach."""
    yield from (notifier_key(each) for each in settings.airflow.notifiers if level in each.when)
    listed = zip(notify_keys(settings), settings.notify, strict=True)
    yield from (key for key, each in listed if level in each.when)


def send(
    project: HasPipeline, channels: Sequence[Channel], notice: Notice, *, about: object = None
) -> None:
    """Notices with one title are the same if their texts are, or else what they are `about`."""
    wanted = [each for each in channels if notice.level in each.when]
    if not wanted:
        return
    text = _masked(project, notice.text)
    notice = replace(notice, text=text[:LONGEST_TEXT])
    for channel in wanted:
        key = fingerprint(channel.key, notice.title, text if about is None else about)
        with suppress(LogpondError), ExitStack() as held:
            if _was_sent(project, channel, key, held):
                log.info("%s has had the notice '%s' already.", channel.name, notice.title)
            elif channel.send(notice):
                _note_sent(project, key)


def _masked(project: HasPipeline, text: str) -> str:
    text = without_secrets(project.settings, text)
    try:
        return observation_mask(project)(text)
    except LogpondError:
        return mask(text)


def _was_sent(project: HasCatalog, channel: Channel, key: str, held: ExitStack) -> bool:
    """Asked under the channel's lease. A catalog that is down must still be reported."""
    with suppress(LogpondError):
        held.enter_context(lease(project.catalog, channel.lease_name))
        with project.catalog.read() as db:
            return key in _recently_sent(project, db)
    return False


def _note_sent(project: HasCatalog, key: str) -> None:
    with project.catalog.write() as db:
        set_mark(db, _SENT, json.dumps(_recently_sent(project, db) | {key: time.time()}))


def _recently_sent(project: HasCatalog, db: Connection) -> dict[str, float]:
    since = time.time() - project.settings.airflow.repeat_notices_after.total_seconds()
    return {key: at for key, at in json.loads(mark(db, _SENT) or "{}").items() if at > since}
