"""KeyedVectors beside gensim's, and batches beside faiss, with the answers compared."""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import median

import faiss
import numpy as np
from gensim.models import KeyedVectors as Theirs
from gensim.test.utils import datapath
from hardware import describe_machine

from fastw2v import KeyedVectors


def make_vectors(seed_file, count, size):
    """Real vectors, turned into `size` dimensions. Rows past the real ones are noisy blends of two."""
    real = KeyedVectors.load(seed_file)
    rng = np.random.default_rng(0)
    base = real.vectors
    if base.shape[1] != size:
        base = base @ rng.standard_normal((base.shape[1], size), np.float32) / np.float32(size**0.5)
    extra = max(0, count - len(base))
    blends = (base[rng.integers(len(base), size=extra)] + base[rng.integers(len(base), size=extra)]) / 2
    blends += rng.standard_normal(blends.shape, np.float32) * base.std() / 2
    wv = KeyedVectors(size)
    wv.add_vectors([*real.index_to_key[:count], *(f"key{i}" for i in range(extra))], np.vstack([base[:count], blends]))
    return wv


def race(job, ours, theirs, repeats, same=None, per=1):
    times, results = ([], []), [None, None]
    for _ in range(repeats):
        for side, call in enumerate((ours, theirs)):
            results[side] = None
            time.sleep(0.3)  # BLAS threads spin for a while after a call
            start = time.perf_counter()
            results[side] = call()
            times[side].append((time.perf_counter() - start) / per)
    a, b = map(median, times)
    scale, unit = next(
        (scale, unit) for scale, unit in ((1, "s"), (1e3, "ms"), (1e6, "µs")) if b * scale >= 1 or scale > 1e3
    )
    agree = f"{np.mean(same(*results)):.2%}" if same else ""
    print(f"| {job} | {a * scale:.3g} {unit} | {b * scale:.3g} {unit} | {b / a:.1f}x | {agree} |", flush=True)


def same_vectors(a, b):
    return a.index_to_key == b.index_to_key and np.array_equal(a.vectors, b.vectors)


def same_keys(a, b):
    return [x[0] == y[0] for ours, theirs in zip(a, b) for x, y in zip(ours, theirs)]


def files(ours, theirs, folder, repeats):
    a, b = str(folder / "ours"), str(folder / "theirs")
    race("Save text", lambda: ours.save_word2vec_format(a), lambda: theirs.save_word2vec_format(b), repeats)
    race(
        "Load text",
        lambda: KeyedVectors.load_word2vec_format(b),
        lambda: Theirs.load_word2vec_format(a),
        repeats,
        lambda x, y: same_vectors(x, y) and same_vectors(x, ours),
    )
    ours.save_word2vec_format(a, binary=True)
    loads = [lambda kind=kind: kind.load_word2vec_format(a, binary=True) for kind in (KeyedVectors, Theirs)]
    race("Load binary", *loads, 3, same_vectors)
    ours.save(a)
    theirs.save(b)
    key = ours.index_to_key[5]
    race(
        "Open a mapped file, and look up a key",
        lambda: KeyedVectors.load(a, mmap="r")[key],
        lambda: Theirs.load(b, mmap="r")[key],
        5,
        np.equal,
    )
    return KeyedVectors.load(a, mmap="r"), Theirs.load(b, mmap="r")


def queries(ours, theirs, mapped, repeats):
    keys = [ours.index_to_key[row] for row in np.random.default_rng(1).integers(50_000, size=2000) % len(ours)]
    for name, pair in (("writable", (ours, theirs)), ("read-only", mapped)):
        loops = [lambda wv=wv: [wv.most_similar(key) for key in keys[:50]] for wv in pair]
        race(f"`most_similar`, {name}", *loops, 7, same_keys, per=50)
    race(
        "2,000 queries, against gensim's loop",
        lambda: ours.most_similar_batch(keys),
        lambda: [theirs.most_similar(key) for key in keys],
        repeats,
        lambda a, b: a[0] == [[ours.key_to_index[key] for key, _ in hits] for hits in b],
    )
    index, vectors = faiss.IndexFlatIP(ours.vector_size), ours[keys]
    index.add(ours.get_normed_vectors())
    batches = lambda: ours.most_similar_batch(vectors), lambda: index.search(vectors, 10)
    race("2,000 queries, against faiss", *batches, 3, lambda a, b: a[0] == b[1])
    questions = datapath("questions-words.txt")
    scores = [lambda wv=wv: wv.evaluate_word_analogies(questions)[0] for wv in (ours, theirs)]
    race("The Google analogies", *scores, repeats, np.equal)
    race("`wv[key]`", *[lambda wv=wv: [wv[key] for key in keys] for wv in (ours, theirs)], 5, np.equal, len(keys))
    loops = [lambda wv=wv: [wv.similarity(key, keys[0]) for key in keys] for wv in (ours, theirs)]
    race("`similarity`", *loops, 5, lambda a, b: np.isclose(a, b, atol=1e-6), len(keys))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a trained English model, whose vectors seed the larger ones")
    parser.add_argument("--shapes", nargs="+", default=["200000x300", "2000000x100"])
    parser.add_argument("--repeats", type=int, default=3, help="for the jobs that take gensim over ten seconds")
    args = parser.parse_args()
    print(describe_machine())
    for shape in args.shapes:
        print(f"\n| {shape} | fastw2v | Peer | Ratio | Same answers |\n|---|---|---|---|---|")
        ours = make_vectors(args.model, *map(int, shape.split("x")))
        theirs = ours.to_gensim()
        with tempfile.TemporaryDirectory() as folder:
            queries(ours, theirs, files(ours, theirs, Path(folder), args.repeats), args.repeats)


if __name__ == "__main__":
    main()
