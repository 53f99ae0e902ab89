"""Finding a person's lines in `landed.rejects`, by the rules that landing keeps them out by."""

import re
from collections.abc import Callable, Iterator
from datetime import date
from functools import cache, partial
from itertools import chain, islice

import polars as pl

from logpond.base.errors import SourceError
from logpond.catalog.database import HasCatalog
from logpond.catalog.erasures import delivered_as, head_of
from logpond.config.phone_numbers import SPACING
from logpond.config.project import Source
from logpond.landing.forgotten import Forgotten, any_of
from logpond.landing.identity import heads_of
from logpond.landing.lines import LineReader
from logpond.landing.reading import FileChangedError, read_blocks
from logpond.parsing.chunks import Chunk, LineContext
from logpond.parsing.column_names import header_finder
from logpond.parsing.parser import parse_chunk
from logpond.storage.sources import open_store
from logpond.warehouse.engine import HasWarehouse
from logpond.warehouse.tables import REJECTS

_HEADER_WITHIN_BYTES = 1024**2


def their_rejects(project: HasWarehouse, person: Forgotten, at_once: int) -> Iterator[pl.DataFrame]:
    """Rows with `dt`, `file_id` and `line`. No engine can decode the spellings, so all are read."""
    sql = f"select * from {REJECTS.qualified} where line is not null"
    # A long number is found without its field, and so without the source.
    compact = [re.sub(SPACING, "", id_) or id_ for id_ in person.ids - {*person.long_numbers}]
    is_likely = (
        pl.col("line")
        .str.replace_all(SPACING, "")
        .str.contains_any(pl.lit(compact, pl.List(pl.String)), ascii_case_insensitive=True)
    )
    header_of = cache(partial(_header, project))
    with project.engine.query(sql) as result:
        while some := list(islice(result.rows, at_once)):
            rows = pl.DataFrame(some, result.columns, orient="row", infer_schema_length=None)
            rows = rows.with_columns(named=person.in_text("line"))
            yield rows.filter("named")
            for (name,), lines in rows.filter(~pl.col("named"), is_likely).group_by("source"):
                yield _by_field(lines, project.sources.get(name), person, header_of)


def _by_field(
    lines: pl.DataFrame,
    source: Source | None,
    person: Forgotten,
    header_of: Callable[[str, int], tuple[bool, str | None]],
) -> pl.DataFrame:
    """Parse the lines again. Where the source or the header is gone, any field may be theirs."""
    edge = r"""[\s,;|"'=]"""
    in_any_field = pl.col("line").str.contains(f"(?:^|{edge}){any_of(person.ids)}(?:$|{edge})")
    if source is None:
        return lines.filter(in_any_field)
    encoding = source.settings.encoding
    chunk, unknown = Chunk(), []
    for row, (file_id, dt, line) in enumerate(lines.select("file_id", "dt", "line").iter_rows()):
        is_known, header = header_of(source.name, file_id)
        if not is_known:
            unknown.append(row)
        around = LineContext(header, date.fromisoformat(dt))
        chunk.add(row, 1, [line.encode(encoding, "replace")], around)
    found = parse_chunk(chunk, source).filter(person.in_reject(source))["file_id"].to_list()
    number = pl.int_range(pl.len())
    return lines.filter(number.is_in(found) | (number.is_in(unknown) & in_any_field))


def _header(project: HasCatalog, name: str, file_id: int) -> tuple[bool, str | None]:
    """Whether it is known, and the header. Rotation may have left another file at the path."""
    source = project.source(name)
    if source.settings.topic:
        return True, source.settings.kafka.header
    if not header_finder(source.format, source.settings.encoding):
        return True, None
    with project.catalog.read() as db:
        head, paths = head_of(db, file_id), sorted(delivered_as(db, [file_id]))
    for path in paths:
        try:
            with open_store(project, source) as store:
                blocks = list(read_blocks(store, path, _HEADER_WITHIN_BYTES))
        except FileChangedError:
            continue
        except SourceError as error:
            raise SourceError(
                f"The header of {path} is needed to tell whose its rejects are. {error}"
            ) from None
        if head in heads_of(b"".join(blocks)):
            runs = chain.from_iterable(LineReader(source).runs(path, blocks))
            return True, next(filter(None, (run.around.header for run in runs)), None)
    return False, None
