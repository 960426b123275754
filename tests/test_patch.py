"""Programs for gensim, run on fastw2v without an edit."""

import pickle
import subprocess
import sys

import gensim
import numpy as np
import pytest
from gensim import corpora, similarities
from helpers import assert_same_vectors, topic_purity, topic_sentences

import fastw2v
from fastw2v.patch import NAMES

REAL = gensim.models.KeyedVectors


@pytest.fixture
def patched():
    fastw2v.patch_gensim()
    yield
    fastw2v.unpatch_gensim()


def test_names_and_their_aliases_change_and_come_back(patched):
    fastw2v.patch_gensim()
    for part, names in NAMES.items():
        assert all(getattr(getattr(gensim.models, part), name) is getattr(fastw2v, name) for name in names)
    from gensim.models import Doc2Vec, LdaModel
    from gensim.models.keyedvectors import Word2VecKeyedVectors
    from gensim.models.phrases import Phraser

    assert (Doc2Vec, Word2VecKeyedVectors, Phraser) == (fastw2v.Doc2Vec, fastw2v.KeyedVectors, fastw2v.FrozenPhrases)
    assert LdaModel.__module__.startswith("gensim")
    fastw2v.unpatch_gensim()
    assert gensim.models.KeyedVectors is gensim.models.keyedvectors.Word2VecKeyedVectors is REAL
    assert type(gensim.models) is type(gensim)


def test_to_gensim_gives_the_real_thing(patched, wv, tmp_path):
    theirs = wv.to_gensim()
    assert type(theirs) is REAL
    theirs.save(str(tmp_path / "v"))
    assert_same_vectors(again := REAL.load(str(tmp_path / "v")), wv)
    assert type(again) is type(theirs.vectors_for_all(["w1"])) is REAL
    with pytest.raises(TypeError, match=r"fastw2v\.load"):
        pickle.loads((tmp_path / "v").read_bytes())


def test_the_rest_of_gensim_takes_our_vectors(patched, sentences, tmp_path):
    ours, texts = gensim.models.Word2Vec(sentences, vector_size=20, epochs=2, workers=1).wv, sentences[:8]
    words, results = corpora.Dictionary(texts), []
    bags = [words.doc2bow(text) for text in texts]
    for wv in (ours, ours.to_gensim()):
        terms = similarities.SparseTermSimilarityMatrix(similarities.WordEmbeddingSimilarityIndex(wv), words)
        similarities.WmdSimilarity(texts, wv).save(str(tmp_path / "index"))
        movers = similarities.WmdSimilarity.load(str(tmp_path / "index"))
        results.append([similarities.SoftCosineSimilarity(bags, terms)[bags[0]], movers[texts[0]]])
    np.testing.assert_allclose(*results, atol=1e-4)


def test_a_subclass_that_overrides_an_internal_is_refused(patched):
    class Vectors(gensim.models.fasttext.FastTextKeyedVectors):
        def recalc_char_ngram_buckets(self):
            pass

    class Harmless(gensim.models.Word2Vec):
        def words(self):
            return len(self.wv)

    with pytest.raises(TypeError, match=r"Vectors overrides recalc_char_ngram_buckets"):
        Vectors(10, 3, 6, 100)
    assert Harmless([["a", "b"] * 9], sample=0).words() == 2


def test_a_tiny_job_keeps_its_learning_rate_as_in_gensim():
    options = {"sentences": topic_sentences(300), "sg": 1, "epochs": 1, "sample": 0, "workers": 1, "output_start": 0}
    ours, theirs = (
        fastw2v.Word2Vec(**options).wv,
        gensim.models.Word2Vec(**{k: v for k, v in options.items() if k != "output_start"}).wv,
    )
    assert np.linalg.norm(ours.vectors) == pytest.approx(np.linalg.norm(theirs.vectors), rel=0.15)
    assert topic_purity(ours) >= topic_purity(theirs) - 0.1


@pytest.mark.parametrize("how", [["script.py"], ["-m", "script"]])
def test_run_is_like_python(tmp_path, how):
    (tmp_path / "beside.py").write_text("from gensim.models.doc2vec import Doc2Vec")
    (tmp_path / "script.py").write_text(
        "import sys, beside\nprint(__name__, beside.Doc2Vec.__module__, sys.argv[1:])\n[][0]"
    )
    command = [sys.executable, "-m", "fastw2v", "run", *how, "--help", "-m", "x"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stdout) == (1, "__main__ fastw2v.models.doc2vec ['--help', '-m', 'x']\n")
    assert 'script.py", line 3' in result.stderr
