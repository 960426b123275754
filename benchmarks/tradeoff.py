"""Quality against time: skip-gram at several numbers of epochs, for fastw2v and its peers."""

import argparse
import os

from hardware import describe_machine
from runs import train
from scoring import add_options, quality

RECOMMENDED = {"alpha": 0.05, "sample": 1e-4}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--peers", nargs="+", type=os.path.abspath, default=[], help="programs with word2vec.c's flags")
    parser.add_argument("--peer-epochs", type=int, nargs="+", default=[1, 2, 5])
    parser.add_argument("--workers", type=int, default=2)
    add_options(parser)
    args = parser.parse_args()
    plan = {
        "fastw2v, recommended": ("fastw2v", RECOMMENDED, (2, 5, 10, 20)),
        "fastw2v": ("fastw2v", {}, (1, 2, 5)),
        "gensim": ("gensim", {}, args.peer_epochs),
    } | {os.path.basename(path): (path, {}, args.peer_epochs) for path in args.peers}
    print(describe_machine())
    print("\n| Trainer | Epochs | Seconds | Analogies | Similarity | First set |\n" + "|---" * 6 + "|")
    for name, (trainer, settings, counts) in plan.items():
        for epochs in counts:
            run = train(trainer, args.corpus, settings | {"sg": 1, "epochs": epochs, "workers": args.workers})
            values = run.seconds, *quality(run.keys, run.vectors, args)
            print(f"| {name} | {epochs} |", *(f"{value:.1f} |" for value in values), flush=True)


if __name__ == "__main__":
    main()
