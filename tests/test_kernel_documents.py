"""The rows of document tags, in every build of the kernel, against NumPy."""

from itertools import pairwise

import numpy as np
import pytest
import reference
from test_kernel import KEEP_ALL, WORDS, make, random_rows, shape, stream

from fastw2v._native.kernel.records import Documents, Inputs, Objective

TAGS = [[0], [1], [2], [3, 0, 3], [], [4, 5]]
LENGTHS = [9, 1, 0, 6, 3, 1]
MODES = {
    "dbow": {"left": 0, "right": 0, "shrink": True},
    "dbow with words": {},
    "dbow hs": {"left": 0, "right": 0, "hs": True, "negative": 0},
    "dbow softmax": {"softmax": True, "negative": 0},
    "dm mean": {"skipgram": False},
    "dm sum": {"skipgram": False, "mean": False},
    "dm hs": {"skipgram": False, "hs": True},
}


def documents_of(rows, sentences, tags, **options):
    starts = np.cumsum([0, *(len(sentence) + 1 for sentence in sentences[:-1])])
    flat = np.array([tag for listed in tags for tag in listed], np.int32)
    return Documents(rows, starts, np.cumsum([0, *map(len, tags)]), flat, **options)


@pytest.mark.parametrize("size", [1, 16, 150])
@pytest.mark.parametrize("task", ["train", "infer", "locked tags", "frozen tags"])
@pytest.mark.parametrize("mode", MODES)
def test_documents_match_numpy(kernel, mode, task, size):
    rng = np.random.default_rng(size)
    sentences, rows = [rng.integers(WORDS, size=length).tolist() for length in LENGTHS], random_rows(rng, size, 6)
    tag_locks = np.arange(6, dtype=np.float32) % 3 / 2 if task == "locked tags" else None
    documents = documents_of(rows, sentences, TAGS, locks=tag_locks, frozen=task == "frozen tags")
    frozen = [Inputs, Objective] if task == "infer" else []
    trainer, matrices, options = make(kernel, size, rng, documents=documents, frozen=frozen, **MODES[mode])
    noise, expected, examples = np.zeros(999, np.uint32), rows.astype(np.float64), 0
    if options["negative"]:
        trainer.draw_noise(noise, 7, shape())
    objective = options["links"], noise, options["negative"], options["softmax"]
    model = reference.Model(*matrices, *objective, 0.05, bool(frozen))
    locks, tag_locks = np.zeros(WORDS) if frozen else None, np.zeros(6) if documents.frozen else tag_locks
    for sentence, tags in zip(sentences, TAGS):
        for context, centre in reference.windows(sentence, options["left"], options["right"]):
            if options["skipgram"]:
                model.skipgram(tags, centre, 16, tag_locks, expected)
                model.skipgram(context, centre, 16, locks)
            else:
                model.cbow(context, centre, options["mean"], locks, expected, tags, tag_locks)
            examples += len(tags) + len(context) if options["skipgram"] else 1
    ids = stream(sentences)
    result = trainer.train(ids, KEEP_ALL, 0, len(ids), 7, 0.05, 0.05, shape())
    assert result[:3] == (sum(LENGTHS), examples, pytest.approx(model.loss, rel=1e-4))
    np.testing.assert_allclose(rows, expected, atol=1e-4)
    np.testing.assert_allclose(matrices, [model.inputs, model.outputs, model.nodes], atol=1e-4)


@pytest.mark.parametrize("skipgram", [True, False])
@pytest.mark.parametrize("seed", range(5))
def test_sentences_keep_their_tags_wherever_chunks_are_cut(kernel, seed, skipgram):
    """Only the tags train, so the chunks must give the same bits as one call. Some sentences lose all their words."""
    rng = np.random.default_rng(seed)
    sentences = [rng.integers(WORDS, size=length).tolist() for length in rng.integers(7, size=60)]
    ids, lookup, start = stream(sentences), KEEP_ALL.copy(), random_rows(rng, 8, 60)
    lookup[1:, 1] = rng.choice([0, 2**30, 2**31], WORDS)
    results = []
    for cuts in [0, len(ids)], [0, *sorted(rng.integers(len(ids), size=80)), len(ids)]:
        documents = documents_of(start.copy(), sentences, [[i] for i in range(60)])
        options = {"documents": documents, "frozen": [Inputs, Objective], "skipgram": skipgram}
        trainer, _, _ = make(kernel, 8, np.random.default_rng(0), hs=True, negative=0, **options)
        for first, stop in pairwise(cuts):
            trainer.train(ids, lookup, first, stop, seed, 0.1, 0.1, shape())
        results.append(documents.rows)
    assert (results[0] != start).any()
    np.testing.assert_array_equal(*results)


