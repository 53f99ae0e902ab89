"""The `data` folder of v2fly's domain-list-community.

Each file lists one owner's domains, and those called `category-…` include the owners' files.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import NamedTuple

import polars as pl

from logpond.base.errors import InputError
from logpond.base.sheets import read_list
from logpond.knowledge.lists.entries import NO_DOMAIN, SCHEMA, Entries, as_domains
from logpond.storage.disk import project_files_named

CATEGORY = "category-"

_ADS = "category-ads"
_FILE = re.compile(r"[\w!-]+")
_NO_OWNER = re.compile(r"(category|geolocation|tld)-.*|cn|private")
_PART_OF_AN_OWNER = re.compile(r"-(ads|!?cn)$")
_PATTERNS = {"keyword": "keyword: lines", "regexp": "regexp: lines", "regex": "regexp: lines"}


class _Domain(NamedTuple):
    name: str
    is_exact: bool
    attributes: frozenset[str]


class _Include(NamedTuple):
    """`include:other @ads @-cn` takes those with the attribute `ads` and without `cn`."""

    name: str
    wanted: frozenset[str]
    unwanted: frozenset[str]

    def takes(self, domain: _Domain) -> bool:
        return self.wanted <= domain.attributes and self.unwanted.isdisjoint(domain.attributes)


@dataclass
class _List:
    own: set[_Domain] = field(default_factory=set)
    # Domains that other files add to it with `&name`.
    affiliated: set[_Domain] = field(default_factory=set)
    includes: list[_Include] = field(default_factory=list)


def read_v2fly(path: Path, encoding: str = "utf-8-sig") -> Entries:
    folder = path / "data" if (path / "data").is_dir() else path
    files = project_files_named(folder, _FILE, nested=False) if folder.is_dir() else []
    if not files:
        raise InputError(
            f"{path} is not v2fly's list, which has a file for each owner and category. "
            "Name the folder 'data' of domain-list-community."
        )
    lists: dict[str, _List] = defaultdict(_List, {file.name.lower(): _List() for file in files})
    passed_over: Counter[str] = Counter()
    for file in files:
        for line in read_list(file, encoding).lower().splitlines():
            _add(line, file.name.lower(), lists, passed_over)
    members = _members(folder, lists)
    categories = {name: members[name] for name in lists if name.startswith(CATEGORY)}
    rows = [
        *(
            (domain.name, domain.is_exact, _listed_as(domain, name), None)
            for name, domains in categories.items()
            for domain in domains
        ),
        *(
            (domain.name, domain.is_exact, _listed_as(domain, name), _owner(name))
            for name in lists
            for domain in lists[name].own
            if _owner(name) or "ads" in domain.attributes
        ),
    ]
    frame = pl.DataFrame(rows, SCHEMA, orient="row")
    spelled = frame.with_columns(domain=as_domains(frame["domain"]))
    passed_over[NO_DOMAIN] += frame.filter(spelled["domain"].is_null())["domain"].n_unique()
    return Entries(spelled.drop_nulls("domain"), {*categories, _ADS}, +passed_over)


def _add(line: str, name: str, lists: dict[str, _List], passed_over: Counter[str]) -> None:
    if not (words := re.sub(r"(?<=:)\s+", "", line.partition("#")[0], count=1).split()):
        return
    kind, value = words[0].split(":", 1) if ":" in words[0] else ("domain", words[0])
    attributes = frozenset(word[1:] for word in words[1:] if word[0] == "@")
    if kind in _PATTERNS or any(word[0] not in "@&" for word in words[1:]):
        passed_over[_PATTERNS.get(kind, NO_DOMAIN)] += 1
    elif kind == "include":
        unwanted = frozenset(each[1:] for each in attributes if each.startswith("-"))
        wanted = frozenset(each for each in attributes if not each.startswith("-"))
        lists[name].includes.append(_Include(value, wanted, unwanted))
    elif kind in ("domain", "full"):
        lists[name].own.add(domain := _Domain(value, kind == "full", attributes))
        for other in (word[1:] for word in words[1:] if word[0] == "&"):
            lists[other].affiliated.add(domain)
    else:
        passed_over[NO_DOMAIN] += 1


def _members(folder: Path, lists: dict[str, _List]) -> dict[str, set[_Domain]]:
    """Each list with all that it includes."""
    included = {name: [each.name for each in lists[name].includes] for name in lists}
    for name, others in included.items():
        if missing := sorted(set(others) - lists.keys()):
            raise InputError(
                f"{folder / name} includes '{missing[0]}', which is not in that folder. "
                "Download the whole folder again. Nothing was imported."
            )
    try:
        order = list(TopologicalSorter(included).static_order())
    except CycleError as error:
        raise InputError(
            f"{folder}: these files include each other: {', '.join(error.args[1][1:])}. "
            "Remove one of the include: lines. Nothing was imported."
        ) from None
    members: dict[str, set[_Domain]] = {}
    for name in order:
        taken = (filter(each.takes, members[each.name]) for each in lists[name].includes)
        members[name] = lists[name].own.union(lists[name].affiliated, *taken)
    return members


def _listed_as(domain: _Domain, name: str) -> str:
    """A video site's advert server is no video."""
    return _ADS if "ads" in domain.attributes else name


def _owner(name: str) -> str | None:
    return None if _NO_OWNER.fullmatch(name) else _PART_OF_AN_OWNER.sub("", name)
