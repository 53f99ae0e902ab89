"""Time C4.5 on synthetic events: ten mixed attributes, twelve classes, noisy labels.

Usage: python benchmarks/tree.py [--rows N] [--cells N] [--missing SHARE] [--unbounded]
"""

import argparse
import time

import duckdb
import numpy as np
import polars as pl

from logpond.interests.tree import SQL_SIZED, Options, predict, to_sql, train

CLASSES = 12
NOISE = 0.3
HELD_OUT = 20_000
SOMETIMES_MISSING = ("age", "occupation", "brand", "cell")


def events(rows: int, cells: int, missing: float) -> pl.DataFrame:
    random = np.random.default_rng(1)
    sizes = {"gender": 2, "occupation": 15, "brand": 40, "network": 4, "cell": cells}
    codes = {name: random.integers(size, size=rows) for name, size in sizes.items()}
    numbers = {
        "age": random.integers(14, 80, rows),
        "hour": random.integers(24, size=rows),
        "weekday": random.integers(7, size=rows),
        "screen": random.normal(6, 1, rows).round(1),
        "bytes": random.lognormal(9, 2, rows).round(),
    }
    interest = np.select(
        [codes["cell"] % 10 == 0, numbers["age"] < 25, numbers["hour"] >= 19],
        [codes["cell"] // 10, codes["gender"] + 2 * (numbers["bytes"] > 20_000), codes["brand"]],
        default=codes["occupation"] + (numbers["weekday"] >= 5),
    )
    noisy = np.where(random.random(rows) < NOISE, random.integers(CLASSES, size=rows), interest)
    frame = pl.DataFrame({**numbers, **codes, "interest": noisy % CLASSES})
    return frame.with_columns(pl.col(*codes, "interest").cast(pl.String)).with_columns(
        pl.when(pl.Series(random.random(rows) >= missing)).then(pl.col(name))
        for name in SOMETIMES_MISSING
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--cells", type=int, default=3000)
    parser.add_argument("--missing", type=float, default=0.05, help="in four of the attributes")
    parser.add_argument("--unbounded", action="store_true", help="no bound on size, and no SQL")
    given = parser.parse_args()
    frame = events(given.rows + HELD_OUT, given.cells, given.missing)
    unseen = frame.tail(HELD_OUT)

    wall, cpu = time.perf_counter(), time.process_time()
    tree = train(frame.head(given.rows), "interest", Options() if given.unbounded else SQL_SIZED)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"trained on {given.rows:,} rows in {wall:.1f} s ({cpu:.1f} s of CPU)")
    print(f"{tree.leaves:,} leaves, {tree.depth} deep")

    wall = time.perf_counter()
    right = (predict(tree, unseen) == unseen["interest"]).sum() / HELD_OUT
    print(f"NumPy: {right:.1%} of {HELD_OUT:,} unseen rows in {time.perf_counter() - wall:.1f} s")
    if not given.unbounded:
        sql, wall = to_sql(tree, "duckdb"), time.perf_counter()
        duckdb.from_arrow(frame).select(sql).pl()
        wall = time.perf_counter() - wall
        print(f"DuckDB: {frame.height:,} rows in {wall:.1f} s, with {len(sql):,} characters of SQL")


if __name__ == "__main__":
    main()
