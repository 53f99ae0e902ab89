"""Finding a log's format before there is a project."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import yaml

from logpond.base.errors import SettingsError, SourceError
from logpond.config.datasets import Dataset, builtin_datasets
from logpond.config.formats import builtin_formats
from logpond.config.project import HasSettings, Source, resolve_source
from logpond.config.settings import Settings
from logpond.config.subscriber_ids import SubscriberIds
from logpond.landing.detection import Candidate, candidates, narrowed, sample_of
from logpond.storage.source_files import ready_files
from logpond.storage.sources import open_store

log = logging.getLogger(__name__)

# A bucket can take hours to list.
FILES_LISTED = 5000


@dataclass
class _NoProject(HasSettings):
    root: Path
    settings: Settings
    datasets: dict[str, Dataset] = field(default_factory=builtin_datasets)
    sources: dict[str, Source] = field(default_factory=dict)
    numbering: SubscriberIds = field(default_factory=SubscriberIds)


@dataclass(frozen=True)
class Detection:
    # As a project in any folder can name it, with no password.
    path: str
    encoding: str
    # The best first.
    candidates: list[Candidate]

    def best(self) -> Candidate:
        if not self.candidates:
            raise SourceError(
                f"No built-in format reads {self.path}. If it is not {self.encoding} text, give "
                "--encoding. For nginx or Apache, paste the server's setting as a source's "
                "'log_format'; for any other log, declare a format: see "
                "docs/how-to/define-a-format.md."
            )
        return self.candidates[0]

    def source(self) -> dict[str, Any]:
        """The keys of a source that reads the log."""
        keys = {"format": self.best().format, "path": self.path} | self.best().keys
        return keys if self.encoding == "utf-8" else keys | {"encoding": self.encoding}

    def source_block(self) -> str:
        return as_source_block({source_name(self.source()): self.source()})


def source_name(keys: Mapping[str, Any]) -> str:
    declared = builtin_formats().get(keys.get("format", ""))
    return declared.dataset if declared and declared.dataset != "http" else "web"


def as_source_block(sources: Mapping[str, Any]) -> str:
    """The lines that go under `sources:`."""
    text = yaml.safe_dump({"sources": sources}, sort_keys=False, allow_unicode=True, width=10_000)
    return text.removeprefix("sources:\n")


def absolute(path: str, folder: Path) -> str:
    return path if "://" in path else str((folder / Path(path).expanduser()).absolute())


def detect_format(path: str, folder: Path, encoding: str = "utf-8") -> Detection:
    """`path` is as a source's: a file, a folder or a glob, in `folder` or on a server."""
    keys = {"format": "combined", "path": absolute(path, folder), "encoding": encoding}
    project = _NoProject(folder.absolute(), Settings.parse({"sources": {"log": keys}}, "detect"))
    source = resolve_source(project, "log")
    if source.settings.topic:
        raise SettingsError("`detect` reads files. Save some of the topic's messages in one.")
    shown, encoding = source.settings.model_dump()["path"], source.settings.encoding
    problems: list[str] = []
    with open_store(project, source) as store:
        files = islice(ready_files(store, source.settings, problems.append), FILES_LISTED)
        sample = sample_of(store, [file.path for file in files], problems.append)
    if not sample:
        raise SourceError("\n".join(problems) or f"There are no lines in {shown}. Name a log.")
    for problem in problems:
        log.warning("%s", problem)
    found = candidates(sample, encoding)
    return Detection(
        shown, encoding, [*(narrowed(sample, c, encoding) for c in found[:1]), *found[1:]]
    )
