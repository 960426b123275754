"""Quality beside gensim on data that is not text: graph walks and shopping baskets."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from runs import add_reference_options, beside_gensim
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer, normalize

GRAPH = {"sg": 1, "vector_size": 128, "window": 10, "min_count": 0, "epochs": 1}
BASKETS = {"sg": 1, "vector_size": 64, "window": 20, "epochs": 10}


def write_walks(edge_file, path, per_node=20, length=40):
    edges = np.loadtxt(edge_file, dtype=np.int64)
    edges = np.unique(np.concatenate([edges, edges[:, ::-1]]), axis=0)
    nodes, first, degree = np.unique(edges[:, 0], return_index=True, return_counts=True)
    rng = np.random.default_rng(0)
    steps = [rng.permutation(np.tile(nodes, per_node))]
    while len(steps) < length:
        at = np.searchsorted(nodes, steps[-1])
        steps.append(edges[first[at] + rng.integers(degree[at]), 1])
    np.savetxt(path, np.transpose(steps), fmt="%d")


def node_f1(run, label_file):
    """Micro-F1 on half of the nodes. As in DeepWalk, a node gets as many labels as it really has."""
    rows = [line.split() for line in Path(label_file).read_text().splitlines()]
    index = {key: i for i, key in enumerate(run.keys)}
    x = run.vectors[[index[row[0]] for row in rows]]
    y = MultiLabelBinarizer().fit_transform([row[1:] for row in rows])
    known = np.random.default_rng(0).random(len(x)) < 0.5
    classifier = OneVsRestClassifier(LogisticRegression(max_iter=500)).fit(x[known], y[known])
    ranks = (-classifier.predict_proba(x[~known])).argsort(1).argsort(1)
    return 100 * f1_score(y[~known], ranks < y[~known].sum(1, keepdims=True), average="micro")


def split_baskets(basket_file, path):
    """Write nine baskets in ten to `path`, and return one pair of items from each of the others."""
    rng = np.random.default_rng(0)
    baskets = [rng.permutation(line.split()).tolist() for line in Path(basket_file).read_text().splitlines()]
    path.write_text("".join(" ".join(basket) + "\n" for i, basket in enumerate(baskets) if i % 10))
    return [basket[:2] for basket in baskets[::10] if len(basket) > 1]


def hit_rate(run, pairs, topn=20):
    """How often one item of a held-out basket is among the other's nearest neighbours."""
    index = {key: i for i, key in enumerate(run.keys)}
    asked, wanted = np.transpose([(index[a], index[b]) for a, b in pairs if a in index and b in index])
    unit = normalize(run.vectors)
    scores = unit[asked] @ unit.T
    each = np.arange(len(asked))
    scores[each, asked] = -1
    return 100 * np.mean((scores > scores[each, wanted, None]).sum(1) < topn)


def compare(name, corpus, settings, score, args):
    for sg, model in ((1, "skip-gram"), (0, "CBOW")):
        scores = [np.mean([score(run) for run in runs]) for runs in beside_gensim(corpus, settings | {"sg": sg}, args)]
        print(f"| {name}, {model} |", *(f"{value:.1f} |" for value in scores), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--graph", nargs=2, metavar=("EDGES", "LABELS"), help="`a b` lines; `node label...` lines")
    parser.add_argument("--baskets", help="one basket of item ids a line")
    add_reference_options(parser)
    args = parser.parse_args()
    print("| Task | fastw2v | gensim, iterable | gensim, corpus_file |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder) / "corpus.txt"
        if args.graph:
            write_walks(args.graph[0], corpus)
            compare("Node classification, micro-F1", corpus, GRAPH, lambda run: node_f1(run, args.graph[1]), args)
        if args.baskets:
            pairs = split_baskets(args.baskets, corpus)
            compare("Baskets, hit rate at 20", corpus, BASKETS, lambda run: hit_rate(run, pairs), args)


if __name__ == "__main__":
    main()
