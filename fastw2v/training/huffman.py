"""The tree of hierarchical softmax.

For n words it is one array of 2n - 1 links, for the words and then for the inner nodes.
A link is 2 * parent + branch, or -1 at the root. Branch 0 is taken with chance sigmoid(score).
"""

import numpy as np

from .._native.kernel.tables import fill_huffman_links
from ..support import tuning
from ..support.hints import Array


def build_tree(counts: Array) -> Array:
    """Ties fall as in word2vec.c and fastText, whose files hold the nodes' weights but not the tree."""
    words = len(counts)
    order = np.argsort(-counts, kind="stable")[::-1]
    weights, links = np.zeros((2, 2 * words - 1), np.int64)
    weights[:words] = np.maximum(counts[order], 1)  # Counts of zero would make the tree a chain.
    fill_huffman_links(weights, links)
    links[order] = links[:words].copy()
    return links


def path_sums(links: Array, values: Array) -> Array:
    """For each word, the sum of the values of the links between it and the root."""
    words = (len(links) + 1) // 2
    above = np.append(np.where(links < 0, -1, words + links // 2), -1)  # Index -1 is a last place that adds nothing.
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
    """Check a tree from a file, since the kernel follows links without checking them."""
    if links.shape != (2 * words - 1,) or links.min() < -1 or links.max() >= 2 * (words - 1):
        raise ValueError(f"the Huffman tree does not fit {words} words")
    path_sums(links, links)


def _depths(links: Array, words: Array) -> Array:
    depths, rising, count = np.zeros(len(words)), links[words], (len(links) + 1) // 2
    while (below_root := rising >= 0).any():
        depths += below_root
        rising = np.where(below_root, links[count + rising // 2], -1)
    return depths


def extend_tree(links: Array, counts: Array) -> Array:
    """Add leaves for the words past the tree's last. Old nodes keep their numbers, so their weights still hold.

    Each new word shares a new node with one old word: a rare one that lies near the root.
    """
    while (old := (len(links) + 1) // 2) < len(counts):
        new = np.arange(old, min(2 * old, len(counts)))
        candidates = np.arange(old - 1, -1, -max(old // (tuning.HOST_CANDIDATES * len(new)), 1))[::-1]
        cost = counts[candidates] + max(counts[new].mean(), 1) * _depths(links, candidates)
        hosts, nodes = candidates[np.argsort(cost, kind="stable")[: len(new)]], new - 1
        links = np.concatenate([links[:old], 2 * nodes + 1, links[old:], links[hosts]])
        links[hosts] = 2 * nodes
    return links


def prune_tree(links: Array, words: Array) -> tuple[Array, Array]:
    """The tree of some of its words, in that order, and the old number of each of its nodes.

    A node stays if it still has words under both branches. So no path changes but for the forks that are gone.
    """
    count = (len(links) + 1) // 2
    alive = np.zeros(count)
    alive[words] = 1
    children = links[np.append(alive, node_sums(links, alive)[: count - 1]) > 0]
    stays = np.bincount(children[children >= 0] // 2, minlength=count) == 2
    nodes = np.flatnonzero(stays)
    kept = links[np.append(words, count + nodes)]
    while (skipping := (kept >= 0) & ~stays[kept // 2]).any():
        kept[skipping] = links[count + kept[skipping] // 2]
    return np.where(kept < 0, -1, 2 * (np.cumsum(stays) - 1)[kept // 2] + kept % 2), nodes


def word_log_chances(links: Array, node_scores: Array) -> Array:
    scores = node_scores[links // 2] * np.where(links % 2, -1.0, 1.0)
    return path_sums(links, -np.logaddexp(0, -scores))
