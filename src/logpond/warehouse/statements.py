"""Finding the statements and `?` markers in SQL text. The text itself is never written anew."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from sqlglot import Dialect, Token, Tokenizer, TokenType
from sqlglot.errors import TokenError

from logpond.base.errors import InputError

# sqlglot would see a comment in DuckDB's `{#1: 2}`, and in Hive's `dfs -ls /logs/*`.
_NO_COMMENT = re.compile(r"\{#|^ *dfs -.*", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Statement:
    # As it was typed, with its comments and without its semicolon.
    text: str
    line_no: int
    # Its words in lower case, without comments and what is in brackets. Quoted text is one word.
    outline: str
    # Where each `?` is in `text`.
    markers: tuple[int, ...]


def tokens_of(sql: str, engine: str) -> list[Token]:
    tokenizer = _tokenizer(engine)(engine)
    try:
        return tokenizer.tokenize(_NO_COMMENT.sub(lambda m: re.sub("[#*]", " ", m[0]), sql))
    except TokenError:
        start = tokenizer.tokens[-1].end + 1 if tokenizer.tokens else 0
        rest = sql[start:].lstrip()
        raise InputError(
            f"Line {_line_no(sql, len(sql) - len(rest))} of the query cannot be read from "
            f"{rest[:30]!r} on. Check that every quote and comment is closed."
        ) from None


def split_statements(sql: str, engine: str) -> list[Statement]:
    """The statements that hold more than comments."""
    sql = sql.removeprefix("\ufeff")
    tokens = tokens_of(sql, engine)
    ends = [n for n, token in enumerate(tokens) if token.token_type is TokenType.SEMICOLON]
    if _is_block(tokens):
        ends = [n for n in ends if n == len(tokens) - 1]
    statements = []
    for before, after in pairwise([-1, *ends, len(tokens)]):
        if own := tokens[before + 1 : after]:
            start = tokens[before].end + 1 if before >= 0 else 0
            text = sql[start : tokens[after].start if after < len(tokens) else None]
            start += len(text) - len(text.lstrip())
            outline = _outline(own)
            markers = [t.start - start for t in own if t.token_type is TokenType.PLACEHOLDER]
            # `execute` gives the values of a prepared statement.
            markers = [] if outline.startswith("prepare ") else markers
            line_no = _line_no(sql, own[0].start)
            statements.append(Statement(text.strip(), line_no, outline, tuple(markers)))
    return statements


@cache
def _tokenizer(engine: str) -> type[Tokenizer]:
    """sqlglot's own takes all that follows a word such as `show` or `explain` for one string."""
    return type("Words", (Dialect.get_or_raise(engine).tokenizer_class,), {"COMMANDS": set()})


def _is_block(tokens: list[Token]) -> bool:
    """Spark takes `begin … end` as one statement, semicolons and all."""
    first = [token.text.lower() for token in tokens[:2]]
    return first[:1] == ["begin"] and first[-1] not in (";", "transaction")


def _outline(tokens: list[Token]) -> str:
    words, depth = [], 0
    for token in tokens:
        depth -= token.token_type is TokenType.R_PAREN
        if depth == 0:
            is_quoted = token.token_type in (TokenType.STRING, TokenType.IDENTIFIER)
            words.append((re.sub(r"[^\w.]", "_", token.text) if is_quoted else token.text).lower())
        depth += token.token_type is TokenType.L_PAREN
    return " ".join(words).replace(" . ", ".")


def _line_no(sql: str, position: int) -> int:
    return sql.count("\n", 0, position) + 1
