"""The quality of many workers' copied rows, on any machine: one thread plays all workers in turn.

Each hands in changes to a copy that it took a whole turn of the others ago, as it would with a core of its own.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from items import GRAPH, node_f1, write_walks
from runs import Run
from scoring import add_options, quality

from fastw2v import Word2Vec
from fastw2v._native.kernel.records import Objective, Sharing
from fastw2v.corpus.sources import encode
from fastw2v.training import plans


def interleaved(source, settings, workers, scale):
    """The model, how many words were copied, and the loss of its last tenth."""
    model, corpus = Word2Vec(workers=workers, **settings), encode(source, 2)
    model.build_vocab(corpus)
    learner, settings, total = model._learner(), model.settings, model.epochs * corpus.length
    lookup, noise = learner.lookup(corpus, model.wv.table.vocabulary.find(corpus.lexicon)), learner.noise()
    rows, shares = plans.text_shares(corpus, lookup)
    repeat_chance = max(noise.repeat_chance, np.square(shares / shares.sum()).sum())
    plan = plans.copy_plan(settings, plans.busiest(rows, shares), learner.links, total * scale)
    model.outputs.start(settings)
    arrays = {name: matrix.for_reading() for name, matrix in learner.matrices().items()}
    objective = Objective(noise=noise.table(total, 0), negative=settings.negative)
    orders = [plans.visiting_order(settings, corpus, 0, epoch) for epoch in range(model.epochs)]
    trainers = [learner.trainer(arrays, objective, Sharing(), order) for order in orders]
    steps = plans.Steps(settings, repeat_chance, plans.usual_context(settings, corpus), total, not settings.hs)
    copied = dict(zip(("inputs", "outputs", "nodes"), plan.copied))
    hot = [matrix[copied[name].start : copied[name].stop] for name, matrix in arrays.items()]
    copies, losses = [[part.copy() for part in hot] for _ in range(workers)], []
    size = int((plan.exchange_every if workers > 1 else 4096) / shares.sum())
    spans = [(epoch, start) for epoch in range(model.epochs) for start in range(0, corpus.length, size)]
    for turn, (epoch, start) in enumerate(spans):
        own, shared = copies[turn % workers], [part.copy() for part in hot]
        for part, values in zip(hot, own):
            part[:] = values
        alpha = model.alpha + (model.min_alpha - model.alpha) * turn / len(spans)
        shape, stop = steps.shape(alpha), min(start + size, corpus.length)
        losses.append(trainers[epoch].train(corpus.ids(), lookup, start, stop, 0, alpha, alpha, shape)[1:3])
        for part, values, before in zip(hot, own, shared):
            part[:] = values[:] = before + plan.share * (part - values)
    examples, loss = np.sum(losses[-len(losses) // 10 :], 0)
    return Run(0, 0, model.wv.index_to_key, model.wv.vectors), len(copied["inputs"]), loss / examples


def twelve_keys():
    """Three groups of four keys. One token in ten strays from its sentence's group."""
    rng = np.random.default_rng(0)
    ids = rng.integers(3, size=(100_000, 1)) * 4 + rng.integers(4, size=(100_000, 80))
    return np.where(rng.random(ids.shape) < 0.1, rng.integers(12, size=ids.shape), ids)


def grouped(run):
    unit = run.vectors / np.linalg.norm(run.vectors, axis=1, keepdims=True)
    groups = np.array(run.keys) // 4
    return 100 * np.mean(groups[np.argsort(-unit @ unit.T)[:, 1:4]] == groups[:, None])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--graph", nargs=2, metavar=("EDGES", "LABELS"), required=True)
    parser.add_argument("--workers", type=int, nargs="+", default=[1, 8, 64])
    parser.add_argument("--scale", type=int, default=1, help="copy as for a corpus this many times larger")
    add_options(parser)
    args = parser.parse_args()
    print("| Data | Workers | Copied words | Score | Loss |\n" + "|---" * 5 + "|")
    with tempfile.TemporaryDirectory() as folder:
        write_walks(args.graph[0], walks := Path(folder) / "walks.txt")

        def analogies(run):
            return quality(run.keys, run.vectors, args)[0]

        cases = {
            "Text, skip-gram": (args.corpus, {"sg": 1}, analogies),
            "Text, CBOW": (args.corpus, {}, analogies),
            "Text, CBOW and hs": (args.corpus, {"hs": 1, "negative": 0}, analogies),
            "Graph walks": (walks, GRAPH, lambda run: node_f1(run, args.graph[1])),
            "12 keys": (twelve_keys(), {"sg": 1, "sample": 0, "alpha": 0.05, "vector_size": 16}, grouped),
        }
        for name, (source, settings, score) in cases.items():
            for workers in args.workers:
                run, copied, loss = interleaved(source, settings, workers, args.scale)
                print(f"| {name} | {workers} | {copied} | {score(run):.1f} | {loss:.3f} |", flush=True)


if __name__ == "__main__":
    main()
