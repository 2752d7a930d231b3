"""How long users' data take to load, beside pandas.read_csv on the same file.

    python benchmarks/loading.py [--scale 10] [--only TEXT]

Times are CPU seconds. pandas is told the delimiter and the decimal mark, and checks nothing.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from regretproof.verification import read_data

PIECES = 100
"""A file is written in pieces, which keeps the memory that this takes small."""


def table(rows: range) -> pd.DataFrame:
    return pd.DataFrame(np.random.default_rng(rows.start).random((len(rows), 10)), columns=list("ABCDEFGHIJ"))


def log(rows: range) -> pd.DataFrame:
    rng = np.random.default_rng(rows.start)
    return pd.DataFrame(
        {"arm": rng.choice([f"Variant {arm}" for arm in "ABCDEFGHIJ"], len(rows)), "reward": rng.random(len(rows))}
    )


def wide_log(rows: range) -> pd.DataFrame:
    pulls = log(rows)
    times = pd.to_datetime(np.array(rows), unit="s", origin="2024-01-01")
    return pd.DataFrame({"timestamp": times, "user_id": rows, "arm": pulls.arm, "converted": pulls.reward < 0.1})


CASES = {
    "table, 17 digits": ("rewards", 10**6, table, {}),
    "table, 0 and 1": ("rewards", 10**6, lambda rows: table(rows).round().astype(int), {}),
    "table, decimal commas": ("rewards", 10**6, table, {"sep": ";", "decimal": ","}),
    "table, spaces": ("rewards", 10**6, table, {"sep": " "}),
    "log, 17 digits": ("log", 10**7, log, {}),
    "log, four columns": ("log", 10**7, wide_log, {}),
}


def cpu_seconds(action: Callable[[], object]) -> float:
    start = time.process_time()
    action()
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of rows")
    parser.add_argument("--only", default="", help="only the cases whose name holds this")
    options = parser.parse_args()
    print(f"{'case':<24}{'rows':>13}{'MB':>7}{'read_data':>11}{'pandas':>8}{'ratio':>7}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        for name, (kind, rows, make, dialect) in CASES.items():
            if options.only not in name:
                continue
            piece = int(rows * options.scale) // PIECES
            with path.open("w", newline="") as file:
                for start in range(0, piece * PIECES, piece):
                    make(range(start, start + piece)).to_csv(file, header=not start, index=False, **dialect)
            ours = cpu_seconds(partial(read_data, **{kind: path}))
            theirs = cpu_seconds(partial(pd.read_csv, path, **dialect))
            size = path.stat().st_size / 1e6
            print(f"{name:<24}{piece * PIECES:>13,}{size:>7.0f}{ours:>11.2f}{theirs:>8.2f}{ours / theirs:>7.2f}")


if __name__ == "__main__":
    main()
