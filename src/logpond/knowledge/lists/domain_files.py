"""Lists that are files of domains: a hosts file, and UT1's folder of them."""

import gzip
import re
import zlib
from collections import Counter
from pathlib import Path

import polars as pl

from logpond.base.errors import InputError
from logpond.knowledge.lists.entries import NO_DOMAIN, SCHEMA, Entries, as_domains
from logpond.storage.disk import project_files_named

LARGEST_FILE = 512 * 1024**2

_UT1_FILE = re.compile(r"domains(\.\d+)?(\.gz)?")
_ADDRESS = r"(?:[0-9.]+|[0-9A-Fa-f]*:[0-9A-Fa-f:.]*(?:%\w+)?)"
# What every hosts file says about the computer itself.
_LOCAL = r"^(?:localhost(?:\.localdomain)?|local|broadcasthost|ip6-[a-z]+|0\.0\.0\.0)$"


def read_hosts(path: Path, category: str, encoding: str = "utf-8-sig") -> Entries:
    """`0.0.0.0 a.example b.example`, or one domain a line."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. A list of the kind 'hosts' is one file.")
    rows, unusable = _read(path, category, encoding)
    return Entries(rows, {category}, +Counter({NO_DOMAIN: unusable}))


def read_ut1(path: Path, encoding: str = "utf-8-sig") -> Entries:
    """Its archive has a second name for some categories, as links. Each is read once."""
    files = project_files_named(path, _UT1_FILE) if path.is_dir() else []
    if not files:
        raise InputError(
            f"{path} is not UT1's list, which has a folder for each category with a file "
            "'domains' in it. Unpack blacklists.tar.gz, and name the folder 'blacklists'."
        )
    real = sorted({file.parent.resolve() / file.name for file in files})
    read = [_read(file, file.parent.name.lower(), encoding) for file in real]
    return Entries(
        pl.concat(rows for rows, _ in read),
        {file.parent.name.lower() for file in real},
        +Counter({NO_DOMAIN: sum(unusable for _, unusable in read)}),
    )


def _read(path: Path, category: str, encoding: str) -> tuple[pl.DataFrame, int]:
    """The file's domains, and how many lines name none."""
    lines = pl.Series("line", _text(path, encoding).splitlines(), pl.String)
    lines = lines.str.replace(r"(?:#|^\s*!).*", "").str.strip_chars(' \t\xa0\ufeff,;"')
    lines = lines.filter(lines != "")
    # Only an address is followed by several names. Other words in a row are a title.
    has_address = lines.str.contains(rf"^{_ADDRESS}\s")
    several = lines.filter(has_address).str.extract_all(r"\S+").list.slice(1)
    alone = lines.filter(~has_address).str.replace(r"^(?:https?://([^/]+)/?|\|\|(.+)\^)$", "$1$2")
    names = as_domains(pl.concat([several.explode(empty_as_null=False), alone]))
    names = names.filter(~names.str.contains(_LOCAL).fill_null(False))
    # A lone word is a heading more often than it is a whole top-level domain.
    domains = names.filter(names.str.contains(".", literal=True).fill_null(False))
    rows = domains.to_frame("domain").with_columns(
        is_exact=False, listed_as=pl.lit(category), site=None
    )
    return rows.cast(SCHEMA), len(names) - len(domains)


def _text(path: Path, encoding: str) -> str:
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
        if len(content) > LARGEST_FILE:
            raise InputError(f"{path} is over {LARGEST_FILE // 1024**2} MB. Split it up.")
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        line_no = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}, line {line_no}: the text is not {error.encoding}. "
            "Save it as UTF-8, or name its encoding with --encoding."
        ) from None
    except LookupError:
        raise InputError(f"'{encoding}' is not an encoding. Try utf-8 or latin-1.") from None
    except (OSError, EOFError, zlib.error) as error:
        why = getattr(error, "strerror", None) or error
        raise InputError(f"{path} cannot be read: {why}. Nothing was imported.") from None
