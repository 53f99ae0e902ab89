"""How fast each web format lands, beside `combined`: `python benchmarks/formats.py [FORMAT…]`.

Each log holds the same requests, as many as fill the same size. The time that `logpond land`
takes for a one-line log is start-up, and is taken off. It fails if a format is under half as fast.
"""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
from measuring import Measured, logpond
from traffic import Traffic, write_log

from logpond.config.section import read_yaml

LAYOUTS = read_yaml(Path(__file__).with_name("formats.yml"))
GOAL = 0.5

_AT = pl.from_epoch(pl.col("hundredths") * 10, "ms")
_TAKEN = pl.col("flow") % 900 + 1
_TARGET = pl.col("path").str.splitn("?", 2).struct
VALUES = {
    "clf": _AT.dt.strftime("%d/%b/%Y:%H:%M:%S"),
    "date": _AT.dt.strftime("%Y-%m-%d"),
    "time": _AT.dt.strftime("%H:%M:%S"),
    "fraction": _AT.dt.strftime("%3f"),
    "epoch": pl.col("hundredths") // 100,
    "ms": _TAKEN,
    "seconds": _TAKEN / 1000,
    "stem": _TARGET[0],
    "query": _TARGET[1],
    "agent_percent": pl.col("agent").str.replace_all(" ", "%20"),
    "agent_plus": pl.col("agent").str.replace_all(" ", "+"),
}


def lines(format: str, size: int) -> Iterator[pl.Series]:
    layout = LAYOUTS[format]
    if "header" in layout:
        yield pl.Series([layout["header"]])
    # JSON is written with spaces after its commas only so that the file can be read.
    text = layout["line"].replace(" ", layout.get("delimiter", " ")).replace(', "', ',"')
    line = pl.concat_str(
        VALUES.get(piece, pl.col(piece)) if number % 2 else pl.lit(piece)
        for number, piece in enumerate(re.split(r"<(\w+)>", text))
    )
    length = len(next(Traffic(1).requests()).select(line).item())
    for piece in Traffic(max(size // length, 1)).requests():
        yield piece.select(line).to_series()


def land(format: str, size: int) -> tuple[int, Measured]:
    with TemporaryDirectory(prefix="logpond-bench-") as temporary:
        folder = Path(temporary)
        source = f"{{format: {format.split()[0]}, path: logs}}"
        (folder / "logpond.yml").write_text(f"sources: {{web: {source}}}")
        write_log(log := folder / "logs" / "web.log", lines(format, size))
        landed = logpond(None, folder, "land")
        if any((folder / "warehouse").glob("_versions/landed/rejects/**/*.parquet")):
            sys.exit(f"{format} rejected some lines:\n{landed.output}")
        return log.stat().st_size, landed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", default=list(LAYOUTS))
    parser.add_argument("--megabytes", type=int, default=400)
    parser.add_argument("--cpu", action="store_true", help="Count CPU time, on a busy machine.")
    options = parser.parse_args()

    def seconds(measured: Measured) -> float:
        return measured.cpu_seconds if options.cpu else measured.seconds

    start_up = min(seconds(land("combined", 0)[1]) for _ in range(2))
    speeds = {}
    for format in dict.fromkeys(["combined", *options.formats]):
        size, measured = land(format, options.megabytes * 10**6)
        speeds[format] = speed = size / 1e6 / (seconds(measured) - start_up)
        print(f"{speed:6.0f} MB/s {speed / speeds['combined']:6.2f}  {format}", flush=True)
    if slow := [name for name, speed in speeds.items() if speed < GOAL * speeds["combined"]]:
        sys.exit(f"Under half as fast as combined: {', '.join(slow)}")


if __name__ == "__main__":
    main()
