"""Doc2Vec beside gensim's, and all ways from a text to a vector beside TF-IDF."""

import argparse
import time

import numpy as np
import pandas as pd
from gensim.models import doc2vec as gensim
from hardware import describe_machine
from scipy.stats import spearmanr
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegressionCV
from sklearn.preprocessing import normalize

import fastw2v

MODES = {
    "PV-DBOW": {"dm": 0},
    "PV-DM": {"dm": 1},
    "PV-DBOW with words": {"dm": 0, "dbow_words": 1},
    "PV-DM, concatenated": {"dm_concat": 1, "window": 2},
    "PV-DBOW, hs": {"dm": 0, "hs": 1, "negative": 0},
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("reviews", help="JSON Lines with text and label")
parser.add_argument("pairs", help="JSON Lines with sentence1, sentence2, score and split")
parser.add_argument("--modes", nargs="*", choices=MODES, default=list(MODES)[:2])
parser.add_argument(
    "--vectors", nargs="*", help="also score TF-IDF, LSA, and embed with the reviews' vectors and these"
)
parser.add_argument("--runs", type=int, default=3)
parser.add_argument("--peer-runs", type=int, default=1)
parser.add_argument("--workers", type=int, default=2)
args = parser.parse_args()

reviews, pairs = pd.read_json(args.reviews, lines=True), pd.read_json(args.pairs, lines=True).query("split == 'test'")
texts, firsts, seconds = (
    [*map(fastw2v.tokenize, column)] for column in (reviews.text, pairs.sentence1, pairs.sentence2)
)
known, unknown = np.array_split(np.random.default_rng(0).permutation(len(texts)), 2)
labels, sample = reviews.label.to_numpy(), [texts[i] for i in unknown[:2500]]


def timed(function, *arguments, **options):
    began = time.perf_counter()
    result = function(*arguments, **options)
    return result, time.perf_counter() - began


def classifier(vectors):
    options = {"scoring": "accuracy"}
    return LogisticRegressionCV(alphas=[1, 0.1, 0.01], cv=2, max_iter=300, **options).fit(
        normalize(vectors[known]), labels[known]
    )


def accuracy(model, vectors):
    return 100 * model.score(normalize(vectors), labels[unknown[: vectors.shape[0]]])


def similarity(encode):
    cosines = normalize(encode(firsts)) @ normalize(encode(seconds)).T
    return 100 * spearmanr(cosines.diagonal(), pairs.score)[0]


def measure(library, settings, seed):
    documents = [library.TaggedDocument(words, [i]) for i, words in enumerate(texts)]
    model, training = timed(library.Doc2Vec, documents, min_count=2, workers=args.workers, seed=seed, **settings)
    infer = getattr(model, "infer_vectors", lambda some: np.array([*map(model.infer_vector, some)]))
    inferred, inferring = timed(infer, sample)
    singly = timed(list, map(model.infer_vector, sample[:500]))[1]
    fitted = classifier(model.dv.vectors)
    scores = accuracy(fitted, model.dv.vectors[unknown]), accuracy(fitted, inferred), similarity(infer)
    return training, len(sample) / inferring, 500 / singly, *scores


print(describe_machine())
print(
    "| Mode | Library | Training, s | Inferred a second | One by one | IMDB | Inferred | STS-B |\n" + "|---" * 8 + "|"
)
for mode in args.modes:
    for library, runs in ((gensim, args.peer_runs), (fastw2v, args.runs)):
        if runs:
            row = np.median([measure(library, MODES[mode], seed) for seed in range(1, runs + 1)], 0)
            print(
                f"| {mode} | {library.__name__.partition('.')[0]} |", *(f"{value:.2f} |" for value in row), flush=True
            )


def report(name, encode):
    vectors = encode(texts)
    print(f"| {name} | {accuracy(classifier(vectors), vectors[unknown]):.1f} | {similarity(encode):.1f} |", flush=True)


if args.vectors is not None:
    print("\n| Method | IMDB | STS-B |\n|---|---|---|")
    report("TF-IDF", TfidfVectorizer(analyzer=list, sublinear_tf=True).fit(texts).transform)
    report("LSA", fastw2v.LSA(texts, min_count=2).transform)
    own = fastw2v.Word2Vec(texts, min_count=2, **fastw2v.presets.TEXT).wv
    for name, wv in [("the reviews", own), *((path, fastw2v.KeyedVectors.load(path)) for path in args.vectors)]:
        report(f"Mean, {name}", wv.get_mean_vectors)
        report(f"embed, {name}", wv.embed)
