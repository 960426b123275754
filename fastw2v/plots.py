"""Pictures of word vectors. Each function draws on `ax`, or on a new figure, and returns the figure."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from .support.extras import require
from .support.hints import Array, Key
from .support.rows import unit

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#b8559a", "#b07c00", "#555555", "#7b52c9", "#2b9fb3")
CJK_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "PingFang SC", "Hiragino Sans", "Microsoft YaHei", "Malgun Gothic")


def _axes(ax: Any, size: tuple[float, float] = (8, 6)) -> Any:
    # A bare Figure needs no display, and leaves pyplot's state alone.
    ax = ax or require("matplotlib.figure", "plot").Figure(size, dpi=130, layout="constrained").subplots()
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _printable(key: Any) -> str:
    """A key as text. Characters that no font can draw, or that SVG forbids, are shown as Python escapes them."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", lambda found: ascii(found[0])[1:-1], str(key))


def _as_typed() -> dict[str, Any]:
    """Text settings under which $ is no formula, and Chinese finds a font if there is one."""
    installed = require("matplotlib.font_manager", "plot").get_font_names()
    fonts = [*require("matplotlib", "plot").rcParams["font.family"], *(font for font in CJK_FONTS if font in installed)]
    return {"parse_math": False, "usetex": False, "family": fonts}


def _label(ax: Any, points: Array, words: Sequence[Key], styles: Sequence[dict[str, Any]], lines: Any = ()) -> None:
    """Put each label at the nearest place around its point that covers no other label, point or line."""
    ax.margins(0.14)
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set_visible(False)
    ax.figure.draw_without_rendering()
    pixel, frame = ax.figure.dpi / 72, ax.get_window_extent().extents
    dots = ax.transData.transform(points)
    marks = ax.transData.transform(np.vstack([points, *(np.linspace(a, b, 60) for a, b in lines)]))
    # Boxes are rows of (left, bottom, right, top) in pixels. A label may go on eight sides, at six distances.
    taken = np.hstack([marks - 3 * pixel, marks + 3 * pixel])
    sides = np.array([side for side in product((1, -1, 0), (0, 1, -1)) if any(side)])
    for point, dot, word, style in zip(points, dots, words, styles):
        line = {"arrowstyle": "-", "color": "#bbbbbb", "linewidth": 0.6, "shrinkA": 0}
        text = ax.annotate(
            _printable(word),
            point,
            (0, 0),
            textcoords="offset points",
            ha="center",
            va="center",
            **style,
            **_as_typed(),
        )
        half = text.get_window_extent().size / 2 + pixel
        offsets = np.vstack([sides * (half + gap * pixel) for gap in (4, 12, 22, 34, 50, 70)])
        boxes = np.hstack([dot + offsets - half, dot + offsets + half])
        overlaps = np.minimum(boxes[:, None, 2:], taken[:, 2:]) - np.maximum(boxes[:, None, :2], taken[:, :2])
        outside = (boxes[:, :2] < frame[:2]).any(1) | (boxes[:, 2:] > frame[2:]).any(1)
        best = int(np.argmin(overlaps.clip(0).prod(2).sum(1) + 1e6 * outside))
        text.set_position(offsets[best] / pixel)
        text.set_in_layout(False)
        if best >= len(sides):  # A label that is not next to its point gets a line to it.
            ax.annotate("", point, (0.5, 0.5), textcoords=text, arrowprops=line | {"patchA": text}, zorder=1)
        taken = np.vstack([taken, boxes[best]])


def _flattened(vectors: Array) -> Array:
    """Two dimensions that keep the cosine distances as well as they can: PCA, refined by stress majorisation."""
    centred = vectors - vectors.mean(0)
    u, s, _ = np.linalg.svd(centred, full_matrices=False)
    points: Array = np.pad(u * s, ((0, 0), (0, 2)))[:, :2]
    wanted = (1 - vectors @ vectors.T).clip(0)
    for _ in range(100):
        gaps = points[:, None] - points
        points = (gaps * (wanted / np.linalg.norm(gaps, axis=2).clip(1e-9))[..., None]).mean(1)
    return points


def plot_words(wv: Any, words: Iterable[Key], topn: int = 6, ax: Any = None, restrict_vocab: int | None = None) -> Any:
    """Draw a map of some words and their neighbours, in which near means similar.

    Parameters
    ----------
    wv : KeyedVectors
        The vectors.
    words : str, or iterable of keys
        The words to show. Each gets a colour, which its neighbours share.
    topn : int, default 6
        How many neighbours of each word to show.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default there is a new figure.
    restrict_vocab : int, optional
        Take neighbours only from this many first keys, which are the most frequent.

    Returns
    -------
    matplotlib.figure.Figure
        The figure that holds the picture.

    Raises
    ------
    KeyError
        If a word has no vector.
    ValueError
        If no word is given.
    ImportError
        If matplotlib is not installed.
    """
    chosen = list(dict.fromkeys([words] if isinstance(words, str) else words))
    if not chosen:
        raise ValueError("give at least one word to plot")
    groups = {word: group for group, word in enumerate(chosen)}
    for group, word in enumerate(chosen):
        groups = {key: group for key, _ in wv.most_similar([word], topn=topn, restrict_vocab=restrict_vocab)} | groups
    keys = chosen + [key for key in groups if key not in chosen]
    points, colours = _flattened(unit(wv[keys], np.float64)), [COLOURS[groups[key] % len(COLOURS)] for key in keys]
    ax = _axes(ax)
    ax.scatter(*points.T, s=[45 if key in chosen else 12 for key in keys], c=colours)
    sizes = [{"fontsize": 12, "fontweight": "bold"} if key in chosen else {"fontsize": 9} for key in keys]
    _label(ax, points, keys, [size | {"color": colour} for size, colour in zip(sizes, colours)])
    return ax.figure


