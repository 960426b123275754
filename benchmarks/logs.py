"""From a generated log in Parquet, in random row order, to each user's items in order of time, beside pandas."""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from runs import in_fresh_process, peak_mb
from xxhash import xxh3_64

from fastw2v import Sequences
from fastw2v.corpus.sources import encode


def write_log(path, rows, strings):
    """There is a user for every 20 rows and an item for every 200. The times are whole seconds, so some are equal."""
    rng = np.random.default_rng(0)
    ids = {"user": rng.integers(rows // 20, size=rows), "item": (rng.random(rows) ** 3 * (rows // 200)).astype(int)}
    if strings:
        ids = {name: pc.binary_join_element_wise(name, pa.array(ids[name]).cast("string"), "") for name in ids}
    times = np.datetime64("2026-01-01", "us") + rng.integers(365 * 86400, size=rows).astype("m8[s]")
    pq.write_table(pa.table(ids | {"time": times}), path)


def ours(path):
    sequences = Sequences(path, order="time")
    encode(sequences, 2)  # Training could begin only now, whereas pandas' lists would still have to be encoded.
    return sequences


def with_pandas(path):
    return pd.read_parquet(path).sort_values("time", kind="stable").groupby("user")["item"].agg(list)


def measure(function, path):
    start = time.perf_counter()
    sentences = function(path)
    seconds, memory, digest = time.perf_counter() - start, peak_mb(), xxh3_64()
    for sentence in sentences:
        digest.update(repr(sentence).encode())
    return seconds, memory, digest.hexdigest()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--pandas-runs", type=int, default=1)
    parser.add_argument("--strings", action="store_true", help="the ids are strings, and not integers")
    args = parser.parse_args()
    print("| Reader | Seconds | Peak MB | Checksum of the sentences |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "log.parquet"
        in_fresh_process(write_log, path, args.rows, args.strings)
        for name, function, runs in (("Sequences", ours, args.runs), ("pandas", with_pandas, args.pandas_runs)):
            if found := [in_fresh_process(measure, function, path) for _ in range(runs)]:
                seconds, memory, digests = zip(*found)
                print(f"| {name} | {statistics.median(seconds):.1f} | {max(memory):.0f} |", *set(digests), "|")


if __name__ == "__main__":
    main()
