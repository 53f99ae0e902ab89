"""Writing a table or a view to a CSV, Parquet or xlsx file, whole or not at all."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from logpond.base.cleanup import temporary_folder
from logpond.base.errors import InputError
from logpond.base.progress import SILENT, Progress
from logpond.base.sheets import guarded
from logpond.export.extracts import open_extract, rows_of
from logpond.export.workbook import refuse_past_limits, write_workbook
from logpond.warehouse.engine import HasWarehouse

SUFFIXES = (".csv", ".parquet", ".xlsx")
ROW_GROUP_BYTES = 32 * 1024**2


def export_file(
    project: HasWarehouse,
    name: str,
    days: Sequence[str] | None,
    path: Path,
    progress: Progress = SILENT,
) -> int:
    """Write the rows of a range of days, or of all, and return how many there were."""
    if (suffix := path.suffix.lower()) not in SUFFIXES:
        raise InputError(
            f"The name {path} shows no format. End it in one of {', '.join(SUFFIXES)}."
        )
    written = 0

    def counted(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        nonlocal written
        for batch in batches:
            yield batch
            written += len(batch)

    try:
        # Beside the file, so that one rename puts it in place.
        with (
            temporary_folder(path.parent, ".logpond-") as folder,
            progress.step(f"Writing {path.name}"),
        ):
            extract, draft = open_extract(project, name, days, folder), folder / "draft"
            batches = counted(extract.batches())
            if suffix == ".xlsx":
                refuse_past_limits(extract)
                write_workbook(draft, extract.name, extract.schema.names, batches)
            elif suffix == ".parquet":
                _write_parquet(draft, extract.schema, batches)
            else:
                _write_csv(draft, extract.schema.names, batches)
            draft.replace(path)
    except OSError as error:
        raise InputError(
            f"{path} was not written: {error.strerror or error}. Check that its folder exists, "
            "may be written to, and has room."
        ) from None
    return written


def _write_csv(path: Path, columns: list[str], batches: Iterable[pa.RecordBatch]) -> None:
    with path.open("w", encoding="utf-8", newline="") as out:
        writer = csv.writer(out)
        writer.writerow(columns)
        writer.writerows(map(guarded, row) for batch in batches for row in rows_of(batch))


def _write_parquet(path: Path, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
    with pq.ParquetWriter(path, schema) as writer:
        group, size = [], 0
        for batch in batches:
            group.append(batch)
            if (size := size + batch.nbytes) >= ROW_GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(group, schema))
                group, size = [], 0
        if group:
            writer.write_table(pa.Table.from_batches(group, schema))