def plot_analogy(wv: Any, a: Key, b: Key, c: Key, ax: Any = None, restrict_vocab: int | None = None) -> Any:
    """Draw an analogy. The arrow from a to b is repeated from c, and ends near the answer.

    Parameters
    ----------
    wv : KeyedVectors
        The vectors.
    a, b, c : key
        The question: a is to b as c is to what?
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default there is a new figure.
    restrict_vocab : int, optional
        Take the answer only from this many first keys, which are the most frequent.

    Returns
    -------
    matplotlib.figure.Figure
        The figure that holds the picture.

    Raises
    ------
    KeyError
        If a word has no vector.
    ValueError
        If no other key can be the answer.
    ImportError
        If matplotlib is not installed.
    """
    if not (found := wv.most_similar([b, c], [a], topn=1, restrict_vocab=restrict_vocab)):
        raise ValueError("there is no answer to draw, since the words of the question are the only keys to search")
    [(answer, score)] = found
    vectors = unit(wv[[a, b, c, answer]], np.float64)
    # Project on the plane through a, b and c, with b to the right of a and c above it.
    plane = np.linalg.qr((vectors[1:3] - vectors[0]).T)[0]
    points = np.pad((vectors - vectors[0]) @ plane, ((0, 0), (0, 1)))[:, :2]
    points *= np.where(points[[1, 2], [0, 1]] < 0, -1, 1)
    tip = points[2] + points[1]
    ax = _axes(ax, (7, 5))
    ax.scatter(*points.T, c=[COLOURS[0]] * 3 + [COLOURS[1]], zorder=3)
    ax.scatter(*tip, marker="x", c=COLOURS[5])
    for start, end, dashes in ((points[0], points[1], "-"), (points[2], tip, "--")):
        ax.annotate(
            "",
            end,
            start,
            arrowprops={"arrowstyle": "-|>", "color": COLOURS[5], "linestyle": dashes, "shrinkA": 6, "shrinkB": 6},
        )
    formula = f"{b} − {a} + {c}"
    ax.set_title(_printable(f"{formula} ≈ {answer} (cosine {score:.2f})"), **_as_typed())
    styles = [{"fontsize": 13, "color": colour} for colour in (*[COLOURS[0]] * 3, COLOURS[1], COLOURS[5])]
    _label(ax, np.vstack([points, tip]), [a, b, c, answer, formula], styles, [(points[0], points[1]), (points[2], tip)])
    return ax.figure


def plot_loss(model: Any, ax: Any = None) -> Any:
    """Draw the mean loss of each epoch.

    Parameters
    ----------
    model : Word2Vec, FastText or GloVe
        A model that fastw2v trained.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default there is a new figure.

    Returns
    -------
    matplotlib.figure.Figure
        The figure that holds the picture.

    Raises
    ------
    ValueError
        If the model has no `loss_history`.
    ImportError
        If matplotlib is not installed.
    """
    losses = getattr(model, "loss_history", None)
    if not losses:
        raise ValueError("there is no loss to plot: it needs a Word2Vec, FastText or GloVe model that fastw2v trained")
    ax = _axes(ax, (6, 4))
    ax.plot(range(1, len(losses) + 1), losses, marker="o" if len(losses) < 50 else None, color=COLOURS[0])
    ax.set(xlabel="Epoch", ylabel="Mean loss")
    ax.xaxis.get_major_locator().set_params(integer=True)
    return ax.figure


def plot_groups(wv: Any, word: Key, groups: Mapping[str, Sequence[Key]], ax: Any = None) -> Any:
    """Draw bars for one word's similarity to groups of words, as for the senses of `bank`.

    Parameters
    ----------
    wv : KeyedVectors
        The vectors.
    word : key
        The word to compare.
    groups : mapping of str to sequence of keys
        Each group's name in the legend, and its words.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default there is a new figure.

    Returns
    -------
    matplotlib.figure.Figure
        The figure that holds the picture.

    Raises
    ------
    KeyError
        If a word has no vector.
    ValueError
        If there is no group, or one is empty.
    ImportError
        If matplotlib is not installed.
    """
    if not groups or not all(map(len, groups.values())):
        raise ValueError("give at least one group, and at least one word in each")
    ax, labels, handles = _axes(ax, (7, 1.5 + 0.3 * sum(map(len, groups.values())))), list[str](), []
    for number, members in enumerate(groups.values()):
        scores = sorted(((float(wv.similarity(word, key)), _printable(key)) for key in members), reverse=True)
        places = np.arange(len(scores)) + len(labels)
        handles.append(ax.barh(places, [score for score, _ in scores], color=COLOURS[number % len(COLOURS)]))
        ax.bar_label(handles[-1], fmt="%.2f", padding=3, fontsize=8)
        labels += [key for _, key in scores]
    ax.set_yticks(range(len(labels)), labels, **_as_typed())
    ax.invert_yaxis()
    ax.margins(x=0.1)
    ax.set_xlabel(f"Cosine with {_printable(word)}", **_as_typed())
    legend = ax.legend(handles, [""] * len(groups), frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    for text, name in zip(legend.get_texts(), groups):  # `legend` itself would hide a name that starts with _.
        text.set(text=_printable(name), **_as_typed())
    return ax.figure
