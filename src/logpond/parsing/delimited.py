"""Splitting lines at a delimiter, with columns found by index or by a header's names."""

import re

import polars as pl

from logpond.config.formats import Format
from logpond.config.project import Source
from logpond.parsing.cells import joined, tidied, tidy
from logpond.parsing.column_names import Layout, layout_under
from logpond.parsing.plain_lines import read_plain_lines

_DELIMITER_NAMES = {"\t": "tabs", ",": "commas", ";": "semicolons", " ": "spaces"}
_CELLS = pl.col("cells")
_COUNT = pl.col("count")


def split_delimited(lines: pl.DataFrame, source: Source) -> pl.DataFrame:
    headers = lines["header"].unique().to_list()
    if len(headers) == 1:
        return _split(lines["line"], headers[0], source.format)
    by_header = lines.select("line", "header").with_row_index("row")
    parts = [
        _split(part["line"], part["header"][0], source.format).with_columns(
            part["row"].alias("_row")
        )
        for part in by_header.partition_by("header")
    ]
    return pl.concat(parts, how="diagonal").sort("_row").drop("_row")


def _split(lines: pl.Series, header: str | None, declared: Format) -> pl.DataFrame:
    layout = layout_under(header, declared)
    frame = _wanted_cells(lines, header, layout, declared)
    frame = frame.with_columns(tidied(frame.drop("count", "_format_error")))
    fields = {
        column: joined(column, _distinct_cells(indexes), declared)
        for column, indexes in layout.indexes.items()
    }
    if layout.problem:
        fields = dict.fromkeys(fields, pl.lit(None, pl.String))
    format_error = pl.coalesce(
        pl.lit(layout.problem, pl.String), "_format_error", _wrong_count(layout)
    )
    found = frame.select(**fields, _format_error=format_error)
    if declared.dated_by == "folder":
        # With no time to give it away, a header row is known by naming each column.
        keys = {
            name: pl.col(name)
            .str.strip_chars_start("# ")
            .str.to_lowercase()
            .str.replace_all("[ -]", "_")
            for name in fields
        }
        is_header = pl.all_horizontal(key.eq_missing(name) for name, key in keys.items())
        return found.with_columns(ignored=is_header)
    return found


def _wanted_cells(
    lines: pl.Series, header: str | None, layout: Layout, declared: Format
) -> pl.DataFrame:
    """The cells that the layout uses, by index, with each line's `count` of cells and any error."""
    if (read := read_plain_lines(lines, layout, declared.quote)) is None:
        return _of_any_lines(lines, header, layout, declared)
    cells, is_odd = read
    if not is_odd.any():
        return cells
    others = _of_any_lines(lines.filter(is_odd), header, layout, declared)
    order = pl.concat([(~is_odd).arg_true(), is_odd.arg_true()]).arg_sort()
    return pl.concat([cells.filter(~is_odd), others.select(cells.columns)])[order]


def _of_any_lines(
    lines: pl.Series, header: str | None, layout: Layout, declared: Format
) -> pl.DataFrame:
    if header and declared.escaping == "plus":
        frame = _w3c_cells(lines, header, layout, declared.quote)
    else:
        frame = _cells(lines, layout.delimiters, declared.quote)
    count = _CELLS.list.len()
    if layout.field_counts and frame.select(count.max()).item() > min(layout.field_counts):
        # Delimiters after the last field are harmless. More fields mean two lines run together.
        filled = _CELLS.list.eval(
            pl.int_range(1, pl.len() + 1).filter(tidy(pl.element()).is_not_null())
        ).list.last()
        kept = pl.max_horizontal(filled, min(layout.field_counts))
        frame = frame.with_columns(_CELLS.list.head(kept))
    picked = (_CELLS.list.get(i, null_on_oob=True).alias(str(i)) for i in layout.wanted)
    return frame.select("_format_error", *picked, count=count)


