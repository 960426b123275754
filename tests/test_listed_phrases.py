"""A phrase that is listed is joined, at a cost that follows the text."""

import io
import pickle
from itertools import pairwise

import numpy as np
import pytest

from fastw2v import FrozenPhrases, Phrases
from fastw2v.formats.native import Contents
from fastw2v.phrases import joining, original_scorer

DELIMITERS = ["_", " ", "", "__", "<>", "-x-"]


def awkward_model(seed, delimiter):
    """Its words and connectors hold the delimiter, or part of it."""
    rng = np.random.default_rng(seed)
    connectors = ["of", f"of{delimiter}the", f"in{delimiter}a", *["the"] * (seed % 2)]
    words = [*"abc", "the", "é猫", "\ud800", f"a{delimiter}b", f"c{delimiter[:1]}", f"{delimiter[-1:]}b", *connectors]
    corpus = [[words[i] for i in rng.integers(len(words), size=rng.integers(9))] for _ in range(300)]
    return Phrases(corpus, min_count=1, threshold=0.3, delimiter=delimiter, connector_words=connectors), corpus


def with_copies(model):
    model.save(file := io.BytesIO())
    return model, type(model).load(io.BytesIO(file.getvalue())), pickle.loads(pickle.dumps(model))


def reference(model, sentence):
    """Greedy joining, straight from the counts."""
    tokens, done, counts = [], 0, model.vocab
    for a, b in pairwise(i for i, word in enumerate(sentence) if word not in model.connector_words):
        text = model.delimiter.join(sentence[a : b + 1])
        found = (counts.get(key, 0) for key in (sentence[a], sentence[b], text))
        if a >= done and original_scorer(*found, len(counts), model.min_count, 0) > model.threshold:
            tokens, done = [*tokens, *sentence[done:a], text], b + 1
    return tokens + sentence[done:]


@pytest.fixture(params=[-(10**9), 10**9], ids=["looked up", "indexed"])
def either_way(request, monkeypatch):
    monkeypatch.setattr("fastw2v.support.tuning.LOOKUP_OVERHEAD", request.param)


@pytest.mark.parametrize("delimiter", DELIMITERS)
@pytest.mark.parametrize("seed", range(2))
def test_every_learnt_phrase_is_joined(either_way, seed, delimiter):
    model, corpus = awkward_model(seed, delimiter)
    expected = [reference(model, sentence) for sentence in corpus]
    listed, readings = model.export_phrases(), model.current_rules().by_words
    assert len(listed) > 10
    model = pickle.loads(pickle.dumps(model))
    for each in (*with_copies(model), *with_copies(with_copies(model)[1].freeze())):
        assert [each[sentence] for sentence in corpus] == list(each[corpus]) == expected
        assert set(each.find_phrases(corpus)) <= {token for tokens in expected for token in tokens}
        assert set(each.find_phrases([list(words) for words in readings])) == set(listed)
        for words, score in readings.items():
            assert each[words] == [delimiter.join(words)]
            assert each.score_candidate(words[0], words[-1], words[1:-1]) == (delimiter.join(words), score)
        assert (each.export_phrases() if isinstance(each, Phrases) else each.phrasegrams) == listed


@pytest.mark.parametrize("delimiter", ["_", " ", "__"])
def test_every_edit_is_followed(either_way, delimiter):
    frozen, rng = awkward_model(0, delimiter)[0].freeze(), np.random.default_rng(0)
    for step in range(30):
        words = rng.choice(["of", "the", "a", "b", "new"], rng.integers(2, 5)).tolist()
        phrase, score = delimiter.join(words), [0.01, np.float32(5), np.inf][step % 3]
        if step % 2:
            frozen.phrasegrams[phrase] = score
        else:
            frozen.phrasegrams |= {phrase: score}
        assert frozen[words] == [phrase]
        for each in with_copies(frozen):
            assert each.phrasegrams == frozen.phrasegrams
            assert [each[words]] == list(each[[words]]) == [[phrase]]
        if step % 4 == 0:
            frozen.phrasegrams.pop(phrase)
            assert frozen[words] != [phrase]


def test_a_long_added_phrase_runs_across_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr("fastw2v.support.tuning.TEXT_BLOCK", 5)
    frozen = Phrases().freeze()
    frozen.phrasegrams.update(new_york=20, new_york_city_hall=20)
    (tmp_path / "text").write_text("new york city new york city hall new york city")
    assert list(frozen[tmp_path / "text"]) == [["new_york", "city", "new_york_city_hall", "new_york", "city"]]


def test_a_frozen_threshold_changes_the_list_too():
    model, corpus = awkward_model(0, "_")
    frozen = model.freeze()
    everything, model.threshold, frozen.threshold = dict(frozen.phrasegrams), 1.5, 1.5
    assert 0 < len(frozen.phrasegrams) < len(everything)
    for each in with_copies(frozen):
        assert (each.phrasegrams, list(each[corpus])) == (model.export_phrases(), list(model[corpus]))
        each.threshold = 0.3
        assert each.phrasegrams == everything


def test_what_could_never_be_joined_is_refused():
    frozen = Phrases().freeze()
    for phrase, score in (("new york", 20), (("new", "york"), 20), ("new_york", np.nan)):
        with pytest.raises(ValueError, match="joined by '_'"):
            frozen.phrasegrams.setdefault(phrase, score)
    with pytest.raises(AttributeError, match="delimiter"):
        Phrases().delimiter = " "


def test_a_connector_that_format_1_saved_in_parts():
    meta = {"delimiter": "_", "connector_words": ["of_the"], "threshold": 1, "min_count": 1}
    frozen = FrozenPhrases.from_contents(Contents("FrozenPhrases", meta, {"rules": [["king", "of", "the", "hill", 2]]}))
    assert frozen[["king", "of_the", "hill"]] == ["king_of_the_hill"]


def test_changes_between_uses_do_not_index_everything_again(monkeypatch):
    sizes, index = [], joining.Rules
    monkeypatch.setattr(joining, "Rules", lambda scores, *rest: sizes.append(len(scores)) or index(scores, *rest))
    model = Phrases([[f"a{i}", f"b{i}"] for i in range(20_000)] * 2, min_count=1)
    frozen = model.freeze()
    sizes.clear()
    for i in range(20):
        words = [f"x{i}", "y"]
        model.add_vocab([words] * 9)
        frozen.phrasegrams[f"x{i}_y"] = 99
        for each in (model, frozen):
            assert each[words] == list(each[[words]]).pop() == list(each.find_phrases([words])) == [f"x{i}_y"]
    assert max(sizes) == 1
    for _ in range(100):
        model[words]
    assert sum(size > 20_000 for size in sizes) == 1
