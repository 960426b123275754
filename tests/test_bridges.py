"""Other libraries, each tested against the real one. The heavy ones skip where they are absent."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from fastw2v import ApproximateIndex, FastText, KeyedVectors, LineSentence, Word2Vec
from fastw2v.sklearn import Word2VecVectorizer

TEXTS = [["w1", "unknown", "w2", "w1"], [], "w3  w4", ["unknown"]]


@pytest.mark.parametrize("options", [{}, {"pre_normalize": False}, {"post_normalize": True}], ids=str)
def test_mean_vectors_are_gensims(kernel, wv, options):
    expected = [
        wv.to_gensim().get_mean_vector(t.split() if isinstance(t, str) else t or ["?"], **options) for t in TEXTS
    ]
    np.testing.assert_allclose(wv.get_mean_vectors(iter(TEXTS), **options), expected, atol=1e-5)
    assert wv.get_mean_vectors([]).shape == (0, 37)


def test_mean_vectors_use_the_models_tokeniser_and_subwords(corpus_file):
    wv = FastText(LineSentence(corpus_file, tokenize=True), bucket=99, epochs=1).wv
    np.testing.assert_allclose(wv.get_mean_vectors(["A1, a1x!"])[0], wv.get_mean_vector(["a1", "a1x"]), atol=1e-6)
    assert pickle.loads(pickle.dumps(wv)).to_ids(["A1"]).tolist() == [[wv.get_index("a1")]]


def test_ids(wv):
    assert wv.to_ids(TEXTS).tolist() == [[1, 2, 1], [700] * 3, [3, 4, 700], [700] * 3]
    assert wv.to_ids(TEXTS, length=2, unknown=True).tolist() == [[1, 701], [700, 700], [3, 4], [701, 700]]
    assert [len(wv.embedding_matrix(*flags)) for flags in [(0, 0), (1, 0), (0, 1)]] == [700, 701, 702]


def test_torch_lookup_is_a_one_hot_product_and_repeats_add_up(wv):
    torch = pytest.importorskip("torch")
    assert not wv.to_torch().weight.requires_grad
    layer, ids = wv.to_torch(freeze=False, unknown=True), torch.from_numpy(wv.to_ids(TEXTS, unknown=True))
    torch.testing.assert_close(layer(ids), torch.nn.functional.one_hot(ids, 702).float() @ layer.weight)
    np.testing.assert_array_equal(layer(ids)[2, 0].detach(), wv["w3"])
    layer(ids).sum().backward()
    assert layer.weight.grad[[0, 1, 2, 700, 701], 0].tolist() == [0, 2, 1, 0, 2]
    layer.weight.data += 1
    assert layer.weight[1, 0] != wv["w1"][0]


def test_a_missing_extra_names_the_install_command(wv, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ImportError, match=r"pip install 'fastw2v\[torch\]'"):
        wv.to_torch()


def test_vectorizer_in_a_parallel_grid_search(sentences):
    texts, labels = [", ".join(words).upper() for words in sentences], [words[0][0] for words in sentences]
    pipeline = make_pipeline(Word2VecVectorizer(sample=0, epochs=3), LogisticRegression())
    search = GridSearchCV(pipeline, {"word2vecvectorizer__vector_size": [8, 16]}, cv=2, n_jobs=2).fit(texts, labels)
    assert search.best_score_ == 1
    assert pickle.loads(pickle.dumps(search)).predict([["b1", "b2"], "C3 c4"]).tolist() == ["b", "c"]


def test_vectorizer_with_given_vectors_and_columns(wv, tmp_path):
    wv.save(tmp_path / "v")
    frame, expected = pd.DataFrame({"text": ["W1 w2.", ""]}), wv.get_mean_vectors([["w1", "w2"], []])
    for vectors in (wv, tmp_path / "v"):
        columns = make_column_transformer((Word2VecVectorizer(vectors=vectors, normalize=False), "text"))
        np.testing.assert_array_equal(columns.set_output(transform="pandas").fit_transform(frame), expected)
    assert Word2VecVectorizer(3, sample=0).fit_transform(iter(["a b", "b c"])).shape == (2, 3)
    with pytest.raises(NotFittedError):
        Word2VecVectorizer().transform(["a"])
    with pytest.raises(ValueError, match="table"):
        Word2VecVectorizer().fit(frame)


def test_model2vec_loads_the_folder_and_splits_text_alike(tmp_path):
    model2vec = pytest.importorskip("model2vec")
    text = "The CAFÉ's 19th a_b, हिन्दी: 北京のケーキ!"
    (tmp_path / "raw").write_text(text, encoding="utf-8")
    for corpus in (LineSentence(tmp_path / "raw", tokenize=True), tmp_path / "raw"):
        wv = Word2Vec(corpus, min_count=1, vector_size=8, sample=0).wv
        wv.save_model2vec(tmp_path / "folder")
        found = model2vec.StaticModel.from_pretrained(tmp_path / "folder").encode([f"{text} unseen"])
        np.testing.assert_allclose(found, wv.get_mean_vectors([text], pre_normalize=False), atol=1e-6)


def test_spacy_loads_the_text_file(wv, tmp_path):
    spacy = pytest.importorskip("spacy")
    wv["new york"] = np.ones(37)
    wv.save_word2vec_format(tmp_path / "v.txt.gz")
    command = [sys.executable, "-m", "spacy", "init", "vectors", "en", tmp_path / "v.txt.gz", tmp_path / "nlp"]
    subprocess.run(command, check=True, capture_output=True)
    vocab = spacy.load(tmp_path / "nlp").vocab
    np.testing.assert_array_equal([vocab.get_vector(key) for key in wv.index_to_key], wv.vectors)


def test_tensorboard_serves_the_projector_folder(wv, tmp_path):
    plugin = pytest.importorskip("tensorboard.plugins.projector.projector_plugin")
    from tensorboard.plugins.base_plugin import TBContext
    from werkzeug.test import Client

    wv["<b>\tкот"] = np.ones(37)
    wv.save_projector(tmp_path)
    routes = plugin.ProjectorPlugin(TBContext(logdir=str(tmp_path))).get_plugin_apps()
    tensor, labels = (Client(routes[route]).get("/?run=.&name=vectors").data for route in ("/tensor", "/metadata"))
    np.testing.assert_array_equal(np.frombuffer(tensor, np.float32).reshape(-1, 37), wv.vectors)
    assert labels.decode().splitlines() == [*wv.index_to_key[:-1], "'<b>\\tкот'"]


def test_approximate_search_saves_loads_and_notices_changes(wv, tmp_path):
    wv["zero"] = np.zeros(37)
    ApproximateIndex(wv).save(tmp_path / "index")
    wv.save(tmp_path / "v")
    wv = KeyedVectors.load(tmp_path / "v")
    index, keys = ApproximateIndex.load(tmp_path / "index", wv), wv.index_to_key[:200]
    (rows, scores), (exact_rows, exact) = wv.most_similar_batch(keys, indexer=index), wv.most_similar_batch(keys)
    # Threads build the graph, so it differs from run to run.
    assert np.mean([np.isin(*pair) for pair in zip(rows, exact_rows)]) > 0.9
    np.testing.assert_allclose(scores[rows == exact_rows], exact[rows == exact_rows], atol=1e-6)
    found = dict(wv.most_similar("w1", topn=5000, indexer=index, exclude=["w2"]))
    assert len(found) > 600
    assert found.keys().isdisjoint(["w1", "w2"])
    assert found == pytest.approx({key: wv.similarity("w1", key) for key in found}, abs=1e-6)
    with pytest.raises(ValueError, match="read-only"):
        wv.vectors[0] = 1
    wv["w1"] = np.ones(37)
    for call in (lambda: wv.most_similar("w1", indexer=index), lambda: ApproximateIndex.load(tmp_path / "index", wv)):
        with pytest.raises(ValueError, match="have changed"):
            call()
