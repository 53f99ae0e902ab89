"""Importing a downloaded list, and removing one."""

import getpass
import re
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from logpond.base.errors import InputError, SettingsError, suggest
from logpond.catalog.database import HasCatalog
from logpond.config.interests import is_sensitive
from logpond.knowledge.lists import categories, store
from logpond.knowledge.lists.domain_files import read_hosts, read_ut1
from logpond.knowledge.lists.entries import Entries
from logpond.knowledge.lists.kinds import Kind
from logpond.knowledge.lists.store import SiteList
from logpond.knowledge.lists.v2fly import read_v2fly

_NAME = re.compile(r"\w[\w.-]{0,62}")


@dataclass(frozen=True)
class ImportedList:
    about: SiteList
    with_category: int
    with_site: int
    passed_over: Mapping[str, int]
    replaced: bool
    sensitive: Mapping[str, bool]
    """The categories that reveal something private, and whether profiles leave each out."""

    def lines(self) -> Iterator[str]:
        owners = f", and {self.with_site:,} an owner" if self.with_site else ""
        yield (
            f"{'Replaced' if self.replaced else 'Imported'} the list '{self.about.name}': "
            f"{self.about.domains:,} domain(s). {self.with_category:,} have a category{owners}."
        )
        if self.passed_over:
            counts = (f"{what} ({n:,})" for what, n in sorted(self.passed_over.items()))
            yield f"Passed over: {', '.join(counts)}."
        if left_out := sorted(name for name, is_left_out in self.sensitive.items() if is_left_out):
            yield f"Kept out of profiles and audiences: {', '.join(left_out)}."

    @property
    def warning(self) -> str | None:
        if not (shown := sorted(name for name, is_out in self.sensitive.items() if not is_out)):
            return None
        return (
            f"These categories reveal health, religion, politics or sex life, and will be in "
            f"profiles, since 'interests.sensitive' does not name them: {', '.join(shown)}."
        )


def import_list(
    project: HasCatalog,
    kind: Kind,
    path: Path,
    *,
    category: str | None = None,
    name: str | None = None,
    by: str | None = None,
    encoding: str = "utf-8-sig",
) -> ImportedList:
    """Add the list, or replace the one of its name. If anything is wrong, nothing changes."""
    chosen = _checked_name(name) if name is not None else _usual_name(kind, path)
    entries = _read(kind, path, " ".join((category or "").split()), encoding)
    rows = entries.rows.with_columns(pl.col("listed_as").str.to_lowercase())
    if rows.is_empty():
        raise InputError(f"{path} names no domain, so nothing was imported. Is it a {kind} list?")
    about = SiteList(
        name=chosen,
        kind=kind.value,
        origin=str(path.resolve()),
        imported_by=by or getpass.getuser(),
        imported_at=time.time(),
        domains=rows["domain"].n_unique(),
        categories=_sizes(kind, entries),
    )
    with project.catalog.read() as db:
        earlier = next((each for each in store.load_lists(db) if each.name == chosen), None)
    if earlier and name is None:
        _refuse_another_list(earlier, about)
    content = store.packed(rows)
    categories.add_to_mapping(project, about)
    mapping = {own: to for (_, own), to in categories.load_mapping(project, [about]).items()}
    with project.catalog.write() as db:
        store.save_list(db, about, content)
    private = (to for own, to in mapping.items() if categories.revealed_by(kind, own))
    return ImportedList(
        about,
        with_category=rows.filter(pl.col("listed_as").is_in(list(mapping)))["domain"].n_unique(),
        with_site=rows.drop_nulls("site")["domain"].n_unique(),
        passed_over=entries.passed_over,
        replaced=earlier is not None,
        sensitive={to: is_sensitive(to, project.settings.interests.sensitive) for to in private},
    )


def remove_list(project: HasCatalog, name: str) -> None:
    """Its rows in the file of categories stay, for when it is imported again."""
    with project.catalog.write() as db:
        names = [each.name for each in store.load_lists(db)]
        if name.lower() not in names:
            raise InputError(f"There is no list '{name}'. {suggest(name, names)}")
        store.delete_list(db, name.lower())


def _read(kind: Kind, path: Path, category: str, encoding: str) -> Entries:
    if kind is Kind.HOSTS and not category:
        raise SettingsError("A hosts file has no categories. Give it one, as in --category ads.")
    if kind is not Kind.HOSTS and category:
        raise SettingsError(f"A {kind} list has its own categories. Leave out --category.")
    if kind is Kind.HOSTS:
        return read_hosts(path, category, encoding)
    return (read_v2fly if kind is Kind.V2FLY else read_ut1)(path, encoding)


def _sizes(kind: Kind, entries: Entries) -> dict[str, int]:
    owners = categories.owners_with_a_category() if kind is Kind.V2FLY else set()
    named = entries.rows.filter(pl.col("listed_as").is_in([*entries.categories, *owners]))
    return dict(
        named.group_by("listed_as").agg(pl.col("domain").n_unique()).sort("listed_as").rows()
    )


def _usual_name(kind: Kind, path: Path) -> str:
    if kind is not Kind.HOSTS:
        return kind.value
    stem = Path(path.name.removesuffix(".gz")).stem
    return re.sub(r"[^\w.-]+", "-", stem.lower()).strip(".-")[:63] or kind.value


def _checked_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise SettingsError(f"'{name}' cannot be a list's name. Use letters, digits, _ or -.")
    return name.lower()


def _refuse_another_list(earlier: SiteList, new: SiteList) -> None:
    """Most hosts files are called `hosts`, and one must not silently take another's place."""
    is_other_file = earlier.origin != new.origin and (
        set(map(str.lower, earlier.categories)) != set(map(str.lower, new.categories))
    )
    if earlier.kind != new.kind or (new.kind == Kind.HOSTS and is_other_file):
        raise SettingsError(
            f"There is another list called '{new.name}', from {earlier.origin}. Give this one a "
            f"name of its own with --name, or replace that one with --name {new.name}."
        )