def _w3c_cells(lines: pl.Series, header: str, layout: Layout, quote: str | None) -> pl.DataFrame:
    """IIS leaves a client's quotes bare, and others write tabs under a header with spaces."""
    frame, others = (
        _cells(lines, layout.delimiters, quote),
        [(layout.delimiters, None), (("\t",), quote)],
    )
    has_count = _CELLS.list.len().is_in(layout.field_counts)
    fits = (has_count & pl.col("_format_error").is_null()).fill_null(False)
    # CloudFront is one of those, but its escaping needs its own format.
    for reading in others[:1] if "x-edge-" in header else others:
        if (is_read := frame.select(fits).to_series()).all():
            break
        other = _cells(lines.set(is_read, None), *reading)
        is_better = other.select(fits).to_series()
        frame = frame.select(other[each.name].zip_with(is_better, each) for each in frame)
    return frame


def _cells(lines: pl.Series, delimiters: tuple[str, ...], quote: str | None) -> pl.DataFrame:
    """Each line's `cells`, split at the first of `delimiters` that it holds, and any error."""
    first, *others = delimiters
    if others and not (has_first := lines.str.contains(first, literal=True)).all():
        rest = _cells(lines.set(has_first, None), tuple(others), quote)
        these = _cells(lines.set(~has_first, None), (first,), quote)
        return these.select(pl.coalesce(name, rest[name]) for name in these.columns)
    if quote and (has_quote := lines.str.contains(quote, literal=True)).any():
        quoted = _quoted_cells(lines.set(~has_quote, None), first, quote)
        return quoted.with_columns(
            pl.coalesce("cells", lines.set(has_quote, None).str.split(first))
        )
    cells = lines.str.split(first).to_frame("cells")
    return cells.with_columns(_format_error=pl.lit(None, pl.String))


def _quoted_cells(lines: pl.Series, delimiter: str, quote: str) -> pl.DataFrame:
    d, q = re.escape(delimiter), re.escape(quote)
    pad = "" if delimiter == " " else " *"
    cell = rf"{pad}{q}(?:[^{q}]|{q}{q})*{q}{pad}{d}|{pad}(?:[^{q}{d} ][^{d}]*)?{d}"
    text = pl.element().str.strip_suffix(delimiter).str.strip_chars(" ")
    inside = text.str.slice(1).str.strip_suffix(quote).str.replace_all(q + q, quote)
    unquoted = pl.when(text.str.starts_with(quote)).then(inside).otherwise(text)
    ended = pl.col("line") + delimiter
    reason = "a quote is not closed at the end of its field; a value cannot span lines"
    return lines.to_frame("line").select(
        cells=ended.str.extract_all(cell).list.eval(unquoted),
        _format_error=pl.when(~ended.str.contains(f"^(?:{cell})*$")).then(pl.lit(reason)),
    )


def _distinct_cells(indexes: tuple[int, ...]) -> list[pl.Expr]:
    """Where indexes from both ends meet in one field, it is taken once."""
    cells = []
    for number, index in enumerate(indexes):
        cell = pl.col(str(index))
        for earlier in indexes[:number]:
            if (earlier < 0) != (index < 0):
                cell = pl.when(abs(earlier - index) != _COUNT).then(cell)
        cells.append(cell)
    return cells


def _wrong_count(layout: Layout) -> pl.Expr:
    if layout.field_counts:
        expected = " or ".join(map(str, layout.field_counts))
        fits = _COUNT.is_in(layout.field_counts)
    elif layout.field_range:
        expected, fits = str(layout.field_range[0]), _COUNT.is_between(*layout.field_range)
    else:
        needs = (i + 1 if i >= 0 else -i for each in layout.indexes.values() for i in each)
        fewest = max(needs, default=1)
        expected, fits = str(fewest), fewest <= _COUNT
    between = " or ".join(_DELIMITER_NAMES.get(each, repr(each)) for each in layout.delimiters)
    return pl.when(~fits).then(
        pl.concat_str(
            pl.lit(f"expected {expected} fields separated by {between}, found "),
            _COUNT,
            pl.when(_COUNT == 1).then(pl.lit("; check the source's 'format' and 'delimiter'")),
            ignore_nulls=True,
        )
    )
