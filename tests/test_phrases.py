"""Phrases, against gensim's."""

import copy
import io
import pickle

import numpy as np
import pytest
from gensim.models import phrases as gensim
from helpers import assert_same_vectors

from fastw2v import FormatError, FrozenPhrases, Phrases, Word2Vec


def random_corpus(seed, count=400):
    rng = np.random.default_rng(seed)
    parts = [*"abcdefgh" * 2, "of", "of", "the", "new york", "new york city", "bank of the west", "a_b", "_", "é猫 c"]
    return [" ".join(parts[i] for i in rng.integers(len(parts), size=rng.integers(12))).split() for _ in range(count)]


def custom(worda_count, wordb_count, bigram_count, len_vocab, min_count, corpus_word_count):
    return bigram_count / min(worda_count, wordb_count)


OPTIONS = [
    {"threshold": 0.1},
    {"threshold": 0.2, "min_count": 2, "connector_words": frozenset(["of", "the"])},
    {"threshold": 0.1, "scoring": "npmi", "delimiter": " "},
    {"threshold": 0.15, "scoring": custom, "delimiter": "<>"},
    {"threshold": 0.1, "delimiter": ""},
]


@pytest.mark.parametrize("options", OPTIONS, ids=lambda value: None)
@pytest.mark.parametrize("seed", range(4))
def test_counts_scores_and_output_are_gensims_on_three_levels(monkeypatch, tmp_path, options, seed):
    monkeypatch.setattr("fastw2v.support.tuning.PIECE_IDS", 500)
    corpus = random_corpus(seed)
    for level in range(3):
        ours, theirs = Phrases(corpus[:100], **options), gensim.Phrases(corpus, **options)
        ours.add_vocab(iter(corpus[100:]))
        assert dict(ours.vocab) == theirs.vocab
        assert (len(ours.vocab), ours.corpus_word_count) == (len(theirs.vocab), theirs.corpus_word_count)
        expected = list(theirs[corpus])
        assert expected != corpus or level
        for model in (ours, ours.freeze()):
            assert list(model[corpus]) == [model[sentence] for sentence in corpus] == expected
            assert model.find_phrases(corpus) == pytest.approx(theirs.find_phrases(corpus))
            assert dict(model.analyze_sentence(corpus[1])) == pytest.approx(dict(theirs.analyze_sentence(corpus[1])))
        corpus = expected


def test_exported_phrases_are_gensims():
    corpus = [[word.replace("_", "-") for word in sentence] for sentence in random_corpus(0)]
    ours, theirs = Phrases(corpus, **OPTIONS[1]), gensim.Phrases(corpus, **OPTIONS[1])
    assert ours.export_phrases() == ours.freeze().phrasegrams == theirs.export_phrases()
    assert ours.score_candidate("bank", "west", ["of", "the"]) == theirs.score_candidate("bank", "west", ["of", "the"])


def test_phrases_run_across_blocks_of_a_file(tmp_path, monkeypatch):
    monkeypatch.setattr("fastw2v.support.tuning.TEXT_BLOCK", 11)
    corpus = [sentence for sentence in random_corpus(0) if sentence]
    (tmp_path / "text").write_text("\n".join(map(" ".join, corpus)), encoding="utf-8")
    ours, expected = Phrases(tmp_path / "text", **OPTIONS[1]), list(gensim.Phrases(corpus, **OPTIONS[1])[corpus])
    assert list(ours[tmp_path / "text"]) == expected
    model = Word2Vec(ours[tmp_path / "text"], workers=1, min_count=0)
    assert_same_vectors(model.wv, Word2Vec(expected, workers=1, min_count=0).wv)
    assert [model.tokenize(" ".join(sentence)) for sentence in corpus[:50]] == expected[:50]


def test_kinds_of_argument():
    corpus = random_corpus(0)
    phrases = Phrases(corpus, threshold=1)
    assert phrases[("new", "york")] == phrases[iter(["new", "york"])] == ["new_york"]
    assert phrases[[]] == []
    assert (len(phrases[corpus]), phrases[corpus][3]) == (400, phrases[corpus[3]])
    once, model = phrases[iter(corpus)], Word2Vec()
    model.build_vocab(once)
    assert model.train(once, epochs=1)[1] == sum(map(len, phrases[corpus]))
    with pytest.raises(TypeError, match="Split it"):
        Phrases(["new york", "new york"])
    with pytest.raises(TypeError, match="integers"):
        Phrases([[1, 2]])


def test_edits_take_effect():
    phrases = Phrases(random_corpus(0), threshold=1)
    frozen = phrases.freeze()
    assert frozen[["new", "york", "x", "y"]] == ["new_york", "x", "y"]
    frozen.phrasegrams["x_y"] = float("inf")
    del frozen.phrasegrams["new_york"]
    phrases.threshold = 1e9
    assert frozen[["new", "york", "x", "y"]] == ["new", "york", "x_y"]
    assert phrases[["new", "york"]] == ["new", "york"]


def test_pruning_keeps_frequent_phrases(monkeypatch):
    monkeypatch.setattr("fastw2v.support.tuning.PIECE_IDS", 100)
    phrases = Phrases([["new", "york", f"w{i}"] for i in range(3000)], max_vocab_size=500, threshold=1e-4)
    assert len(phrases.vocab) <= 500
    assert (phrases.vocab["new_york"], list(phrases.export_phrases())) == (3000, ["new_york"])


@pytest.mark.parametrize("library", [Phrases, gensim.Phrases])
@pytest.mark.parametrize("frozen", [False, True])
def test_saved_phrases_open(library, frozen):
    corpus = [[word.replace("_", "-") for word in sentence] for sentence in random_corpus(0)]
    model = library(corpus, **OPTIONS[1])
    model = model.freeze() if frozen else model
    model.save(file := io.BytesIO())
    loaded = (FrozenPhrases if frozen else Phrases).load(io.BytesIO(file.getvalue()))
    for each in (loaded, copy.deepcopy(loaded), pickle.loads(pickle.dumps(loaded))):
        assert list(each[corpus]) == list(model[corpus])
    with pytest.raises(FormatError, match=r"Phrases\.load"):
        Word2Vec.load(io.BytesIO(file.getvalue()))


def test_a_custom_scorer_is_asked_for_on_loading(tmp_path):
    model = Phrases(random_corpus(0), **OPTIONS[3])
    model.save(tmp_path / "p")
    with pytest.raises(FormatError, match="scoring="):
        Phrases.load(tmp_path / "p")
    assert Phrases.load(tmp_path / "p", scoring=custom).export_phrases() == model.export_phrases()


@pytest.mark.parametrize("options", [{"min_count": 0}, {"threshold": 0}, {"scoring": "npmi"}, {"scoring": lambda a: 1}])
def test_bad_settings(options):
    with pytest.raises(ValueError, match=r"min_count|threshold|scoring"):
        Phrases(**options)
