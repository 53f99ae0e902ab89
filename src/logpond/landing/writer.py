"""Writing parsed rows as a few large Parquet files, one or more for each day."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from logpond.catalog.partitions import DataFile, StagedFile
from logpond.warehouse.parquet import copy_without, new_file_name
from logpond.warehouse.tables import Table

ROWS_PER_GROUP = 120_000
ROWS_PER_FILE = 5_000_000
BUFFERED_BYTES = 96 * 1024**2
OPEN_FILES = 64
# These hardly repeat, so a dictionary would only cost time and room.
UNREPEATED = ("event_time", "local_time", "line_no", "line_hash")
# Every row group spans nearly all of their values, so a minimum and a maximum would skip none.
UNORDERED = ("line_hash", "url", "raw_url", "referrer", "user_agent", "client_ip", "device_id")


@dataclass
class _Output:
    dt: str
    name: str
    writer: pq.ParquetWriter
    file_ids: set[int]
    rows: int = 0


def _by_day(rows: pl.DataFrame) -> dict[str, pl.DataFrame]:
    if (days := rows["dt"]).n_unique() == 1:
        return {str(days[0]): rows.drop("dt")}
    parts = rows.partition_by("dt", as_dict=True, include_key=False)
    return {str(day): frame for (day,), frame in parts.items()}


class DayWriter:
    """Buffers each day's rows, and writes the biggest day out whenever the buffers are full."""

    def __init__(self, table: Table, source: str, folder: Path) -> None:
        self._table = table
        self._source = source
        self._folder = folder
        self._buffers: dict[str, list[pa.Table]] = defaultdict(list)
        self._rows: dict[str, int] = defaultdict(int)
        self._bytes: dict[str, int] = defaultdict(int)
        self._open: dict[str, _Output] = {}
        self._outputs: list[_Output] = []
        # By file id, since a file may yet turn out to be unreadable.
        self._newest_events: dict[int, float] = {}

    def add(self, rows: pl.DataFrame) -> None:
        if "event_time" in self._table.column_names:
            self._note_events(rows)
        for dt, frame in _by_day(rows.select("dt", *self._table.column_names)).items():
            # Through Arrow, the strings get buffers of their own and let go of the whole chunk's.
            table = frame.to_arrow(compat_level=pl.CompatLevel.oldest())
            self._buffers[dt].append(table)
            self._rows[dt] += len(table)
            self._bytes[dt] += table.nbytes
            if self._rows[dt] >= ROWS_PER_GROUP:
                self._flush(dt)
        while sum(self._bytes.values()) > BUFFERED_BYTES:
            self._flush(max(self._bytes, key=self._bytes.__getitem__))

    def finish(self, folder: str, failed_ids: Collection[int]) -> list[StagedFile]:
        """Close the files, less the rows of source files that turned out to be unreadable."""
        for dt in list(self._buffers):
            self._flush(dt)
        self.close()
        staged = []
        for output in self._outputs:
            name, rows = output.name, output.rows
            file_ids = output.file_ids.difference(failed_ids)
            if file_ids != output.file_ids:
                name = new_file_name()
                unwanted = pl.col("file_id").is_in(list(failed_ids))
                rows = copy_without(self._folder / output.name, unwanted, self._folder / name)
                (self._folder / output.name).unlink()
            if file_ids:
                span = min(file_ids), max(file_ids)
                file = DataFile(
                    name=name,
                    layout=self._table.layout,
                    source=self._source,
                    file_ids=span,
                    rows=rows,
                )
                where = {"table_name": self._table.qualified, "dt": output.dt}
                newest = max(self._newest_events.get(each, 0) for each in file_ids) or None
                path = f"{folder}/{name}"
                staged.append(StagedFile(**where, path=path, file=file, newest_event=newest))
        return staged

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].writer.close()

    def _note_events(self, rows: pl.DataFrame) -> None:
        is_past = pl.col("event_time") <= datetime.now(UTC).replace(tzinfo=None)
        past = rows.select("file_id", "event_time").filter(is_past)
        for file_id, moment in past.group_by("file_id").max().iter_rows():
            seconds = moment.replace(tzinfo=UTC).timestamp()
            self._newest_events[file_id] = max(seconds, self._newest_events.get(file_id, 0))

    def _flush(self, dt: str) -> None:
        table = pa.concat_tables(self._buffers.pop(dt))
        del self._rows[dt], self._bytes[dt]
        output = self._open.pop(dt, None) or self._start(dt, table.schema)
        output.writer.write_table(table)
        output.file_ids.update(table["file_id"].unique().to_pylist())
        output.rows += len(table)
        if output.rows >= ROWS_PER_FILE:
            output.writer.close()
            return
        self._open[dt] = output
        if len(self._open) > OPEN_FILES:
            self._open.pop(next(iter(self._open))).writer.close()

    def _start(self, dt: str, schema: pa.Schema) -> _Output:
        name = new_file_name()
        writer = pq.ParquetWriter(
            self._folder / name,
            schema,
            compression="zstd",
            compression_level=1,
            use_dictionary=[column for column in schema.names if column not in UNREPEATED],
            write_statistics=[column for column in schema.names if column not in UNORDERED],
            store_schema=False,
        )
        self._outputs.append(_Output(dt, name, writer, set()))
        return self._outputs[-1]
