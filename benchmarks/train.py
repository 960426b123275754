"""Whole-call training time and quality beside gensim and other programs, on any corpus with one sentence a line.

gensim is timed in its fastest mode, `corpus_file`. quality.py sets the scores beside those of both its modes.
"""

import argparse
import os
from collections import defaultdict
from statistics import mean, median

from hardware import describe_machine
from runs import train
from scoring import add_options, quality, stability

SKIPGRAM = {"sg": 1, "vector_size": 100}
CBOW = {"sg": 0, "vector_size": 100}

# Each row's label, the settings of both libraries, and those of fastw2v alone.
ROWS = {
    "sg": ("Skip-gram, 100 dimensions", SKIPGRAM, {}),
    "sg300": ("Skip-gram, 300 dimensions", {"sg": 1, "vector_size": 300}, {}),
    "cbow": ("CBOW, 100 dimensions", CBOW, {}),
    "per-pair": ("Skip-gram, `per_pair=True`", SKIPGRAM, {"per_pair": True}),
    "avx2": ("Skip-gram, AVX2 build", SKIPGRAM, {"build": "avx2"}),
    "quick": ("`presets.QUICK`", SKIPGRAM, {}),
    "text": ("`presets.TEXT`", SKIPGRAM, {}),
    "lists": ("CBOW, on lists of strings", CBOW, {}),
    "cbow-hs": ("CBOW, hierarchical softmax", CBOW | {"hs": 1, "negative": 0}, {}),
}
COLUMNS = "Setting", "Trainer", "Seconds", "Ratio", "Round trip, ns", "Analogies", "Similarity", "Stability", "Peak MB"


def own_settings(row):
    # Each run's process imports this file again. At the top, this would fix the build and add to gensim's memory.
    from fastw2v import presets

    return {"quick": presets.QUICK, "text": presets.TEXT}.get(row, ROWS[row][2])


def print_row(label, name, runs, ours, args):
    seconds = [run.seconds for run in runs]
    spread = f" ({min(seconds):.1f} to {max(seconds):.1f})" if len(runs) > 1 else ""
    ratio = "" if runs is ours else f"{median(seconds) / median(run.seconds for run in ours):.1f}x"
    scores = [f"{mean(s):.1f}" for s in zip(*(quality(run.keys, run.vectors, args)[:2] for run in runs))]
    trips, peak = ", ".join(f"{run.round_trip:.0f}" for run in runs), max(run.peak_mb for run in runs)
    stable = f"{stability(runs):.2f}" if len(runs) > 1 else ""
    cells = label, name, f"{median(seconds):.1f}{spread}", ratio, trips, *scores, stable, f"{peak:.0f}"
    print("|", " | ".join(cells), "|", flush=True)


def measure(rows, mode, args):
    """Rows with the same shared settings, so that one set of the peers' runs is beside them all."""
    shared, runs = ROWS[rows[0]][1], defaultdict(list)
    programs = args.peers if "sg" in rows else []
    for seed in range(1, args.seeds + 1):
        settings = {**shared, "epochs": args.epochs, "workers": args.workers, "seed": seed}
        for row in rows:
            runs[row].append(train("fastw2v", args.corpus, settings | own_settings(row), mode))
        for peer in ["gensim", *programs] * (seed <= args.peer_runs):
            runs[peer].append(train(peer, args.corpus, settings, mode))
    for row in rows:
        label, ours = ROWS[row][0], runs[row]
        print_row(label, "fastw2v", ours, ours, args)
        for peer in ["gensim", *programs * (row == "sg")] * bool(args.peer_runs):
            print_row("", os.path.basename(peer), runs[peer], ours, args)
        if row in ("quick", "text") and args.peer_runs:  # A better setting must not pass for a faster trainer.
            run = train("gensim", args.corpus, settings | own_settings(row))
            print_row("", "gensim, same settings", [run], ours, args)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="an uncompressed text file, as gensim's corpus_file needs")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--peers", nargs="+", type=os.path.abspath, default=[], help="programs with word2vec.c's flags")
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--peer-runs", type=int, default=3, help="timed runs of each peer")
    add_options(parser)
    args = parser.parse_args()
    print(describe_machine(), end="\n\n")
    print("|", " | ".join(COLUMNS), "|\n" + "|---" * len(COLUMNS) + "|")
    groups = defaultdict(list)
    for row in args.rows:
        groups["lists" if row == "lists" else "file", *ROWS[row][1].items()].append(row)
    for (mode, *_), rows in groups.items():
        measure(rows, mode, args)


if __name__ == "__main__":
    main()
