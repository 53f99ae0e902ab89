"""Sharing things out into batches of bounded size."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def batched(
    items: Iterable[T], size_of: Callable[[T], int], most_size: int, most_items: int | None = None
) -> Iterator[list[T]]:
    """In order. An item that is too large has a batch to itself."""
    batch: list[T] = []
    size = 0
    for item in items:
        if batch and (size + size_of(item) > most_size or len(batch) == most_items):
            yield batch
            batch, size = [], 0
        batch.append(item)
        size += size_of(item)
    if batch:
        yield batch
