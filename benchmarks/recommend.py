"""Next-item quality with its time, the cost of filters, and the private memory of serving processes (Linux)."""

import argparse
import copy
import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median

import numpy as np

from fastw2v import KeyedVectors, Sequences, WithoutLast, Word2Vec, presets

KEYS = {"strings": "sku-{:08d}".format, "integers": lambda number: 10**12 + 7 * number}


def seconds(call, repeats=15):
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        call()
        times.append(time.perf_counter() - began)
    return median(times)


def shuffled_baskets(path):
    """The file lists each basket's items by id, which would tell which one is held out."""
    rng = np.random.default_rng(0)
    return [rng.permutation(line.split()).tolist() for line in Path(path).read_text().splitlines()]


def cosine_hit_rate(wv, sequences, topn):
    """The usual recipe: the unseen items that are nearest to the mean of the history."""
    scored = [items for items in sequences if len(items) > 1]
    histories = [items[:-1] for items in scored]
    rows, _ = wv.most_similar_batch(wv.get_mean_vectors(histories), topn, exclude=histories)
    return np.mean([items[-1] in found for items, found in zip(scored, wv.keys_at(rows))])


def quality(name, sequences, preset, args):
    sequences = WithoutLast(sequences) if args.second_last else sequences
    runs = []
    for seed in range(1, args.seeds + 1):
        began = time.perf_counter()
        model = Word2Vec(WithoutLast(sequences), **getattr(presets, preset), seed=seed)
        trained = time.perf_counter()
        scores = model.evaluate_next_item(sequences)
        runs.append((scores.hit_rate, scores.ndcg, scores.coverage, trained - began, time.perf_counter() - trained))
    *ours, training, scoring = np.median(runs, 0)
    plain = Word2Vec(WithoutLast(sequences), sg=1, min_count=1).wv
    print(f"| {name} | `presets.{preset}` |", *(f"{100 * x:.1f} |" for x in ours), f"{training:.1f} | {scoring:.1f} |")
    print(f"| | Default skip-gram, by cosine | {100 * cosine_hit_rate(plain, sequences, 10):.1f} | | | | |")
    print("| | Bestsellers |", *(f"{100 * x:.1f} |" for x in scores.bestsellers), "| |")
    if scores.repeated > 0.05:
        again = model.evaluate_next_item(sequences, exclude_seen=False)
        lines = {f"`presets.{preset}`": (again.hit_rate, again.ndcg, again.coverage), "Bestsellers": again.bestsellers}
        for label, values in lines.items():
            print(f"| | {label}, `exclude_seen=False` |", *(f"{100 * x:.1f} |" for x in values), "| |")


def daily(path, order, date):
    """Train up to a date, update on each of 14 days, and evaluate on the sessions of the 14 days after those."""
    import pandas as pd  # At the top, it would add to the memory of each serving process.

    log = pd.read_parquet(path).dropna(subset="user")
    days = (log[order] - pd.Timestamp(date)).dt.days

    def between(first, stop, gap=None):
        return Sequences(log[(days >= first) & (days < stop)], order=order, gap=gap)

    old = Word2Vec(between(-np.inf, 0), **presets.ITEMS)
    replayed, narrow = copy.deepcopy(old), copy.deepcopy(old)
    for day in sorted(set(days) & set(range(14))):
        replayed.build_vocab(between(day, day + 1), update=True)
        replayed.train(between(-np.inf, day + 1), epochs=1, start_alpha=0.01)
        narrow.train(between(day, day + 1), update=True)
    models = {
        "None": old,
        "The day's log alone, with the preset's epochs and rate": narrow,
        "One slow epoch over the whole log": replayed,
    }
    print("\n| Daily update | Hit rate | NDCG |\n|---|---|---|")
    for name, model in (models | {"A new model": Word2Vec(between(-np.inf, 14), **presets.ITEMS)}).items():
        scores = model.evaluate_next_item(between(14, 28, "1h"))
        print(f"| {name} | {100 * scores.hit_rate:.1f} | {100 * scores.ndcg:.1f} |")
    print(f"| Bestsellers | {100 * scores.bestsellers.hit_rate:.1f} | {100 * scores.bestsellers.ndcg:.1f} |")
    print(f"{scores.sequences:,} sessions")


