"""Size against quality for FastText and plain vectors, with compress-fasttext beside each size."""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import mean, median

import numpy as np
from scipy.stats import spearmanr

from fastw2v import KeyedVectors
from fastw2v.formats.evaluation_sets import read_pairs
from fastw2v.support.rows import unit
from fastw2v.vectors.compression import size_in_bytes

SAMPLE, TOPN = 1000, 10


def asked(wv, sets):
    """The words whose vectors are scored: those of the sets, and a sample of all keys."""
    words = {word for pairs in sets for a, b, _ in pairs for word in (a, b)}
    return sorted(words | set(sample_of(wv)))


def sample_of(wv):
    return [wv.index_to_key[row] for row in np.random.default_rng(0).choice(len(wv), min(SAMPLE, len(wv)), False)]


def neighbours(wv, words, vectors):
    """Each word's nearest other keys, by the vector that the model gives it."""
    rows, _ = wv.most_similar_batch(np.array([vectors[word] for word in words]), TOPN + 1)
    return [[key for key in keys if key != word][:TOPN] for word, keys in zip(words, wv.keys_at(rows))]


def vectors_of(wv, words):
    """A word without a vector gets zeros, so every model is scored on all pairs."""
    return {word: wv[word] if word in wv else np.zeros(wv.vector_size, np.float32) for word in words}


def quality(wv, vectors, original, truth, sets):
    """Similarity and Rare Words as Spearman's correlation in percent, and the neighbours that are kept."""

    def correlation(pairs):
        cosines = [unit(vectors[a]) @ unit(vectors[b]) for a, b, _ in pairs]
        return 100 * spearmanr(cosines, [score for *_, score in pairs])[0]

    *usual, rare = map(correlation, sets)
    kept = [len(set(old) & set(new)) for old, new in zip(truth, neighbours(wv, sample_of(original), vectors))]
    return f"{len(wv):,} | {mean(usual):.1f} | {rare:.1f} | {mean(kept):.1f}"


def milliseconds(call, repeats):
    call()
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        call()
        times.append(time.perf_counter() - began)
    return 1000 * median(times)


def search_times(wv):
    """One query, and a batch of a thousand."""
    keys = sample_of(wv)
    queries, batch = iter(keys * 300), wv[keys]
    one = milliseconds(lambda: wv.most_similar([next(queries)]), 200)
    return f"{one:.2f} | {milliseconds(lambda: wv.most_similar_batch(batch), 3):.0f}"


def run_peer(args, wv, words, limits, folder):
    """For each limit, compress-fasttext's results. The model goes over as plain arrays, which any gensim takes."""
    np.savez(folder / "model.npz", vectors=wv.vectors, own=wv.vectors_vocab, ngrams=wv.vectors_ngrams)
    job = {"keys": wv.index_to_key, "counts": wv.expandos["count"].tolist(), "min_n": wv.min_n, "max_n": wv.max_n}
    (folder / "job.json").write_text(json.dumps(job | {"words": words, "limits": limits, "bits": args.peer_bits}))
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    subprocess.run([args.peer, Path(__file__).with_name("compress_peer.py"), folder], check=True, env=environment)
    for result in json.loads((folder / "results.json").read_text()):
        arrays, theirs = np.load(result["arrays"]), KeyedVectors(wv.vector_size)
        theirs.add_vectors(result["keys"], arrays["vectors"])
        yield result, theirs, dict(zip(words, arrays["asked"]))


def table(path, sizes, sets, args, folder):
    wv = KeyedVectors.load(path)
    words = asked(wv, sets)
    vectors = vectors_of(wv, words)
    truth = neighbours(wv, sample_of(wv), vectors)

    def line(name, size, other, own, seconds="", times=None):
        scores = quality(other, own, wv, truth, sets)
        print(f"| {name} | {size / 1e6:.1f} | {scores} | {seconds} | {times or search_times(other)} |", flush=True)

    print(f"\n{type(wv).__name__}\n\n| | MB | Words | Similarity | Rare Words | Neighbours | Making, s |", end="")
    print(f" One query, ms | 1,000 queries, ms |\n|{'---|' * 9}")
    wv.save(original := folder / "original")
    line("Original", original.stat().st_size, wv, vectors)
    line("Original, mapped", original.stat().st_size, KeyedVectors.load(original, "r"), vectors)
    for size in sizes:
        began = time.perf_counter()
        wv.compress(size).save(small := folder / f"small-{size}")
        seconds, other = time.perf_counter() - began, KeyedVectors.load(small, "r")
        line(f"`compress`, {size}", small.stat().st_size, other, vectors_of(other, words), f"{seconds:.1f}")
    if not hasattr(wv, "bucket"):
        for size in (size for size in sizes if size_in_bytes(size) < original.stat().st_size):
            first = wv.subset(wv.index_to_key[: len(wv) * size_in_bytes(size) // original.stat().st_size])
            first.save(small := folder / "first")
            line(f"The most frequent words, {size}", small.stat().st_size, first, vectors_of(first, words))
    elif args.peer:
        for result, theirs, own in run_peer(args, wv, words, list(map(size_in_bytes, args.peer_sizes)), folder):
            name = f"compress-fasttext, qdim={result['qdim']}"
            line(name, result["size"], theirs, own, f"{result['seconds']:.1f}", " | ")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", help="saved FastText or plain vectors")
    parser.add_argument("--pairs", nargs="+", required=True, help="similarity sets, whose scores are averaged")
    parser.add_argument("--rare", required=True, help="the Rare Words set")
    parser.add_argument("--sizes", nargs="+", default=["30MB", "10MB", "5MB", "3MB", "1MB"])
    parser.add_argument("--peer", help="the Python of an environment with compress-fasttext[full]")
    parser.add_argument("--peer-sizes", nargs="+", default=["10MB", "3MB"])
    parser.add_argument("--peer-bits", nargs="+", type=int, default=[4], help="bits a value, which set its qdim")
    args = parser.parse_args()
    sets = [read_pairs(path, "\t", "utf-8") for path in (*args.pairs, args.rare)]
    sets = [[(a.lower(), b.lower(), score) for a, b, score in pairs] for pairs in sets]
    for path in args.models:
        with tempfile.TemporaryDirectory() as folder:
            table(path, args.sizes, sets, args, Path(folder))


if __name__ == "__main__":
    main()
