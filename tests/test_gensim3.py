"""Files and names from gensim 3 and before. The files are those that gensim ships for its own tests."""

import inspect
import pickle
from pathlib import Path

import gensim
import numpy as np
import pytest
from gensim.test.utils import common_texts, datapath
from helpers import assert_same_vectors
from reference import logistic_loss

import fastw2v
from fastw2v import FastText, FormatError, GloVe, KeyedVectors, Phrases, Word2Vec
from fastw2v.formats.old_names import OF_MODELS, OF_VECTORS

SETTINGS = "vector_size alpha min_alpha window min_count sample seed sg hs negative ns_exponent cbow_mean epochs"


def files(*patterns):
    folder = Path(datapath(""))
    found = [path.relative_to(folder).as_posix() for pattern in patterns for path in folder.glob(pattern)]
    return sorted(name for name in found if not name.endswith(".npy"))


class Bag:
    def __new__(cls, *arguments):
        return super().__new__(cls)


class Lenient(pickle.Unpickler):
    """The real unpickler, for files that gensim 4 no longer opens. It puts a bag in place of gensim's classes."""

    def find_class(self, module, name):
        return Bag if module.startswith("gensim") else super().find_class(module, name)


@pytest.mark.parametrize(
    "name", files("old_w2v_models/w2v_[1-3]*", "old_w2v_models/*0.13.4*", "word2vec_[3o]*", "model-from-gensim-3*")
)
def test_models_open_as_in_gensim_4(name, tmp_path):
    theirs, ours = gensim.models.Word2Vec.load(datapath(name)), fastw2v.load(datapath(name))
    assert_same_vectors(ours.wv, theirs.wv)
    assert ours.wv.expandos["count"].tolist() == theirs.wv.expandos["count"].tolist()
    for setting in [*SETTINGS.split(), "corpus_count", "syn1neg", *["syn1"] * theirs.hs]:
        np.testing.assert_array_equal(getattr(ours, setting), getattr(theirs, setting), setting)
    assert (vars(ours), vars(ours.wv)) == ({"comment": None}, {})
    ours.save(tmp_path / "m")
    assert_same_vectors(Word2Vec.load(tmp_path / "m").wv, theirs.wv)
    ours.sample = 0
    ours.train([[*ours.wv.index_to_key[:3], "novel"]] * 20, update=True)
    assert "novel" in ours.wv


@pytest.mark.filterwarnings("ignore:.*hashed unlike")
@pytest.mark.parametrize(
    "name",
    files(
        "old_w2v_models/w2v_0*", "old_d2v_models/*", "?2v-lee*", "word2vec_pre_kv_*py*", "doc2vec_old*", "*_tag_doc_*"
    )
    + files("fasttext_old*", "ft_model_2*", "lee_fasttext"),
)
def test_vectors_open_that_gensim_4_refuses(name):
    with open(datapath(name), "rb") as file:
        model = Lenient(file, encoding="latin1").load()
    old = vars(getattr(model, "wv", model))
    vectors = (
        np.load(datapath(f"{name}.syn0.npy")) if "syn0" in old["__numpys"] else old.get("syn0", old.get("vectors"))
    )
    wv = KeyedVectors.load(datapath(name))
    assert len(wv) == len(old["vocab"])
    for word, entry in old["vocab"].items():
        assert (wv[word].tolist(), wv.get_vecattr(word, "count")) == (vectors[entry.index].tolist(), entry.count)
    if "w2v" in name or "word2vec" in name:
        ours = Word2Vec.load(datapath(name))
        assert (ours.sg, ours.hs, ours.negative, ours.epochs) == (model.sg, model.hs, model.negative, model.iter)
        assert not model.hs or np.array_equal(ours.syn1, model.syn1)


@pytest.mark.parametrize("mmap", [None, "r"])
def test_a_large_old_model_has_arrays_beside_it(tmp_path, mmap):
    """Plain pickle leaves the old layout as it is, and gensim's `save` splits it as gensim 3 did."""
    source, path = datapath("model-from-gensim-3.8.0.w2v"), str(tmp_path / "m")
    old, theirs = pickle.loads(Path(source).read_bytes()), gensim.models.Word2Vec.load(source)
    old.trainables.vectors_lockf[1] = 0
    old.trainables.syn1 = theirs.syn1 = np.random.default_rng(0).normal(0, 50, (3, 300)).astype(np.float32)
    old.save(path, sep_limit=0)
    assert {"m.wv.vectors.npy", "m.trainables.syn1neg.npy"} <= {file.name for file in tmp_path.iterdir()}
    ours = Word2Vec.load(path, mmap)
    assert_same_vectors(ours.wv, theirs.wv)
    np.testing.assert_array_equal([ours.syn1, ours.syn1neg], [theirs.syn1, theirs.syn1neg])
    assert ours.wv.vectors_lockf.tolist() == [1, 0, 1]
    ours.negative, expandos = 0, theirs.wv.expandos
    chances = [
        np.exp(-logistic_loss(theirs.syn1[points] @ theirs.wv["t"], 1 - codes)[0])
        for points, codes in zip(expandos["point"], expandos["code"])
    ]
    assert dict(ours.predict_output_word(["t"])) == pytest.approx(dict(zip(ours.wv.index_to_key, chances)), rel=1e-4)


