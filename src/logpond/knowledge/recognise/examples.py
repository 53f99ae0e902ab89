"""Labelled texts, and which of them are held out of training."""

import csv
import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from logpond.errors import InputError
from logpond.knowledge.recognise.features import tokens

_HELD_OUT_ONE_IN = 10
_LONGEST_FIELD = 2**31 - 1


@dataclass(frozen=True)
class Example:
    """A text and its category."""

    text: str
    label: str


def read_examples(path: Path) -> list[Example]:
    """Read a UTF-8 CSV file with the columns `text` and `label`."""
    # Whole articles can pass the default of 128 kB.
    csv.field_size_limit(_LONGEST_FIELD)
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            return _examples(path, csv.DictReader(file, strict=True))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8. Save it as CSV in UTF-8.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def text_hash(text: str) -> int:
    """The same in every run, and for texts that differ only in case, width or spacing."""
    return int.from_bytes(hashlib.blake2b(" ".join(tokens(text)).encode(), digest_size=8).digest())


def split(examples: Iterable[Example]) -> tuple[list[Example], list[Example]]:
    """The examples to train on, and the tenth to hold out.

    The text alone decides, so a row that is held out today was never trained on before.
    """
    training: list[Example] = []
    held_out: list[Example] = []
    for example in examples:
        (training if text_hash(example.text) % _HELD_OUT_ONE_IN else held_out).append(example)
    return training, held_out


def _examples(path: Path, rows: "csv.DictReader[str]") -> list[Example]:
    try:
        if not {"text", "label"} <= set(rows.fieldnames or ()):
            raise InputError(f"{path}, line 1: the header must name the columns text and label.")
        examples = [_example(f"{path}, line {rows.line_num}", row) for row in rows]
    except csv.Error as error:
        raise InputError(
            f"{path}, after line {rows.line_num}: {error}. Check the quotes."
        ) from None
    if not examples:
        raise InputError(f"{path} has no rows. Add one text and its label a line.")
    return examples


def _example(where: str, row: dict[str, str]) -> Example:
    if None in row:
        raise InputError(f"{where}: too many columns. Put quotes around a text that has commas.")
    for column in ("text", "label"):
        if not (row[column] or "").strip():
            raise InputError(f"{where}: the {column} is empty. Fill it in, or remove the row.")
    return Example(row["text"], row["label"].strip())
