"""The ways in which a catalog and a warehouse can disagree, and how to recover from each."""

from typing import Literal

from logpond.base.errors import LogpondError
from logpond.catalog.identity import Place

Kind = Literal[
    "lost catalog", "lost warehouse", "copy", "old catalog", "old warehouse", "old files"
]

_MEND = "see what `logpond doctor --repair` would do, then run `logpond doctor --repair --yes`."
_WORDS: dict[Kind, tuple[str, str]] = {
    "lost catalog": (
        "The catalog lists no data of the warehouse in {warehouse}: it is new, or another "
        "project's.",
        "Check 'catalog' in logpond.yml, or restore it from a backup. To start afresh, move the "
        "warehouse away.",
    ),
    "lost warehouse": (
        "The catalog lists data, but the warehouse in {warehouse} holds none{elsewhere}.",
        "Mount it, or restore it from a backup. If 'engine', 'warehouse' or hive.location has "
        "changed, copy the warehouse's _versions folder there. If it is lost for good, run "
        "`logpond doctor --repair --adopt`.",
    ),
    "copy": (
        "The warehouse in {warehouse} belongs to another copy of this catalog{original}.",
        "Give this project a copy of the warehouse too, and name that in logpond.yml. If this "
        "project is to replace the other, run `logpond doctor --repair --adopt`.",
    ),
    "old catalog": (
        "The warehouse in {warehouse} has changes that the catalog does not know.",
        "If there is a newer catalog, or another copy of this project uses the warehouse, go on "
        f"with that. To go on from this catalog, {_MEND}",
    ),
    "old warehouse": (
        "The warehouse in {warehouse} lacks changes that the catalog has recorded{elsewhere}.",
        f"If there is a newer warehouse, mount it or put it back. To go on from this one, {_MEND}",
    ),
    "old files": (
        "An older copy of the warehouse has been copied over {warehouse}.",
        f"It may hold rows that were replaced or erased since, so {_MEND}",
    ),
}


class MismatchError(LogpondError):
    """A change could lose or repeat rows, so none is made."""

    def __init__(
        self,
        kind: Kind,
        warehouse: str,
        original: Place | None = None,
        last_used: str | None = None,
    ) -> None:
        self.kind = kind
        what, self.remedy = _WORDS[kind]
        has_moved = last_used not in (None, warehouse)
        self.what = what.format(
            warehouse=warehouse,
            original=f", {original}" if original else "",
            elsewhere=f": it was last used with the one in {last_used}" if has_moved else "",
        )
        super().__init__(f"{self.what} Logpond changes nothing while that is so. {self.remedy}")

    @property
    def is_readable(self) -> bool:
        """Whether the catalog still describes these files, if as they were at another time."""
        return self.kind not in ("lost catalog", "lost warehouse")

    @property
    def follows_restore(self) -> bool:
        """Whether one of the two is merely older, so that `doctor --repair` can settle it."""
        return self.kind in ("old catalog", "old warehouse", "old files")
