"""Finding a log's format before there is a project."""

import logging
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import yaml

from logpond.base.errors import SettingsError, SourceError
from logpond.config.datasets import Dataset, builtin_datasets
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
                "'log_format'; for any other log, declare a format: see docs/your-own-logs.md."
            )
        return self.candidates[0]

    @property
    def source_name(self) -> str:
        dataset = self.best().dataset
        return "web" if dataset == "http" else dataset

    def source_block(self) -> str:
        """The lines that go under `sources:`."""
        keys = {"format": self.best().format, "path": self.path} | self.best().keys
        if self.encoding != "utf-8":
            keys["encoding"] = self.encoding
        block = yaml.safe_dump(
            {"sources": {self.source_name: keys}}, sort_keys=False, allow_unicode=True, width=10_000
        )
        return block.removeprefix("sources:\n")


def detect_format(path: str, folder: Path, encoding: str = "utf-8") -> Detection:
    """`path` is as a source's: a file, a folder or a glob, in `folder` or on a server."""
    if "://" not in path:
        path = str((folder / Path(path).expanduser()).absolute())
    keys = {"format": "combined", "path": path, "encoding": encoding}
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
