import io
from itertools import combinations
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pytest

from fastw2v import plots
from fastw2v.cli import main

ODD = ["$5 or $\\x", "кот", "_<b>&"]


def test_labels_come_out_as_typed(wv):
    wv[ODD] = wv[["w1", "w2", "w3"]] + 0.1
    for figure in (
        plots.plot_words(wv, ODD),
        plots.plot_analogy(wv, *ODD),
        plots.plot_groups(wv, ODD[0], {ODD[2]: ODD[:2], "other": ["w1"]}),
    ):
        with mpl.rc_context({"svg.fonttype": "none"}):
            figure.savefig(svg := io.StringIO(), format="svg")
        assert all(f">{text}<" in svg.getvalue() for text in ("$5 or $\\x", "кот", "_&lt;b&gt;&amp;"))


@pytest.mark.filterwarnings("error")
def test_control_characters_are_shown_as_escapes(wv):
    keys = ["a\0\x1b--", "b\ud800\uffff", "c\t\r\n\x85"]
    wv[keys] = wv[["w1", "w2", "w3"]] + 0.1
    for figure in (
        plots.plot_words(wv, keys, topn=1),
        plots.plot_analogy(wv, *keys),
        plots.plot_groups(wv, keys[0], {keys[1]: np.array(keys[1:])}),
    ):
        for kind, fonts in (("png", "path"), ("pdf", "path"), ("svg", "path"), ("svg", "none")):
            with mpl.rc_context({"svg.fonttype": fonts}):
                figure.savefig(file := io.BytesIO(), format=kind)
            if kind == "svg":
                shown = "".join(ElementTree.fromstring(file.getvalue()).itertext())
        assert all(ascii(key)[1:-1] in shown for key in keys)


def test_map_keeps_topics_together_and_labels_apart(model):
    ax = plots.plot_words(model.wv, ["a1", "b1", "c1"], topn=8).axes[0]
    ax.figure.draw_without_rendering()
    labels = [text for text in ax.texts if text.get_text()]
    assert len(labels) == 27
    assert not any(a.get_window_extent().overlaps(b.get_window_extent()) for a, b in combinations(labels, 2))
    for label in labels:
        nearest = sorted(labels, key=lambda other: np.linalg.norm(np.subtract(other.xy, label.xy)))[1]
        assert nearest.get_text()[0] == label.get_text()[0]


def test_loss_and_groups_show_the_real_values(model):
    assert plots.plot_loss(model).axes[0].lines[0].get_ydata().tolist() == model.loss_history
    bars = plots.plot_groups(model.wv, "a1", {"a": ["a2"], "b": ["b2"]}).axes[0].patches
    assert [bar.get_width() for bar in bars] == [model.wv.similarity("a1", key) for key in ("a2", "b2")]


@pytest.mark.parametrize("words", ["a1 b1", "a1 -n 0", "a1 a2 b1 --analogy", "--loss", "a1 --group x=a2,a3 --group b1"])
def test_command(model, tmp_path, words):
    model.save(tmp_path / "m")
    assert main(["plot", str(tmp_path / "m"), *words.split(), "-o", str(tmp_path / "out.png")]) == 0
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")
