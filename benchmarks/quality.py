"""The scores of default settings on any text, beside gensim's in both of its input modes."""

import argparse

import numpy as np
from runs import add_reference_options, beside_gensim, train
from scoring import add_options, quality

from fastw2v import presets

ROWS = {
    "sg": {"sg": 1},
    "cbow": {},
    "sg-window-50": {"sg": 1, "window": 50, "epochs": 1},
    "cbow-window-50": {"window": 50, "epochs": 2},
    "sg-negative-1": {"sg": 1, "negative": 1},
    "cbow-negative-1": {"negative": 1},
    "sg-hs": {"sg": 1, "hs": 1, "negative": 0, "epochs": 2},
    "cbow-hs": {"hs": 1, "negative": 0},
}
PRESETS = {"quick": presets.QUICK, "text": presets.TEXT}


def cell(runs, args):
    return "{:.1f} / {:.1f} |".format(*np.mean([quality(run.keys, run.vectors, args)[:2] for run in runs], 0))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--rows", nargs="+", choices=[*ROWS, *PRESETS], default=["sg", "cbow"])
    add_reference_options(parser)
    add_options(parser)
    args = parser.parse_args()
    print("| Analogies / similarity | fastw2v | gensim, iterable | gensim, corpus_file |\n" + "|---" * 4 + "|")
    for row in args.rows:
        if row in PRESETS:
            settings = PRESETS[row] | {"workers": args.workers}
            groups = [[train("fastw2v", args.corpus, settings | {"seed": seed + 1}) for seed in range(args.seeds)]]
        else:
            groups = beside_gensim(args.corpus, ROWS[row], args)
        print(f"| {row} |", *(cell(runs, args) for runs in groups if runs), flush=True)


if __name__ == "__main__":
    main()
