"""Vectors for texts: the scores of a mean, SIF and `embed`, and the time for a million texts beside a gensim loop."""

import argparse
import json
import time
from functools import cache
from pathlib import Path
from statistics import median

import numpy as np
from gensim.test.utils import datapath
from gensim.utils import simple_preprocess
from hardware import describe_machine
from scipy import stats
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, normalize

from fastw2v import KeyedVectors, Tokenizer


def rows_of(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines() if line]


def sif_methods(wv):
    """Arora et al. (2017) with a = 0.001: the weights alone, and without the first direction of these very texts."""
    counts = wv.expandos["count"]
    weights = dict(zip(wv.index_to_key, 1e-3 / (1e-3 + counts / counts.sum())))

    @cache
    def weighted(texts):
        counter = CountVectorizer(analyzer=lambda text: filter(wv.__contains__, wv.tokenize(text)))
        shares = normalize(counter.fit_transform(texts), "l1")
        words = counter.get_feature_names_out().tolist()
        return shares @ (wv[words] * np.array([[weights.get(word, 1)] for word in words]))

    def whole(texts):
        vectors = weighted(tuple(texts))
        first = np.linalg.eigh(vectors.T @ vectors)[1][:, -1]
        return vectors - np.outer(vectors @ first, first)

    return {"SIF's weights": lambda texts: weighted(tuple(texts)), "SIF, fitted to these texts": whole}


def scores(vectors_of, sts, reviews, sparse=False):
    """Spearman on STS-B, Pearson on Lee, and accuracy on the IMDB reviews that two classifiers have not seen."""
    both = normalize(vectors_of([row[side] for side in ("sentence1", "sentence2") for row in sts]))
    found = [stats.spearmanr((both[: len(sts)] @ both[len(sts) :].T).diagonal(), [row["score"] for row in sts])[0]]
    lee = normalize(vectors_of(Path(datapath("lee.cor")).read_text(encoding="latin-1").splitlines()))
    pairs = np.triu_indices(lee.shape[0], 1)
    found.append(stats.pearsonr(np.ravel((lee @ lee.T)[pairs]), np.loadtxt(datapath("similarities0-1.txt"))[pairs])[0])
    vectors, labels = vectors_of([row["text"] for row in reviews]), [row["label"] for row in reviews]
    classifier = make_pipeline(None if sparse else StandardScaler(), LogisticRegression(max_iter=1000))
    found.append(classifier.fit(vectors[::2], labels[::2]).score(vectors[1::2], labels[1::2]))
    neighbours = KNeighborsClassifier(25, metric="cosine").fit(vectors[::2], labels[::2])
    found.append(neighbours.score(vectors[1::4], labels[1::4]))
    return " | ".join(f"{100 * score:.1f}" for score in found)


def report_quality(paths, sts, reviews):
    print("| Vectors | Method | STS-B | Lee | IMDB, linear | IMDB, neighbours |\n|---|---|---|---|---|---|")
    print(f"| None | TF-IDF of these texts | {scores(TfidfVectorizer().fit_transform, sts, reviews, sparse=True)} |")
    for path in paths:
        wv = KeyedVectors.load(path)
        methods = {"Mean": wv.get_mean_vectors, **sif_methods(wv), "`embed`": wv.embed}
        for name, method in methods.items():
            print(f"| {Path(path).name} | {name} | {scores(method, sts, reviews)} |", flush=True)
        del wv.expandos["count"]
        print(f"| {Path(path).name} | `embed` without counts | {scores(wv.embed, sts, reviews)} |", flush=True)


def short_texts(reviews, count):
    """Twelve words of a review each, as they were typed. Each round cuts the reviews at other places."""
    words = " ".join(row["text"] for row in reviews).split()
    starts = np.concatenate([np.arange(offset, len(words) - 12, 12) for offset in range(12)])
    return [" ".join(words[start : start + 12]) for start in np.resize(starts, count).tolist()]


def seconds(call, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return median(times)


def report_times(path, texts):
    wv, some = KeyedVectors.load(path), texts[: len(texts) // 50 + 1]
    theirs, tokenised = wv.to_gensim(), KeyedVectors.load(path)
    tokenised.preprocessing = {"tokenizer": Tokenizer().settings()}
    print(f"\n| {len(texts):,} raw texts of 12 words | Seconds | Microseconds a text |\n|---|---|---|")
    for name, call, count in (
        ("`embed`", lambda: wv.embed(texts), len(texts)),
        ("`embed`, with a saved tokeniser", lambda: tokenised.embed(texts), len(texts)),
        ("`get_mean_vectors`", lambda: wv.get_mean_vectors(texts), len(texts)),
        ("`embed` in a loop, from a fiftieth of the texts", lambda: [wv.embed(text) for text in some], len(some)),
        (
            "gensim's `get_mean_vector` in a loop, from a fiftieth",
            lambda: [theirs.get_mean_vector(simple_preprocess(text) or [""]) for text in some],
            len(some),
        ),
    ):
        each = seconds(call) / count
        print(f"| {name} | {each * len(texts):.1f} | {each * 1e6:.1f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", help="all are scored, and the first is timed")
    parser.add_argument("--sts", required=True, help="JSON Lines with sentence1, sentence2, score and split")
    parser.add_argument("--split", default="test")
    parser.add_argument("--imdb", required=True, help="JSON Lines with text and label")
    parser.add_argument("--texts", type=int, default=1_000_000, help="how many to time; 0 for none")
    args = parser.parse_args()
    reviews = rows_of(args.imdb)
    print(describe_machine(), end="\n\n")
    report_quality(args.models, [row for row in rows_of(args.sts) if row["split"] == args.split], reviews)
    if args.texts:
        report_times(args.models[0], short_texts(reviews, args.texts))


if __name__ == "__main__":
    main()
