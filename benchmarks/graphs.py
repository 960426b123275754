"""node2vec from an edge file to vectors, beside ensmallen and PecanPy with gensim: time and micro-F1.

Each run is a fresh process. The peers need an older Python, so they run in the one that --peers names.
The skip-gram of ensmallen 0.8.100 stops with an illegal instruction on a CPU without AVX-512. That of 0.8.94 runs.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np

P, Q, LENGTH, PER_NODE, SIZE, WINDOW, NEGATIVE = 0.5, 2, 80, 10, 128, 5, 5


def ours(edges, workers, seed, preset=False):
    from fastw2v import RandomWalks, Word2Vec, presets

    walks = RandomWalks(edges, LENGTH, PER_NODE, P, Q, seed=seed)
    settings = {"sg": 1, "vector_size": SIZE, "window": WINDOW, "negative": NEGATIVE, "epochs": 1}
    start = time.perf_counter()
    wv = Word2Vec(walks, **(presets.GRAPH if preset else settings), workers=workers, seed=seed).wv
    return time.perf_counter() - start, wv.index_to_key, wv.vectors


def ensmallen(edges, workers, seed):
    """By default its walks look at 100 neighbours only. It keeps its own learning rate: with ours it scores lower."""
    os.environ["RAYON_NUM_THREADS"] = str(workers)
    from ensmallen import Graph, models

    graph = Graph.from_csv(
        directed=False, edge_path=edges, edge_list_separator=" ", edge_list_header=False, verbose=False,
        sources_column_number=0, destinations_column_number=1,
    )  # fmt: skip
    model = models.SkipGram(
        embedding_size=SIZE, window_size=WINDOW, number_of_negative_samples=NEGATIVE, walk_length=LENGTH,
        iterations=PER_NODE, return_weight=1 / P, explore_weight=1 / Q, epochs=1, random_state=seed, verbose=False,
    )  # fmt: skip
    start = time.perf_counter()
    vectors = model.fit_transform(graph)[0]
    return time.perf_counter() - start, graph.get_node_names(), vectors


def pecanpy(edges, workers, seed):
    import numba
    from pecanpy.pecanpy import SparseOTF

    numba.set_num_threads(workers)
    graph = SparseOTF(P, Q, workers, random_state=seed)
    graph.read_edg(edges, weighted=False, directed=False, delimiter=" ")
    start = time.perf_counter()
    vectors = graph.embed(SIZE, PER_NODE, LENGTH, WINDOW, epochs=1)
    return time.perf_counter() - start, graph.nodes, vectors


TRAINERS = {
    "fastw2v": ours,
    "fastw2v, presets.GRAPH": lambda *arguments: ours(*arguments, preset=True),
    "ensmallen": ensmallen,
    "PecanPy with gensim": pecanpy,
}


def run(name, python, args, seed):
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "run.npz"
        subprocess.run([python, __file__, "--run", name, args.edges, str(args.workers), str(seed), output], check=True)
        return SimpleNamespace(**np.load(output))


def main():
    from items import node_f1

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("edges", help="`a b` lines")
    parser.add_argument("labels", help="`node label...` lines")
    parser.add_argument("--peers", metavar="PYTHON", help="a Python that has ensmallen, pecanpy and gensim")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--pecanpy-runs", type=int, default=1, help="each takes over a minute")
    args = parser.parse_args()
    print("| Walking and training | Seconds | Against fastw2v | Micro-F1 |\n|---|---|---|---|")
    medians = []
    for name in list(TRAINERS)[: None if args.peers else 2]:
        python = sys.executable if name.startswith("fastw2v") else args.peers
        count = args.pecanpy_runs if name.startswith("Pecan") else args.runs
        if runs := [run(name, python, args, seed) for seed in range(1, count + 1)]:
            medians.append(statistics.median(float(one.seconds) for one in runs))
            f1 = statistics.median(node_f1(one, args.labels) for one in runs)
            print(f"| {name} | {medians[-1]:.1f} | {medians[-1] / medians[0]:.1f} | {f1:.1f} |", flush=True)
    # With nothing to tell the nodes apart, the classifier gives each one the commonest labels.
    keys = [line.split()[0] for line in Path(args.labels).read_text().splitlines()]
    blank = SimpleNamespace(keys=keys, vectors=np.zeros((len(keys), 1)))
    print(f"| The commonest labels | | | {node_f1(blank, args.labels):.1f} |")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--run"]:
        name, edges, workers, seed, output = sys.argv[2:]
        seconds, keys, vectors = TRAINERS[name](edges, int(workers), int(seed))
        np.savez(output, seconds=seconds, keys=list(map(str, keys)), vectors=vectors)
    else:
        main()
