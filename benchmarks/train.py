"""Whole-call training time and quality beside gensim, on any corpus with one sentence a line.

Time is set against gensim's fastest mode, `corpus_file`. Quality is set against its iterable mode,
whose learning rate falls as documented. gensim's own code scores both libraries.
"""

import argparse
from statistics import mean, median

from hardware import describe_machine
from runs import reference, train

ROWS = {
    "sg": ("Skip-gram, 100 dimensions", {"sg": 1, "vector_size": 100}, {}),
    "sg300": ("Skip-gram, 300 dimensions", {"sg": 1, "vector_size": 300}, {}),
    "cbow": ("CBOW, 100 dimensions", {"sg": 0, "vector_size": 100}, {}),
    "per-pair": ("Skip-gram, `per_pair=True`", {"sg": 1, "vector_size": 100}, {"per_pair": True}),
    "hs": ("Skip-gram, hierarchical softmax", {"sg": 1, "vector_size": 100, "hs": 1, "negative": 0}, {}),
    "cbow-hs": ("CBOW, hierarchical softmax", {"sg": 0, "vector_size": 100, "hs": 1, "negative": 0}, {}),
    "lists": ("Defaults, on lists of strings", {"sg": 0, "vector_size": 100}, {}),
}


def quality(run, args):
    from gensim.models import KeyedVectors  # not at the top, where it would count in each run's peak memory

    wv = KeyedVectors(run.vectors.shape[1])
    wv.add_vectors(run.keys, run.vectors)
    analogies = [wv.evaluate_word_analogies(path, restrict_vocab=30_000)[0] for path in args.analogies]
    return 100 * mean(analogies or [0]), 100 * mean(wv.evaluate_word_pairs(path)[1][0] for path in args.pairs)


def measure(row, args, gensim_seconds):
    label, shared, own = ROWS[row]
    mode = "lists" if row == "lists" else "file"
    times = gensim_seconds.setdefault((mode, *shared.items()), [])
    seconds, peaks, ours, theirs = [], [], [], []
    for seed in range(1, args.seeds + 1):
        settings = {**shared, "epochs": args.epochs, "workers": args.workers, "seed": seed}
        run = train("fastw2v", args.corpus, settings | own, mode)
        if len(times) < min(seed, args.gensim_runs):
            times.append(train("gensim", args.corpus, settings, mode).seconds)
        seconds.append(run.seconds)
        peaks.append(run.peak_mb)
        ours.append(quality(run, args))
        theirs.append(quality(reference(args.corpus, settings, args.cache), args))
    peer = median(times or [float("nan")])
    cells = [label, f"{median(seconds):.1f} ({min(seconds):.1f} to {max(seconds):.1f})", f"{peer:.0f}"]
    cells += [f"{peer / median(seconds):.1f}x"]
    cells += [f"{mean(a):.1f} / {mean(b):.1f}" for a, b in zip(zip(*ours), zip(*theirs))]
    print("|", " | ".join([*cells, f"{max(peaks):.0f}"]), "|", flush=True)


def main():
    from gensim.test.utils import datapath

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="an uncompressed text file, as gensim's corpus_file needs")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS)[:4])
    parser.add_argument("--analogies", nargs="*", default=[datapath("questions-words.txt")])
    parser.add_argument("--pairs", nargs="+", default=[datapath("wordsim353.tsv"), datapath("simlex999.txt")])
    parser.add_argument("--more-pairs", nargs="+", default=[], help="similarity sets beside the default two")
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--gensim-runs", type=int, default=3, help="timed runs of gensim for each row")
    parser.add_argument("--cache", default=".benchmark-cache", help="folder for gensim's reference vectors")
    args = parser.parse_args()
    args.pairs += args.more_pairs
    print(describe_machine(), end="\n\n")
    print(
        "| Setting | fastw2v, s | gensim, s | Ratio | Analogies, ours / gensim | Similarity, ours / gensim | Peak MB |"
    )
    print("|---" * 7 + "|")
    gensim_seconds = {}
    for row in args.rows:
        measure(row, args, gensim_seconds)


if __name__ == "__main__":
    main()
