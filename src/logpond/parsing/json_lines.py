"""Reading fields from JSON Lines. DuckDB parses each line once, and keeps the values' types."""

import re

import polars as pl

from logpond.base.errors import SettingsError
from logpond.config.formats import EXTRA
from logpond.config.project import Source
from logpond.parsing.cells import joined, tidy

_NOT_JSON = "the line holds no whole JSON object: it is cut off, or the source's 'format' is wrong"
# Whole escapes, of which only half a surrogate pair fills the group.
_ESCAPE = re.compile(r"\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f][0-9a-f]{2})|\\.", re.IGNORECASE)
# A float holds 15 digits exactly.
_ROUNDED = r"(?:^|[\[,])(?:[0-9]{16,}\.|[0-9.]+e[0-9])"
# nginx and Apache write escapes that JSON lacks. They are kept as text, and undone later.
_AS_JSON = {"\\\\": "\\\\\\\\", "\\x": "\\\\x", "\\v": "\\\\v"}
_SHAPES = {"{": "an object", "[": "a list", "t": "true or false", "f": "true or false"}


def split_json(lines: pl.DataFrame, source: Source) -> pl.DataFrame:
    parts = source.format.parts()
    paths = list(dict.fromkeys(str(path) for each in parts.values() for path in each))
    # A logger's prefix may hold braces of its own, but none before a quote.
    line = pl.col("line")
    start = line.str.find(r'\{\s*"')
    text = pl.when(start == 0).then(line).when(start > 0).then(_without_prefix(line, start))
    texts = lines.select(text=text)["text"]
    if source.format.escaping == "backslash":
        texts = texts.str.replace_many(_AS_JSON)
    found = _extract(texts.to_frame(), paths)
    retried = (~found["is_json"] & texts.str.contains(r"\\u[dD]")).arg_true()
    if len(retried):
        whole = pl.Series("text", map(_without_half_characters, texts.gather(retried)), pl.String)
        again = _extract(whole.to_frame(), paths)
        found = pl.DataFrame([each.scatter(retried, again[each.name]) for each in found])

    def at(kind: str, path: int | str) -> pl.Expr:
        return pl.col(f"{kind}_{paths.index(str(path))}")

    def value(path: int | str) -> pl.Expr:
        # Some writers spell the number 7 as 7.0, and it is the same id.
        whole = at("text", path).str.strip_suffix(".0")
        # Python writes a missing number as NaN.
        bare = pl.when(at("start", path) != "N").then(whole)
        return tidy(pl.when(at("start", path) == '"').then(at("text", path)).otherwise(bare))

    # A header that was sent twice is a list.
    headers = {each.name for each in source.dataset.columns if each.has_ids == "list"} & set(parts)
    allowed = dict.fromkeys(headers, "[") | {
        column.name: "[" if column.many else "tf"
        for column in source.dataset.columns
        if column.many or column.type == "boolean"
    }
    wrong_shapes = (
        at("start", path).replace_strict(
            {
                first: f"{name} is of the wrong type: {path} is {shape}"
                for first, shape in _SHAPES.items()
                if first not in allowed.get(name, "")
            },
            default=None,
            return_dtype=pl.String,
        )
        for name, each in parts.items()
        for path in each
        if not name.startswith(EXTRA)
    )
    texts_only = {column.name for column in source.dataset.columns if column.type == "string"}
    rounded = (
        pl.when((at("start", path) != '"') & at("text", path).str.contains(_ROUNDED)).then(
            pl.lit(f"{name} has lost digits: {path} is a large float; log it as a string")
        )
        for name, each in parts.items()
        for path in each
        if name in texts_only
    )
    fields = found.select(
        **{
            name: joined(name, [value(p) for p in each], source.format)
            for name, each in parts.items()
        },
        _format_error=pl.coalesce(
            pl.when(~pl.col("is_json")).then(pl.lit(_NOT_JSON)), *wrong_shapes, *rounded
        ),
        _is_torn=~pl.col("is_json") & texts.is_not_null(),
    )
    return fields.with_columns(_unlisted(pl.col(name)) for name in headers)


def _unlisted(text: pl.Expr) -> pl.Expr:
    items = text.str.strip_prefix('["').str.strip_suffix('"]')
    return pl.when(text != "[]").then(items.str.replace_all('","', ", ", literal=True))


def _without_half_characters(text: str) -> str:
    """A program that shortens a string can cut an emoji in two. The half becomes U+FFFD."""
    return _ESCAPE.sub(lambda found: "\ufffd" if found[1] else found[0], text)


def _without_prefix(line: pl.Expr, start: pl.Expr) -> pl.Expr:
    return pl.when(start > 0).then(line).str.replace(r'^.*?\{\s*"', '{"')


def _extract(lines: pl.DataFrame, paths: list[str]) -> pl.DataFrame:
    """For each path its value's `text_N`, and in `start_N` the first character of its JSON."""
    import duckdb

    columns = ", ".join(
        f"found[{n + 1}] ->> '$' as text_{n}, left(found[{n + 1}], 1) as start_{n}"
        for n in range(len(paths))
    )
    found = "select if(json_valid(text), json_extract(text, $paths), null) as found from lines"
    query = f"select found is not null as is_json, {columns} from ({found})"
    rooted = [path if path.startswith("$") else f"$.{path}" for path in paths]
    try:
        with duckdb.connect(config={"threads": 1}) as db:
            db.execute("set enable_progress_bar = false")
            db.register("lines", lines.to_arrow())
            return pl.DataFrame(db.sql(query, params={"paths": rooted}))
    except duckdb.BinderException as error:
        raise SettingsError(
            f"A path in the format's 'fields' is not valid: {str(error).splitlines()[0]}. "
            "Write paths such as user.id or items[0].price."
        ) from None
