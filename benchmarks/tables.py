"""The time and memory of encoding a table's text column, beside the same text in a plain file."""

import argparse
import csv
import json
import tempfile
import time
from itertools import islice
from pathlib import Path
from statistics import median

from hardware import describe_machine
from runs import in_fresh_process, peak_mb

from fastw2v import LineSentence, TextColumn
from fastw2v.corpus.sources import encode

FILES = {"Plain": "t.txt", "Parquet": "t.parquet", "JSON Lines": "t.jsonl", "CSV": "t.csv"}


def lines_of(corpus, size):
    """The corpus's lines, over and over, until they have this many bytes."""
    while True:
        with open(corpus, encoding="utf-8") as file:
            for line in file:
                yield line.rstrip("\n")
                size -= len(line.encode())
                if size <= 0:
                    return


def build(corpus, size, folder):
    import pyarrow.parquet

    lines, done = lines_of(corpus, size), 0
    schema = pyarrow.schema({"id": pyarrow.int64(), "text": pyarrow.string()})
    with (
        open(folder / "t.txt", "w", encoding="utf-8") as plain,
        open(folder / "t.jsonl", "w", encoding="utf-8") as json_lines,
        open(folder / "t.csv", "w", encoding="utf-8", newline="") as delimited,
        pyarrow.parquet.ParquetWriter(folder / "t.parquet", schema) as parquet,
    ):
        writer = csv.writer(delimited, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(schema.names)
        while texts := list(islice(lines, 1 << 20)):  # This is PyArrow's usual row group.
            ids = range(done, done := done + len(texts))
            plain.writelines(text + "\n" for text in texts)
            json_lines.writelines(json.dumps({"id": i, "text": text}) + "\n" for i, text in zip(ids, texts))
            writer.writerows(zip(ids, texts))
            parquet.write_table(pyarrow.table([ids, texts], schema=schema))


def read(path, workers):
    """The time includes importing PyArrow."""
    start, cpu = time.perf_counter(), time.process_time()
    corpus = encode(LineSentence(path, None, tokenize=True) if path.suffix == ".txt" else TextColumn(path), workers)
    return time.perf_counter() - start, time.process_time() - cpu, peak_mb(), corpus.fingerprint


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="uncompressed text, which is repeated to reach each size")
    parser.add_argument("sizes", nargs="+", type=float, metavar="MB")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    print(describe_machine())
    print("\n| MB of text | Format | Seconds | Ratio to plain | CPU seconds | Peak MB |\n|---|---|---|---|---|---|")
    for size in args.sizes:
        with tempfile.TemporaryDirectory() as folder:
            in_fresh_process(build, args.corpus, size * 1e6, Path(folder))
            runs = {name: [] for name in FILES}
            for _ in range(args.runs):
                for name, file in FILES.items():
                    runs[name].append(in_fresh_process(read, Path(folder, file), args.workers))
        if len({run[-1] for results in runs.values() for run in results}) > 1:
            raise SystemExit("the formats gave different ids")
        plain = median(run[0] for run in runs["Plain"])
        for name, results in runs.items():
            seconds, cpu, peak = (median(run[i] for run in results) for i in range(3))
            print(f"| {size:g} | {name} | {seconds:.2f} | {seconds / plain:.2f} | {cpu:.2f} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    main()
