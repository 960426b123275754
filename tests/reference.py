"""Word2vec's arithmetic in plain NumPy."""

import numpy as np


def logistic_loss(scores, labels):
    """The loss of each score, summed, and its slope."""
    return weighted_loss(scores, 2.0 * labels - 1)


def weighted_loss(scores, weights):
    """The same, where a true pair has a positive weight and noise a negative one."""
    losses = np.logaddexp(0, np.where(weights > 0, -scores, scores))
    return (np.abs(weights) * losses).sum(), np.abs(weights) * (1 / (1 + np.exp(-scores)) - (weights > 0))


def softmax_loss(scores, labels):
    chances = np.exp(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))
    return -np.log(chances[:, labels == 1]).sum(), chances - labels


def step(inputs, outputs, input_rows, output_rows, labels, alpha, objective=logistic_loss, changes=None):
    """All scores come first. Each input row then moves in turn, and the outputs move last."""
    weights = outputs[output_rows]
    loss, slopes = objective(inputs[input_rows] @ weights.T, np.array(labels))
    moves = np.zeros_like(weights)
    for row, slope in zip(input_rows, slopes):
        moves -= alpha * np.outer(slope, inputs[row])
        (inputs if changes is None else changes)[row] -= alpha * slope @ weights
    np.add.at(outputs, output_rows, moves)
    return loss


def windows(sentence, left, right):
    return [(sentence[max(0, i - left) : i] + sentence[i + 1 : i + 1 + right], word) for i, word in enumerate(sentence)]


def examples(sentences, left, right):
    return [window for sentence in sentences for window in windows(sentence, left, right) if window[0]]


def tree_path(links, word):
    words, path, link = (len(links) + 1) // 2, [], links[word]
    while link >= 0:
        path.append((link // 2, 1 - link % 2))
        link = links[words + link // 2]
    return path


class Model:
    """With `frozen`, the outputs and the nodes stay as they are."""

    slots = 6  # The output rows of one step. The fixture `kernel` sets this for each build.

    def __init__(self, inputs, outputs, nodes, links, noise, negative, softmax, alpha, frozen=False):
        self.inputs, self.outputs, self.nodes = (np.array(matrix, np.float64) for matrix in (inputs, outputs, nodes))
        self.links, self.noise, self.negative, self.softmax, self.alpha = links, iter(noise), negative, softmax, alpha
        self.loss, self.frozen = 0, frozen

    def step(self, inputs, outputs, rows, targets, labels, objective, changes):
        outputs = outputs.copy() if self.frozen else outputs
        self.loss += step(inputs, outputs, rows, targets, labels, self.alpha, objective, changes)

    def steps(self, inputs, rows, outputs, weighted, changes):
        """`weighted` has each output row with its weight, or with one for each input row."""
        for start in range(0, len(weighted), self.slots):
            targets, weights = zip(*weighted[start : start + self.slots])
            self.step(inputs, outputs, rows, list(targets), np.transpose(weights), weighted_loss, changes)

    def shared_steps(self, inputs, rows, centres, pairs, slots, noise_words, changes):
        """pairs[i, p] says whether row i predicts centre p. A noise word stands for those of all of a row's pairs."""
        weighted = [(centre, pairs[:, p]) for p, centre in enumerate(centres)]
        weighted += [(0, np.zeros(len(rows)))] * (slots - len(centres))
        for word in (next(self.noise) for _ in range(noise_words)):
            weighted.append((word, -(pairs @ (np.array(centres) != word)) * self.negative / noise_words))
        self.steps(inputs, rows, self.outputs, weighted, changes)

    def shared_windows(self, sentence, left, right, skipgram, mean, slots, noise_words):
        for first in range(0, len(sentence), slots):
            places = range(first, min(first + slots, len(sentence)))
            pairs = np.array(
                [[-left <= i - p <= right and i != p for p in places] for i in range(len(sentence))], float
            )
            rows, centres, pairs = (
                np.array(sentence)[pairs.any(1)],
                sentence[first : first + slots],
                pairs[pairs.any(1)],
            )
            for start in range(0, len(rows) if skipgram else 0, 16):
                part = slice(start, start + 16)
                self.shared_steps(self.inputs, rows[part], centres, pairs[part], slots, noise_words, None)
            if len(rows) and not skipgram:
                sizes = pairs.sum(0)
                shares = pairs / np.maximum(sizes, 1)
                hidden, changes = (
                    (shares if mean else pairs).T @ self.inputs[rows],
                    np.zeros((len(places), self.inputs.shape[1])),
                )
                self.shared_steps(
                    hidden, list(range(len(places))), centres, np.diag(sizes > 0) * 1.0, slots, noise_words, changes
                )
                np.add.at(self.inputs, rows, (pairs if mean else shares) @ changes)

    def predict(self, inputs, rows, centre, changes):
        if self.softmax:
            words = np.arange(len(self.outputs))
            labels = (words == centre).astype(int)
            self.step(inputs, self.outputs, rows, words, labels, softmax_loss, changes)
        if self.links is not None:
            self.steps(inputs, rows, self.nodes, [(n, 2 * y - 1) for n, y in tree_path(self.links, centre)], changes)
        if self.negative:
            drawn = [next(self.noise) for _ in range(self.negative)]
            self.steps(inputs, rows, self.outputs, [(centre, 1)] + [(w, -int(w != centre)) for w in drawn], changes)

    def skipgram(self, context, centre, tile, locks, inputs=None):
        inputs = self.inputs if inputs is None else inputs
        for start in range(0, len(context), tile):
            changes = np.zeros_like(inputs) if self.softmax or locks is not None else None
            self.predict(inputs, context[start : start + tile], centre, changes)
            if changes is not None:
                inputs += changes * (1 if locks is None else locks[:, None])

    def cbow(self, context, centre, mean, locks, documents=None, tags=(), tag_locks=None):
        members = [(self.inputs, row, locks) for row in context] + [(documents, row, tag_locks) for row in tags]
        hidden = sum(matrix[[row]] for matrix, row, _ in members) / (len(members) if mean else 1)
        change = np.zeros_like(hidden)
        self.predict(hidden, [0], centre, change)
        for matrix, row, factors in members:
            matrix[row] += change[0] / (1 if mean else len(members)) * (1 if factors is None else factors[row])
