"""Whether a category is sensitive. The dbt macro `is_among` says the same in SQL."""

from collections.abc import Iterable

_LEVELS = str.maketrans(">:|.", "////", " ")


def is_sensitive(category: str, names: Iterable[str]) -> bool:
    """Whether one of `names` is the category or one of its levels, as in health/clinics."""
    return any(_path(name) in _path(category) for name in names)


def _path(category: str) -> str:
    return f"/{category.lower().translate(_LEVELS)}/"
