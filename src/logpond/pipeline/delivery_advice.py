"""Saying when a day's rejects come from a file that has been replaced since."""

from collections.abc import Collection, Iterator

from logpond.catalog.database import HasCatalog
from logpond.catalog.days import DayKey
from logpond.landing.deliveries import files_by_day

FILES_NAMED = 3


def delivery_advice(project: HasCatalog, keys: Collection[DayKey]) -> Iterator[tuple[DayKey, str]]:
    for key, files in files_by_day(project, keys).items():
        replaced = (file for file in files if file.replaced and file.rejected)
        for file in sorted(replaced, key=lambda file: -file.rejected)[:FILES_NAMED]:
            found = (
                f"{file.rejected:,} reject(s) come from an earlier delivery of {file.path}, which "
                "now holds other content. They count until that delivery is withdrawn"
            )
            remedy = (
                f": use the days page in Airflow, or `logpond land --withdraw {file.file_id}`."
                if file.can_withdraw
                else ", but it has lines on an expired day. Accept the failure instead."
            )
            yield key, found + remedy
