"""Draw the chart from the table in docs/benchmarks.md."""

import re
from pathlib import Path

from matplotlib.figure import Figure

DOCS = Path(__file__).parent.parent / "docs"


def table(heading):
    """The first table under a heading, without its header."""
    text = (DOCS / "benchmarks.md").read_text().split(f"## {heading}\n")[1]
    lines = re.search(r"(^\|.*\n)+", text, re.M)[0].splitlines()[2:]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]


def number(cell):
    return float(cell.split()[0])


def draw_times(rows):
    pairs = [(ours, rows[i + 1]) for i, ours in enumerate(rows) if ours[0]]
    places = range(len(pairs))
    ax = Figure((7, 4), dpi=130, layout="constrained").subplots()
    for side, name, colour in ((1, "gensim", "#b0b0b0"), (0, "fastw2v", "#0072b2")):
        seconds = [number(pair[side][2]) for pair in pairs]
        bars = ax.barh([i + 0.2 - 0.4 * side for i in places], seconds, 0.38, color=colour, label=name)
        labels = [f"{s:.0f} s" if side else f"{s} s, {theirs[3]}" for s, (_, theirs) in zip(seconds, pairs)]
        ax.bar_label(bars, labels, padding=3)
    ax.set_yticks(places, [ours[0].replace("`", "") for ours, _ in pairs])
    ax.set(xticks=[], title="17M tokens on 2 cores, whole calls")
    ax.invert_yaxis()
    ax.margins(x=0.14)
    ax.spines[["top", "right", "bottom"]].set_visible(False)
    ax.legend(frameon=False, loc="upper right")
    ax.figure.savefig(DOCS / "training.png")


draw_times([row for row in table("Training") if row[1] in ("fastw2v", "gensim")])
