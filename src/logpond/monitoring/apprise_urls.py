"""The channels under `notify:`, which Apprise reaches."""

import logging
import re
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import unquote

from logpond.base.errors import LogpondError, SettingsError
from logpond.base.findings import Finding
from logpond.config.project import HasSettings
from logpond.config.settings import NotifySettings
from logpond.monitoring.notices import Channel, Notice, notify_keys
from logpond.monitoring.secrets import hide

if TYPE_CHECKING:
    from apprise import Apprise

# Chat services act on these even in plain text: calls to a room or a person, and disguised links.
_CHAT_MARKUP = re.compile(r"@(?=everyone|here|channel|all\b|room)|<(?=[@!#])|\](?=\()", re.I)
_FIX_URL = (
    "Compare it with Apprise's documentation, and write an @ or / in a password as %40 or %2F."
)


def apprise_channels(project: HasSettings) -> list[Channel]:
    listed = zip(project.settings.notify, notify_keys(project.settings), strict=True)
    return [
        Channel(_name(place, each), key, each.when, partial(_deliver, each))
        for place, (each, key) in enumerate(listed)
    ]


def check_urls(project: HasSettings) -> Iterator[Finding]:
    """Nothing is sent."""
    for place, each in enumerate(project.settings.notify):
        if not _load(each):
            yield Finding(f"{_name(place, each)} is not a URL that Apprise can use.", _FIX_URL)


def _name(place: int, settings: NotifySettings) -> str:
    return f"Entry {place + 1} of 'notify' ({settings.scheme}://)"


def _load(settings: NotifySettings) -> "Apprise":
    from apprise import Apprise

    # Its own log quotes URLs, and would reach the log of an Airflow task.
    logging.getLogger("apprise").propagate = False
    services = Apprise()
    services.add(settings.url.get_secret_value())
    return services


def _deliver(settings: NotifySettings, notice: Notice) -> None:
    if not (services := _load(settings)):
        raise SettingsError(f"It is not a URL that Apprise can use. {_FIX_URL}")
    body = _CHAT_MARKUP.sub("\\g<0>\N{ZERO WIDTH SPACE}", notice.text)
    kind = "success" if notice.resolved else notice.level
    # Only when told that it is text does Apprise escape it for HTML and Markdown.
    with services.notify(body, notice.title, kind, body_format="text") as result:
        if not result:
            said = " ".join(dict.fromkeys(entry.message for entry in result.logs()))
            pieces = re.split(r"[/:@?&=]", settings.url.get_secret_value().partition("://")[2])
            reason = hide([*pieces, *map(unquote, pieces)], said)
            raise LogpondError(f"{reason} Check the URL, and that its server is up.".strip())
