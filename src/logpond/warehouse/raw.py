"""Finding the day folders that Flume wrote, for the tables `raw.<source>`."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from logpond.base.days import date_in_path
from logpond.base.errors import SettingsError
from logpond.config.sources import SourceSettings
from logpond.storage.hdfs import Client, entries

log = logging.getLogger(__name__)

# Enough for host/year/month/day.
DEEPEST_DAY_FOLDER = 4


@dataclass(frozen=True)
class RawFiles:
    # The absolute path of each day's folder.
    folders: dict[str, str]
    # How Hive is to read them: textfile or sequencefile.
    stored_as: str


def raw_name(source: str) -> str:
    return source.lower().replace("-", "_")


def raw_root(name: str, source: SourceSettings) -> str:
    address = urlsplit(source.path)
    if not address.scheme.endswith("hdfs") or set("*?[") & set(source.path):
        raise SettingsError(
            f"sources.{name}: raw_table needs a path that is a folder on HDFS, with no wildcard, "
            "such as hdfs://namenode/flume/web. Fix the path, or take raw_table out."
        )
    return unquote(address.path).rstrip("/") or "/"


def find_raw_files(hdfs: Client, root: str) -> RawFiles:
    folders: dict[str, str] = {}
    for dt, folder in _day_folders(hdfs, root, ""):
        if folders.setdefault(dt, folder) != folder:
            log.warning("A raw table has one folder a day: %s, and not %s.", folders[dt], folder)
    oldest = next((path for dt in sorted(folders) for path in _files(hdfs, folders[dt])), None)
    if oldest is None:
        return RawFiles({}, "textfile")
    with hdfs.read(oldest, length=3) as start:
        return RawFiles(folders, "sequencefile" if start.read() == b"SEQ" else "textfile")


def _day_folders(hdfs: Client, root: str, below: str) -> Iterator[tuple[str, str]]:
    for name, status in sorted(entries(hdfs, root + below).items()):
        if status["type"] != "DIRECTORY" or name.startswith((".", "_")):
            continue
        if day := date_in_path(f"{below}/{name}"):
            yield str(day), f"{root}{below}/{name}"
        elif below.count("/") + 1 < DEEPEST_DAY_FOLDER:
            yield from _day_folders(hdfs, root, f"{below}/{name}")


def _files(hdfs: Client, folder: str) -> Iterator[str]:
    for name, status in sorted(entries(hdfs, folder).items()):
        if name.startswith((".", "_")):
            continue
        if status["type"] == "DIRECTORY":
            yield from _files(hdfs, f"{folder}/{name}")
        elif status["length"]:
            yield f"{folder}/{name}"