@pytest.mark.parametrize("frozen", [[], [Inputs, Objective]], ids=["train", "infer"])
@pytest.mark.parametrize("skipgram", [True, False])
@pytest.mark.parametrize(("centres", "noise_words", "size"), [(2, 4, 7), (4, 8, 100)])
def test_the_words_of_a_document_share_a_step(kernel, centres, noise_words, size, skipgram, frozen):
    rng, steps = np.random.default_rng(size), shape(centres=centres, noise_words=noise_words)
    sentences, rows = [rng.integers(WORDS, size=length).tolist() for length in LENGTHS], random_rows(rng, size, 6)
    documents, noise, reach = documents_of(rows, sentences, TAGS), np.zeros(999, np.uint32), 0 if skipgram else 2
    options = {"skipgram": skipgram, "left": reach, "right": reach}
    trainer, matrices, _ = make(kernel, size, rng, documents=documents, frozen=frozen, **options)
    trainer.draw_noise(noise, 7, steps)
    model, expected = reference.Model(*matrices, None, noise, 5, False, 0.02, bool(frozen)), rows.astype(np.float64)
    for sentence, tags in zip(sentences, TAGS):
        windows = list(reference.windows(sentence, reach, reach))
        for first in range(0, len(sentence), centres):
            contexts, words = zip(*windows[first : first + centres])
            if skipgram and tags:
                model.shared_steps(expected, tags, words, np.ones((len(tags), len(words))), centres, noise_words, None)
            elif not skipgram:
                hidden = np.array([np.vstack([model.inputs[context], expected[tags]]).mean(0) for context in contexts])
                changes = np.zeros_like(hidden)
                model.shared_steps(
                    hidden, [*range(len(words))], words, np.eye(len(words)), centres, noise_words, changes
                )
                for context, change in zip(contexts, changes):
                    np.add.at(model.inputs, context, change * (not frozen))
                    np.add.at(expected, tags, change)
    ids = stream(sentences)
    assert trainer.train(ids, KEEP_ALL, 0, len(ids), 7, 0.02, 0.02, steps)[2] == pytest.approx(model.loss, rel=1e-4)
    np.testing.assert_allclose(rows, expected, atol=1e-4)
    np.testing.assert_allclose(matrices[:2], [model.inputs, model.outputs], atol=1e-4)


@pytest.mark.parametrize("hs", [False, True])
@pytest.mark.parametrize(("size", "padded"), [(1, True), (7, False), (20, True), (32, False)])
def test_concatenation_matches_numpy(kernel, size, padded, hs):
    rng, tags, locks = np.random.default_rng(size), [[i, 5 - i] for i in range(6)], np.arange(WORDS, dtype="f") % 3 / 2
    sentences = [rng.integers(WORDS, size=length).tolist() for length in LENGTHS]
    widths = size, 5 * size, 5 * size, size
    *matrices, rows = [random_rows(rng, width)[:, : None if padded else width].copy() for width in widths]
    documents, noise = documents_of(rows, sentences, tags, padding=3), np.zeros(999, np.uint32)
    trainer, _, options = make(
        kernel, size, rng, hs, matrices=matrices, documents=documents, skipgram=False, left=2, right=1, locks=locks
    )
    trainer.draw_noise(noise, 7, shape())
    cut = [matrix[:, :width] for matrix, width in zip(matrices, widths)]
    model, expected = reference.Model(*cut, options["links"], noise, 5, False, 0.02), rows[:, :size].astype(np.float64)
    for sentence, listed in zip(sentences, tags):
        for at, word in enumerate(sentence):
            context = [sentence[i] if 0 <= i < len(sentence) else 3 for i in (at - 2, at - 1, at + 1)]
            hidden = np.vstack([expected[listed], model.inputs[context]]).reshape(1, -1)
            model.predict(hidden, [0], word, change := np.zeros_like(hidden))
            np.add.at(expected, listed, change.reshape(5, size)[:2])
            np.add.at(model.inputs, context, change.reshape(5, size)[2:] * locks[context, None])
    ids = stream(sentences)
    assert trainer.train(ids, KEEP_ALL, 0, len(ids), 7, 0.02, 0.02, shape())[2] == pytest.approx(model.loss, rel=1e-4)
    for ours, theirs in zip([*cut, rows[:, :size]], [model.inputs, model.outputs, model.nodes, expected]):
        np.testing.assert_allclose(ours, theirs, atol=1e-4)
    assert not any(matrix[:, width:].any() for matrix, width in zip([*matrices, rows], widths))
