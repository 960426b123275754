"""How fast a text file is split, counted and encoded, and the memory of training on many copies of it."""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import median

from hardware import describe_machine
from runs import in_fresh_process, peak_mb

from fastw2v import Word2Vec
from fastw2v.corpus.sources import encode


def read(path, workers):
    start = time.perf_counter()
    encode(path, workers)
    return Path(path).stat().st_size / 1e6 / (time.perf_counter() - start)


def train(path, workers):
    model = Word2Vec(path, workers=workers, epochs=1)
    return peak_mb(), model.estimate_memory()["total"] / 2**20


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="+", type=Path, help="uncompressed text")
    parser.add_argument("--copies", type=int, default=10, help="of the first corpus, joined into one line")
    parser.add_argument("--workers", type=int, default=2)
    args = parser.parse_args()
    print(describe_machine())
    print("\n| Corpus | MB | MB/s | Peak MB in training | Model MB |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        line = Path(folder) / f"{args.copies} copies in one line"
        line.write_bytes(args.corpus[0].read_bytes().replace(b"\n", b" ") * args.copies)
        for path in (*args.corpus, line):
            speed = median(in_fresh_process(read, path, args.workers) for _ in range(5))
            peak, model = in_fresh_process(train, path, args.workers)
            print(
                f"| {path.name} | {path.stat().st_size / 1e6:.0f} | {speed:.0f} | {peak:.0f} | {model:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
