"""Recall and speed of ApproximateIndex against exact search, on a trained model's vectors."""

import argparse
import time

import numpy as np
from hardware import describe_machine

from fastw2v import ApproximateIndex, KeyedVectors


def timed(call):
    start = time.perf_counter()
    return call(), time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    wv = KeyedVectors.load(parser.parse_args().model, mmap="r")
    keys = [wv.index_to_key[row] for row in np.random.default_rng(0).integers(len(wv), size=2000)]
    index, seconds = timed(lambda: ApproximateIndex(wv))
    print(f"{describe_machine()}\n\n{wv}: the index took {seconds:.0f} s to build\n")
    print("| Search | Recall at 10 | One query, ms | In a batch, ms |\n|---|---|---|---|")
    exact = wv.most_similar_batch(keys)[0]
    for effort in (None, 32, 128, 512):
        index.effort, options = effort, {"indexer": index if effort else None}
        (rows, _), batch = timed(lambda options=options: wv.most_similar_batch(keys, **options))
        single = np.median([timed(lambda key=key, options=options: wv.most_similar(key, **options))[1] for key in keys])
        recall = np.mean([np.isin(a, b).mean() for a, b in zip(exact, rows)])
        name = f"`effort={effort}`" if effort else "Exact, read-only"
        print(f"| {name} | {recall:.1%} | {1e3 * single:.2f} | {1e3 * batch / len(keys):.3f} |")


if __name__ == "__main__":
    main()