def test_old_keyed_vectors():
    path = datapath("old_keyedvectors_320.dat")
    assert_same_vectors(fastw2v.load(path), gensim.models.KeyedVectors.load(path))


def test_old_fasttext():
    path = datapath("compatible-hash-true.model")
    theirs, ours = gensim.models.FastText.load(path), FastText.load(path)
    assert_same_vectors(ours.wv, theirs.wv)
    assert (ours.bucket, ours.min_n, ours.sample, vars(ours.wv)) == (100, 3, 1e-4, {})
    ours.wv.adjust_vectors()  # The saved vectors come out again only if each n-gram's row is in its bucket.
    np.testing.assert_allclose(ours.wv.vectors, theirs.wv.vectors, atol=1e-6)
    with pytest.warns(UserWarning, match="only the vectors of known words"):
        wv = fastw2v.load(datapath("ft_kv_3.6.0.model.gz"))
    assert (len(wv), "unseen" in wv) == (12, False)


@pytest.mark.parametrize("name", files("phrase[rs]-*"))
def test_phrases_open_as_in_gensim_4(name):
    theirs, ours = gensim.models.Phrases.load(datapath(name)), fastw2v.load(datapath(name))
    assert type(ours).__name__ == type(theirs).__name__
    table = "vocab" if isinstance(ours, Phrases) else "phrasegrams"
    assert dict(getattr(ours, table)) == dict(getattr(theirs, table))
    assert [ours[text] for text in common_texts] == [theirs[text] for text in common_texts] != common_texts


def test_old_connector_words_were_bytes(tmp_path):
    old = gensim.models.phrases.FrozenPhrases.__new__(gensim.models.phrases.FrozenPhrases)
    grams = {(b"bank", b"of", "österreich".encode()): 9.0}
    vars(old).update(threshold=1, min_count=1, delimiter=b"_", common_terms=frozenset([b"of"]), phrasegrams=grams)
    (tmp_path / "p").write_bytes(pickle.dumps(old, 2))
    assert fastw2v.load(tmp_path / "p")[["bank", "of", "österreich"]] == ["bank_of_österreich"]


@pytest.mark.parametrize(("written", "key"), [(b"\xc3\xa9t\xc3\xa9s", "étés"), (b"\xe9t\xe9s!!", "étés!!")])
def test_python_2s_byte_strings(tmp_path, written, key):
    data = Path(datapath("old_keyedvectors_320.dat")).read_bytes()
    (tmp_path / "v").write_bytes(data.replace(b"X\x06\0\0\0system", b"U\x06" + written))
    wv = KeyedVectors.load(tmp_path / "v")
    assert (wv.index_to_key[0], wv.get_vecattr(key, "count")) == (key, 4)


@pytest.mark.parametrize(("name", "message"), [("lda_3_0_1_model", "LdaModel"), ("poincare_test_3.4.0", "Poincaré")])
def test_gensims_other_models_are_named(name, message):
    with pytest.raises(FormatError, match=message):
        fastw2v.load(datapath(name))


@pytest.mark.parametrize("kind", [Word2Vec, FastText, GloVe])
def test_old_arguments(kind, sentences):
    with pytest.raises(TypeError, match="vector_size= for size= and epochs= for iter="):
        kind(sentences, size=10, iter=1)
    assert "vector_size" in inspect.signature(kind).parameters


def test_old_arguments_of_methods(model, sentences):
    with pytest.raises(TypeError, match="connector_words="):
        Phrases(sentences, common_terms=["of"])
    for method in (model.train, model.build_vocab):
        with pytest.raises(TypeError, match="corpus_iterable="):
            method(sentences=sentences)
        with pytest.raises(TypeError, match="'epoch'"):
            method(sentences, epoch=1)


def test_old_attributes(model):
    for owner, names in [(model, OF_MODELS), (model.wv, OF_VECTORS)]:
        assert not set(names) & set(dir(owner))
        for name in names:
            with pytest.raises(AttributeError, match=f"{name} is gensim 3's name: use"):
                getattr(owner, name)
    for use in (lambda: model["a1"], lambda: "a1" in model):
        with pytest.raises(TypeError, match=r"model\.wv\[word\]"):
            use()
    with pytest.raises(AttributeError, match=r"wv\.vectors"):
        model.wv.syn0 = model.wv.vectors * 2
    with pytest.raises(AttributeError, match=r"KeyedVectors\.load_word2vec_format"):
        Word2Vec.load_word2vec_format("vectors.bin")


def test_users_may_have_these_names(model, tmp_path):
    class Mine(Word2Vec):
        def __init__(self, size):
            super().__init__(vector_size=size)

    assert Mine(size=7).vector_size == 7
    model.accuracy, vars(model)["iter"] = 0.9, 3
    model.save(tmp_path / "m")
    for copy in (Word2Vec.load(tmp_path / "m"), pickle.loads(pickle.dumps(model))):
        assert (copy.accuracy, copy.iter) == (0.9, 3)
