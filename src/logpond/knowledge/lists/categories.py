"""Which of the project's categories each of a list's own stands for."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from logpond.base.errors import InputError
from logpond.base.sheets import Row, Sheet, read_sheet, write_sheet
from logpond.config.interests import is_sensitive
from logpond.config.project import HasSettings
from logpond.config.section import read_yaml
from logpond.knowledge.lists.store import SiteList
from logpond.storage.disk import replacing

COLUMNS = ("list", "list_category", "category")

# A list's name, and its own name for a category in lower case.
Key = tuple[str, str]

_AROUND_A_NAME = re.compile(r"^category-|-!?(cn|hk|ir|jp|mm|ru|uk)$")


def mapping_file(project: HasSettings) -> Path:
    return project.root / project.settings.recognise.list_categories


def load_mapping(project: HasSettings, lists: Collection[SiteList]) -> dict[Key, str]:
    """The categories in use, in the order in which they win: the file's, then those it lacks."""
    path, sensitive = mapping_file(project), project.settings.interests.sensitive
    mapping = _of_rows(path, _read(path).rows)
    for each in lists:
        mapping |= {key: category for key, category in _defaults(each) if key not in mapping}
    kinds = {each.name: each.kind for each in lists}
    return {
        (name, listed_as): _kept_private(category, revealed_by(kinds[name], listed_as), sensitive)
        for (name, listed_as), category in mapping.items()
        if category and name in kinds
    }


def add_to_mapping(project: HasSettings, imported: SiteList) -> int:
    """Give the file a row for each of the list's categories that it lacks, and count those."""
    sheet = _read(path := mapping_file(project))
    known = _of_rows(path, sheet.rows)
    new = [(*key, category) for key, category in _defaults(imported) if key not in known]
    if new:
        rows = [
            *(row.cells for row in sheet.rows),
            *(dict(zip(COLUMNS, r, strict=True)) for r in new),
        ]
        # Without the byte order mark, Excel reads UTF-8 as the local code page.
        with replacing(path, "utf-8-sig") as file:
            write_sheet(file, sheet.columns, ([row.get(c) for c in sheet.columns] for row in rows))
    return len(new)


def revealed_by(kind: str, listed_as: str) -> str | None:
    """health, religion, politics, sexuality or adult, if the category reveals that."""
    subjects: Mapping[str, list[str]] = _shipped()["sensitive"]
    if (level := _usual_category(kind, listed_as).partition("/")[0].lower()) in subjects:
        return level
    words = re.split(r"[\W_]+", listed_as.lower())
    is_category = kind != "v2fly" or listed_as.startswith("category-")
    found = (s for s, starts in subjects.items() for w in words if re.match("|".join(starts), w))
    return next(found, None) if is_category else None


def _kept_private(category: str, revealed: str | None, sensitive: Collection[str]) -> str:
    """Renaming a sensitive category must not put it into profiles, so it stays a level of it."""
    if revealed in sensitive and not is_sensitive(category, sensitive):
        return f"{revealed}/{category}"
    return category


def _defaults(each: SiteList) -> Iterator[tuple[Key, str]]:
    """The smallest category first, since it says most about a domain that is in several."""
    for listed_as in sorted(each.categories, key=lambda name: (each.categories[name], name)):
        category = listed_as if each.kind == "hosts" else _usual_category(each.kind, listed_as)
        yield (each.name, listed_as.lower()), category


def owners_with_a_category() -> set[str]:
    return set(_by_name(_shipped()["owners"]))


def _usual_category(kind: str, listed_as: str) -> str:
    if kind == "v2fly" and not listed_as.startswith("category-"):
        return _by_name(_shipped()["owners"]).get(listed_as, "")
    name = _AROUND_A_NAME.sub("", listed_as.lower())
    return (
        "" if name in _shipped()["unused"] else _by_name(_shipped()["categories"]).get(name, name)
    )


def _by_name(by_category: Mapping[str, Iterable[str]]) -> dict[str, str]:
    return {name: category for category, names in by_category.items() for name in names}


@cache
def _shipped() -> dict[str, Any]:
    return dict(read_yaml(Path(__file__).with_name("default_categories.yml")))


def _read(path: Path) -> Sheet:
    try:
        path.lstat()
    except FileNotFoundError:
        return Sheet(list(COLUMNS), [])
    return read_sheet(path, COLUMNS)


def _of_rows(path: Path, rows: Iterable[Row]) -> dict[Key, str]:
    mapping: dict[Key, Row] = {}
    for row in rows:
        key = row.cells["list"].lower(), row.cells["list_category"].lower()
        if not all(key):
            raise InputError(f"{path}, line {row.line_no}: fill in 'list' and 'list_category'.")
        if (first := mapping.setdefault(key, row)).cells["category"] != row.cells["category"]:
            raise InputError(
                f"{path}, line {row.line_no}: line {first.line_no} gives '{key[1]}' another "
                "category. Keep one of them."
            )
    return {key: row.cells["category"] for key, row in mapping.items()}
