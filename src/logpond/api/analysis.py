"""The sources of a project that is made for some log files, to report on them."""

import logging
import shutil
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from logpond.api.detection import absolute, detect_format, source_name
from logpond.base.errors import SourceError
from logpond.landing.detection import name_stem

log = logging.getLogger(__name__)

Keys = dict[str, Any]


def sources_for(
    paths: Sequence[str], folder: Path, given: Keys, root: Path, report: Path
) -> dict[str, Keys]:
    """`paths` start in `folder`. Every source gets the keys in `given`, which may hold its format.

    A folder, a glob or an address is a source. Files of one format are one source too, through
    links in the project at `root`, so that a rotated copy adds nothing and a site stays one site.
    """
    files: dict[str, list[Path]] = defaultdict(list)
    sources: dict[str, Keys] = {}
    for path in dict.fromkeys(absolute(path, folder) for path in paths):
        if Path(path).is_file():
            files[name_stem(path)].append(Path(path))
            continue
        keys = _keys(path, folder, given)
        # What we write among the logs is no log.
        if own := [each.name for each in (root, report) if each.absolute().is_relative_to(path)]:
            keys["exclude"] = [*keys.get("exclude", ()), *own]
        sources[_free_name(keys, sources)] = keys

    names: dict[str, str] = {}
    problems, numbers, links = [], count(1), root.absolute() / "logs" / "new"
    for alike in files.values():
        links.mkdir(parents=True)
        for file in alike:
            (links / f"{next(numbers)}-{file.name}").symlink_to(file)
        try:
            keys = _keys(str(links), folder, given)
        except SourceError as error:
            problems.append(str(error).replace(str(links), ", ".join(map(str, alike))))
        else:
            name = names.setdefault(repr(keys), _free_name(keys, sources))
            sources[name] = keys | {"path": f"logs/{name}"}
            shutil.copytree(links, links.with_name(name), symlinks=True, dirs_exist_ok=True)
        shutil.rmtree(links)
    if not sources:
        raise SourceError("\n".join(problems))
    for problem in problems:
        log.warning("Left out. %s", problem)
    return sources


def _keys(path: str, folder: Path, given: Keys) -> Keys:
    if "log_format" in given:
        return {"path": path} | given
    return detect_format(path, folder, given.get("encoding", "utf-8")).source() | given


def _free_name(keys: Keys, taken: Mapping[str, Keys]) -> str:
    first = source_name(keys)
    return next(name for n in count(1) if (name := first + f"_{n}" * (n > 1)) not in taken)
