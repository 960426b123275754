"""Quality against time: skip-gram at several numbers of epochs, for fastw2v and its peers, as a table and a chart."""

import argparse
import os

from hardware import describe_machine
from runs import train
from scoring import add_options, quality

RECOMMENDED = {"alpha": 0.05, "sample": 1e-4}
RECOMMENDED_EPOCHS = 10


def draw(lines, path):
    from matplotlib.figure import Figure

    figure = Figure((8, 3.4), dpi=130, layout="constrained")
    for ax, column, title in zip(figure.subplots(1, 2), (1, 3), ("Analogies, %", "WordSim-353")):
        for name, points in lines.items():
            ax.plot([point[0] for point in points], [point[column] for point in points], "o-", markersize=4, label=name)
        ax.set(xscale="log", xlabel="Seconds", title=title)
        ax.xaxis.set_major_formatter("{x:g}")
        ax.spines[["top", "right"]].set_visible(False)
    figure.legend(*ax.get_legend_handles_labels(), frameon=False, loc="outside lower center", ncols=len(lines))
    figure.savefig(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--peers", nargs="+", type=os.path.abspath, default=[], help="programs with word2vec.c's flags")
    parser.add_argument("--chart", help="where to save it")
    parser.add_argument("--workers", type=int, default=2)
    add_options(parser)
    args = parser.parse_args()
    plan = {
        "fastw2v, recommended": ("fastw2v", RECOMMENDED, (2, 5, RECOMMENDED_EPOCHS, 20)),
        "fastw2v": ("fastw2v", {}, (1, 2, 5, 10)),
        "gensim": ("gensim", {}, (1, 2, 5)),
    } | {os.path.basename(path): (path, {}, (1, 2, 5)) for path in args.peers}
    print(describe_machine())
    print("\n| Trainer | Epochs | Seconds | Analogies | Similarity | First set |\n" + "|---" * 6 + "|")
    lines = {name: [] for name in plan}
    for name, (trainer, settings, counts) in plan.items():
        for epochs in counts:
            run = train(trainer, args.corpus, settings | {"sg": 1, "epochs": epochs, "workers": args.workers})
            lines[name].append((run.seconds, *quality(run.keys, run.vectors, args)))
            print(f"| {name} | {epochs} |", *(f"{value:.1f} |" for value in lines[name][-1]), flush=True)
    if args.chart:
        draw(lines, args.chart)


if __name__ == "__main__":
    main()
