"""Draw the README's chart from the training table in docs/benchmarks.md."""

import re
from pathlib import Path

from matplotlib.figure import Figure

DOCS = Path(__file__).parent.parent / "docs"
OURS_THEN_GENSIM = r"^\| (.+?) \| fastw2v \| ([\d.]+) .*\n\| +\| gensim \| (\d+).*? \| ([\d.]+x) \|"

rows = re.findall(OURS_THEN_GENSIM, (DOCS / "benchmarks.md").read_text(), re.M)[:4]
labels, ours, theirs, ratios = zip(*rows)
ax = Figure((7, 2.9), dpi=130, layout="constrained").subplots()
peer = ax.barh([i - 0.2 for i in range(4)], list(map(float, theirs)), 0.38, color="#b0b0b0", label="gensim")
own = ax.barh([i + 0.2 for i in range(4)], list(map(float, ours)), 0.38, color="#0072b2", label="fastw2v")
ax.bar_label(peer, [f"{seconds} s" for seconds in theirs], padding=3)
ax.bar_label(own, [f"{seconds} s, {ratio}" for seconds, ratio in zip(ours, ratios)], padding=3)
ax.set_yticks(range(4), [re.sub("[`¹]", "", label).strip() for label in labels])
ax.set(xticks=[], title="17M tokens, 5 epochs, 2 cores")
ax.invert_yaxis()
ax.margins(x=0.12)
ax.spines[["top", "right", "bottom"]].set_visible(False)
ax.legend(frameon=False, loc="center right", bbox_to_anchor=(1, 0.36))
ax.figure.savefig(DOCS / "training.png")
