"""Listing local folders. Unlike a glob, this never takes a folder that it cannot read for empty."""

import os
from collections.abc import Iterator
from pathlib import Path

from logpond.base.errors import SettingsError


def entries_in(folder: Path) -> list[os.DirEntry[str]]:
    """What is directly in a folder, by name. A missing one is empty, but a broken link is not."""
    try:
        with os.scandir(folder) as found:
            return sorted(found, key=lambda entry: entry.name)
    except FileNotFoundError:
        if folder.is_symlink():
            raise
        return []


def files_under(folder: Path) -> Iterator[Path]:
    """The files in a folder and its subfolders. Links to folders are not followed."""
    for entry in entries_in(folder):
        if entry.is_dir(follow_symlinks=False):
            yield from files_under(Path(entry))
        else:
            yield Path(entry)


def project_files(folder: Path, *suffixes: str, nested: bool = True) -> list[Path]:
    """The files of these kinds in one of a project's own folders, which need not exist."""
    try:
        found = files_under(folder) if nested else map(Path, entries_in(folder))
        return [file for file in found if file.suffix in suffixes]
    except OSError as error:
        raise SettingsError(
            f"{error.filename} cannot be read: {error.strerror}. Logpond does not go on without "
            "the files in it: fix its permissions, or the link or mount that leads there."
        ) from None
