"""Finds the template for a URL."""

from collections import defaultdict
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import SplitResult, unquote

from logpond.base.errors import SettingsError
from logpond.knowledge.recognise.extraction import Template
from logpond.knowledge.recognise.urls import domains, pattern_host, split_url
from logpond.storage.disk import project_files


class Templates:
    """A project's templates, by the URLs that they match.

    `example.com` matches the domain and its subdomains. `example.com/watch/*` matches that host,
    with `*` for any characters, and looks at the query only if it has a `?`. A pattern with a path
    wins over one without, and then the longer wins.
    """

    def __init__(self, templates: Iterable[Template]) -> None:
        self._by_host: dict[str, dict[str, Template]] = defaultdict(dict)
        for template in templates:
            for pattern in template.spec.match:
                self._add(pattern, template)

    @classmethod
    def load(cls, folder: Path) -> "Templates":
        """Every `.yml` and `.yaml` file under a folder, which need not exist."""
        return cls(Template.load(path) for path in project_files(folder, ".yml", ".yaml"))

    def find(self, url: str) -> Template | None:
        """The most specific template for an absolute URL."""
        parts = split_url(url)
        by_path = self._by_host.get(parts.hostname or "", {})
        if paths := [path for path in by_path if path and _path_matches(path, parts)]:
            return by_path[max(paths, key=lambda path: len(path.replace("*", "")))]
        whole_domains = (self._by_host.get(domain, {}).get("") for domain in domains(parts))
        return next(filter(None, whole_domains), None)

    def _add(self, pattern: str, template: Template) -> None:
        _, slash, path = pattern.partition("/")
        first = self._by_host[pattern_host(pattern)].setdefault(slash + path, template)
        if first is not template:
            raise SettingsError(
                f"{template.path}: match: '{pattern}' is also in {first.path}. "
                "Remove it from one of them."
            )


def _path_matches(pattern: str, url: SplitResult) -> bool:
    target = (url.path or "/") + (f"?{url.query}" if "?" in pattern else "")
    only_stars = unquote(pattern).replace("[", "[[]").replace("?", "[?]")
    return fnmatchcase(unquote(target), only_stars)
