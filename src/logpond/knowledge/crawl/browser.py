"""Reads pages that need JavaScript, in a Chromium whose every request the crawler makes."""

import shutil
import threading
from collections.abc import Generator, Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, Self

from logpond.base.errors import SettingsError
from logpond.config.knowledge import CrawlSettings
from logpond.knowledge.crawl.crawler import Crawler, require_enabled
from logpond.knowledge.crawl.outcome import Outcome
from logpond.knowledge.crawl.steps import Step

if TYPE_CHECKING:
    from logpond.knowledge.crawl.rendering import Renderer

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome")


class Browser:
    """A context manager for use from any thread. Chromium starts with the first page."""

    def __init__(self, crawler: Crawler, settings: CrawlSettings) -> None:
        self._crawler, self._settings = crawler, settings
        self._renderer: Renderer | None = None
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def render(self, url: str, steps: Sequence[Step] = ()) -> Generator[Outcome, None, None]:
        """Yield the DOM before a repeat, after each round and at the end, if it has changed.

        A failure is the last outcome. The `detail` of a snapshot names a request to the page's
        own site that gave nothing, if there was one. Between two snapshots, the caller may use
        the crawler, render another page, or close the generator.
        """
        require_enabled(self._settings)
        with self._lock:
            self._renderer = self._renderer or self._start()
            return self._renderer.render(url, steps)

    def close(self) -> None:
        """End Chromium, and the pages that are still open."""
        with self._lock:
            if self._renderer is not None:
                self._renderer.close()
                self._renderer = None

    def _start(self) -> "Renderer":
        program = next(filter(None, map(shutil.which, _PROGRAMS)), None)
        if program is None or find_spec("playwright") is None:
            missing = "Playwright is not installed" if program else "there is no Chromium on PATH"
            raise SettingsError(
                f"`render: true` needs a browser, and {missing}. Run `pip install "
                f"'logpond[render]'`, and install one of {', '.join(_PROGRAMS)}."
            )
        from logpond.knowledge.crawl.rendering import Renderer

        return Renderer(program, self._crawler, self._settings)
