"""Word2vec's arithmetic in plain NumPy."""

import numpy as np


def logistic_loss(scores, labels):
    """The loss of each score, summed, and its slope."""
    return np.logaddexp(0, np.where(labels, -scores, scores)).sum(), 1 / (1 + np.exp(-scores)) - labels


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

    def __init__(self, inputs, outputs, nodes, links, noise, negative, softmax, alpha, frozen=False):
        self.inputs, self.outputs, self.nodes = (np.array(matrix, np.float64) for matrix in (inputs, outputs, nodes))
        self.links, self.noise, self.negative, self.softmax, self.alpha = links, iter(noise), negative, softmax, alpha
        self.loss, self.frozen = 0, frozen

    def step(self, inputs, outputs, rows, targets, labels, objective, changes):
        outputs = outputs.copy() if self.frozen else outputs
        self.loss += step(inputs, outputs, rows, targets, labels, self.alpha, objective, changes)

    def steps(self, inputs, rows, outputs, labelled, changes):
        for start in range(0, len(labelled), 6):
            targets, labels = map(list, zip(*labelled[start : start + 6]))
            self.step(inputs, outputs, rows, targets, labels, logistic_loss, changes)

    def predict(self, inputs, rows, centre, changes):
        if self.softmax:
            words = np.arange(len(self.outputs))
            labels = (words == centre).astype(int)
            self.step(inputs, self.outputs, rows, words, labels, softmax_loss, changes)
        if self.links is not None:
            self.steps(inputs, rows, self.nodes, tree_path(self.links, centre), changes)
        if self.negative:
            drawn = [next(self.noise) for _ in range(self.negative)]
            self.steps(inputs, rows, self.outputs, [(centre, 1)] + [(w, 0) for w in drawn if w != centre], changes)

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
