"""The files that a day's lines came from."""

from dataclasses import dataclass

from logpond.catalog.database import HasCatalog


@dataclass(frozen=True)
class Withdrawal:
    by: str
    at: float
    reason: str | None


@dataclass(frozen=True)
class DeliveredFile:
    """A file with all that it grew by. The counts are those of one day."""

    file_id: int
    source: str
    dataset: str
    path: str
    rows_landed: int
    rejected: int
    skipped: int
    erased: int
    # Every day that it has lines on.
    days: tuple[str, ...]
    # Whether the last landing saw other content at its path, and this content nowhere else.
    replaced: bool
    withdrawn: Withdrawal | None
    can_withdraw: bool
    # Once it is withdrawn, all its lines count here and the other counts are 0.
    lines_withdrawn: int = 0


def delivered_files(
    project: HasCatalog, dt: str, dataset: str | None = None
) -> list[DeliveredFile]:
    """It reads the catalog, and no source."""
    return []
