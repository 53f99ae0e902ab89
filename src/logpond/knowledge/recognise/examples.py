"""Labelled texts, and which of them are held out of training."""

import csv
import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from logpond.base.errors import InputError
from logpond.base.sheets import Row, read_sheet
from logpond.knowledge.recognise.features import tokens
from logpond.knowledge.spellings import Spellings

_HELD_OUT_ONE_IN = 10
_LONGEST_FIELD = 2**31 - 1


@dataclass(frozen=True)
class Example:
    """A text and its category."""

    text: str
    label: str


def read_examples(path: Path, encoding: str = "utf-8-sig") -> list[Example]:
    """Read a CSV file with the columns `text` and `label`."""
    # Whole articles can pass the default of 128 kB.
    csv.field_size_limit(_LONGEST_FIELD)
    examples = [_example(path, row) for row in read_sheet(path, ["text", "label"], encoding).rows]
    if not examples:
        raise InputError(f"{path} has no rows. Add one text and its label a line.")
    return examples


def in_one_spelling(examples: Sequence[Example]) -> list[Example]:
    """`Sport` and `sport` become whichever is commoner, or they would compete as two categories."""
    spellings = Spellings()
    spellings.learn(Counter(each.label for each in examples))
    return [Example(each.text, spellings.of(each.label)) for each in examples]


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


def _example(path: Path, row: Row) -> Example:
    where = f"{path}, line {row.line_no}"
    for column in ("text", "label"):
        if not row.cells[column]:
            raise InputError(f"{where}: the {column} is empty. Fill it in, or remove the row.")
        if "\0" in row.cells[column]:
            raise InputError(f"{where}: the {column} holds a NUL. Save the file as 'CSV UTF-8'.")
    return Example(row.cells["text"], row.cells["label"])
