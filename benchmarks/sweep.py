"""Settings and corpora far from the usual ones, beside gensim's `corpus_file` mode, to find the worst ratio."""

import argparse
import tempfile
from pathlib import Path
from statistics import median

import numpy as np
from hardware import describe_machine
from runs import train
from scoring import add_options, quality

# Each row's corpus, and its settings beside one epoch.
ROWS = {
    "usual": ("part", {}),
    "32 dimensions": ("part", {"vector_size": 32}),
    "1,000 dimensions": ("part", {"vector_size": 1000}),
    "window 2": ("part", {"window": 2}),
    "window 50": ("part", {"window": 50}),
    "1 negative": ("part", {"negative": 1}),
    "25 negatives": ("part", {"negative": 25}),
    "hierarchical softmax": ("part", {"hs": 1, "negative": 0}),
    "FastText": ("part", {"model": "FastText"}),
    "sentences of 3": ("triples", {}),
    "2M words": ("wide", {"min_count": 1}),
    "10,000 tokens": ("tiny", {"epochs": 5}),
    "ten times": ("tenfold", {}),
}


def write_corpus(kind, lines, path):
    if kind == "tiny":
        lines = lines[: np.searchsorted(np.cumsum([len(line.split()) for line in lines]), 10_000)]
    elif kind == "tenfold":
        lines = lines * 10
    elif kind == "triples":
        words = " ".join(lines).split()
        lines = [" ".join(words[start : start + 3]) for start in range(0, len(words), 3)]
    elif kind == "wide":
        # Each line is in one of many made-up dialects, which have no word in common.
        lines = [line.replace(" ", f" {number % 1200}:") for number, line in enumerate(lines)]
    path.write_text("\n".join(lines))


def cells(corpus, settings, args, scored):
    ours = [train("fastw2v", corpus, settings | {"seed": seed}) for seed in range(args.seeds)]
    theirs = train("gensim", corpus, settings)
    seconds = median(run.seconds for run in ours)
    scores = [f"{quality(run.keys, run.vectors, args)[1]:.1f}" for run in (ours[0], theirs) if scored]
    trips = f"{median(run.round_trip for run in ours):.0f} / {theirs.round_trip:.0f}"
    return f"{seconds:.2g} s, {theirs.seconds / seconds:.1f}x", " / ".join(scores), trips


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--megabytes", type=int, default=24, help="how much of the corpus to use")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--seeds", type=int, default=3, help="runs of fastw2v; gensim runs once")
    add_options(parser)
    args = parser.parse_args()
    with open(args.corpus) as file:
        lines = [line.rstrip() for line in file.readlines(args.megabytes * 10**6)]
    print(describe_machine(), end="\n\n")
    print("| Change | Skip-gram | Similarity | Round trip, ns | CBOW | Similarity | Round trip, ns |")
    print("|---" * 7 + "|")
    for row in args.rows:
        kind, changes = ROWS[row]
        with tempfile.TemporaryDirectory() as folder:
            write_corpus(kind, lines, corpus := Path(folder) / "corpus.txt")
            # The two lower the learning rate by different schedules, so it is held still to compare their quality.
            settings = {"epochs": 1, "min_alpha": 0.025, "workers": args.workers} | changes
            both = [cells(corpus, settings | {"sg": sg}, args, kind not in ("wide", "tiny")) for sg in (1, 0)]
        print("|", " | ".join([row, *both[0], *both[1]]), "|", flush=True)


if __name__ == "__main__":
    main()
