"""The reference pages that are generated from the code. `make docs` writes them."""

from collections.abc import Callable
from pathlib import Path

from tools.references import commands, settings, tables

FOLDER = Path(__file__).parents[2] / "docs" / "reference"

PAGES: dict[str, Callable[[], str]] = {
    "commands.md": commands.page,
    "settings.md": settings.page,
    "tables.md": tables.page,
}
