"""The tree of hierarchical softmax.

For n words it is one array of 2n - 1 links, for the words and then for the inner nodes.
A link is 2 * parent + branch, or -1 at the root. Branch 0 is taken with chance sigmoid(score).
"""

import numpy as np

from .._native.kernel.tables import fill_huffman_links
from ..support.hints import Array


def build_tree(counts: Array) -> Array:
    """Ties fall as in word2vec.c and fastText, whose files hold the nodes' weights but not the tree."""
    words = len(counts)
    order = np.argsort(-counts, kind="stable")[::-1]
    weights, links = np.zeros((2, 2 * words - 1), np.int64)
    weights[:words] = np.maximum(counts[order], 1)  # zeros would make a chain
    fill_huffman_links(weights, links)
    links[order] = links[:words].copy()
    return links


def path_sums(links: Array, values: Array) -> Array:
    """For each word, the sum of the values of the links between it and the root."""
    words = (len(links) + 1) // 2
    above = np.append(np.where(links < 0, -1, words + links // 2), -1)  # -1 is a last place that adds nothing
    sums = np.append(np.where(links < 0, 0, values), 0)
    for _ in range(len(links).bit_length() + 1):
        if above.max() < 0:
            return sums[:words]
        sums, above = sums + sums[above], above[above]
    raise ValueError("the Huffman tree has a cycle")


def node_sums(links: Array, values: Array) -> Array:
    """For each node, the sum of the values of the words below it."""
    words = len(values)
    sums, rising = np.zeros(words), links[:words]
    while (below_root := rising >= 0).any():
        level = np.bincount(rising[below_root] // 2, values[below_root], words)
        sums += level
        nodes = np.flatnonzero(level)
        rising, values = links[words + nodes], level[nodes]
    return sums


def check_tree(links: Array, words: int) -> None:
    """The kernel follows links blindly."""
    if links.shape != (2 * words - 1,) or links.min() < -1 or links.max() >= 2 * (words - 1):
        raise ValueError(f"the Huffman tree does not fit {words} words")
    path_sums(links, links)


def extend_tree(links: Array, counts: Array) -> Array:
    """Add leaves for the words past the tree's last. Old nodes keep their numbers, so their weights still hold.

    Each new word shares a new node with one old word: a rare one that lies near the root.
    """
    while (old := (len(links) + 1) // 2) < len(counts):
        new = np.arange(old, min(2 * old, len(counts)))
        cost = counts[:old] + max(counts[new].mean(), 1) * path_sums(links, np.ones(len(links)))
        hosts = np.argsort(cost, kind="stable")[: len(new)]
        nodes = new - 1
        links = np.concatenate([links[:old], 2 * nodes + 1, links[old:], links[hosts]])
        links[hosts] = 2 * nodes
    return links


def word_log_chances(links: Array, node_scores: Array) -> Array:
    scores = node_scores[links // 2] * np.where(links % 2, -1.0, 1.0)
    return path_sums(links, -np.logaddexp(0, -scores))