def private_megabytes():
    """The memory that no other process can share: all that is not a page of a file."""
    return int(Path("/proc/self/status").read_text().partition("RssAnon:")[2].split()[0]) / 1024


def write_vectors(path, kind, count):
    wv = KeyedVectors(64)
    wv.index_to_key = [KEYS[kind](number) for number in range(count)]
    wv.vectors = np.random.default_rng(0).standard_normal((count, 64), np.float32)
    wv.expandos = {"count": np.arange(count, 0, -1)}
    wv.save(path)


def serve(path, kind, count, mapped):
    """Answer as a server does. Unless `mapped`, the process reads the file and builds indexes of its own."""
    began = time.perf_counter()
    wv = KeyedVectors.load(path, mmap="r" if mapped else None)
    wv.make_read_only()
    keys = [KEYS[kind](number) for number in range(0, count, count // 1000)][:1000]
    wv[keys], wv.most_similar(keys[0])
    found = {"Seconds to the first answer": time.perf_counter() - began}
    found["Lookup, µs"] = 1e3 * seconds(lambda: [wv[key] for key in keys])
    found["Search, ms"] = 1e3 * seconds(lambda: wv.most_similar(keys[1]))
    found["Search by dot product, ms"] = 1e3 * seconds(lambda: wv.most_similar(keys[1], metric="dot"))
    found["Batch of 100, ms"] = 1e3 * seconds(lambda: wv.keys_at(wv.most_similar_batch(keys[:100])[0]), 5)
    found["Private memory, MB"] = private_megabytes()
    began = time.perf_counter()
    half = wv.key_filter(map(KEYS[kind], range(0, count, 2)))
    found["Preparing a filter of half the keys, ms"] = 1e3 * (time.perf_counter() - began)
    found["Search with that filter, ms"] = 1e3 * seconds(lambda: wv.most_similar(keys[1], include=half))
    found["Private memory with that filter, MB"] = private_megabytes()
    listed = [KEYS[kind](number) for number in range(0, count, 2)]
    found["Search with a list of those keys, ms"] = 1e3 * seconds(lambda: wv.most_similar(keys[1], include=listed), 1)
    own = [keys[start : start + 100] for start in range(100)]
    found["Batch of 100, each with 100 candidates, ms"] = 1e3 * seconds(
        lambda: wv.most_similar_batch(keys[:100], include=own)
    )
    return found


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def serving(count):
    columns = {}
    with tempfile.TemporaryDirectory() as folder:
        for kind in KEYS:
            in_new_process(write_vectors, path := Path(folder, "vectors"), kind, count)
            for mapped in (True, False):
                columns[f"{kind}, {'mapped' if mapped else 'read'}"] = in_new_process(serve, path, kind, count, mapped)
    print(f"\n| {count:,} x 64 |", *(f"{name} |" for name in columns))
    print("|---" * (len(columns) + 1) + "|")
    for measure in columns["strings, mapped"]:
        print(f"| {measure} |", *(f"{column[measure]:,.1f} |" for column in columns.values()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--log", nargs=2, action="append", default=[], metavar=("FILE", "ORDER"), help="user, item")
    parser.add_argument("--baskets", help="one basket of item ids a line")
    parser.add_argument("--daily", nargs=3, metavar=("FILE", "ORDER", "DATE"), help="compare ways to update from then")
    parser.add_argument("--second-last", action="store_true", help="never look at the last item, for tuning")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--serve", type=int, metavar="KEYS", help="serve this many random vectors, such as 5000000")
    args = parser.parse_args()
    if args.log or args.baskets:
        print("| Data | Method | Hit rate | NDCG | Coverage | Training, s | Evaluation, s |\n" + "|---" * 7 + "|")
    for path, order in args.log:
        quality(Path(path).stem, Sequences(path, order=order), "ITEMS", args)
    if args.baskets:
        quality(Path(args.baskets).stem, shuffled_baskets(args.baskets), "BASKETS", args)
    if args.daily:
        daily(*args.daily)
    if args.serve:
        serving(args.serve)


if __name__ == "__main__":
    main()
