"""A key is never taken for another key, in any method."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from fastw2v import LSA, KeyedVectors, KeyTypeError, Word2Vec

IDS = np.random.default_rng(0).integers(20, size=(300, 8))
COLUMNS = [list, tuple, iter, np.array, pd.Series, pd.Index, pl.Series, pa.array, lambda keys: pa.chunked_array([keys])]
# Each takes the key k, which is spelt in the wrong type.
GENSIMS = [
    *("wv[k]", "wv[[k]]", "k in wv", "wv.get_index(k, -1)", "wv.get_vector(k)", "wv.get_vecattr(k, 'count')"),
    *("wv.set_vecattr(k, 'x', 1)", "wv.most_similar(k)", "wv.most_similar([(k, 2.0)])", "wv.similarity(k, k)"),
    *("wv.most_similar_cosmul([k])", "wv.most_similar_batch([k])", "wv.get_mean_vector([k])", "wv.distances(k)"),
    *("wv.n_similarity([k], [k])", "wv.doesnt_match([k])", "wv.wmdistance([k], [k])", "wv.vectors_for_all([k])"),
    *("wv.rank(k, k)", "model.predict_output_word([k])"),
]
OURS = [
    *("wv.most_similar(wv.vectors[0], include=[k])", "wv.most_similar_batch(wv.vectors[:2], exclude=[k] * 9)"),
    *("wv.remove(k)", "wv.subset([k])", "model.freeze([k])", "wv.get_mean_vectors([[k]])", "wv.to_ids([[k]])"),
    *("model.train([[k] * 9], update=True)", "model.train([[k] * 9])", "model.score([[k]])"),
    "model.build_vocab_from_freq({k: 9}, update=True)",
]


def trained(spell):
    return Word2Vec([[spell(item) for item in row] for row in IDS.tolist()], vector_size=4, hs=1, epochs=1, sample=0)


def run(call, model, key):
    return eval(call, {"model": model, "wv": model.wv, "k": key})


@pytest.mark.parametrize("call", [*GENSIMS, *OURS, "wv.add_vector(k, [1] * 4)"])
@pytest.mark.parametrize(("spell", "key", "advice"), [(str, 3, r"'3'.*key_type=int"), (int, "3", r"int\('3'\)")])
def test_an_id_in_the_wrong_type_is_refused(call, spell, key, advice):
    model = trained(spell)
    with pytest.raises(KeyTypeError, match=advice):
        run(call, model, key)
    assert len(model.wv) == 20


@pytest.mark.parametrize("call", OURS)
def test_our_own_arguments_take_no_row_numbers(call):
    with pytest.raises(KeyTypeError, match="keys are strings"):
        run(call, trained("w{}".format), 3)


@pytest.mark.parametrize("call", [call for call in GENSIMS if "attr" not in call])
def test_gensims_methods_take_row_numbers_among_words(call):
    model = trained("w{}".format)
    by_row, by_key = (run(call, model, key) for key in (3, model.wv.index_to_key[3]))
    if "doesnt" not in call:
        np.testing.assert_equal(getattr(by_row, "vectors", by_row), getattr(by_key, "vectors", by_key))


@pytest.mark.parametrize("call", [*GENSIMS, *OURS])
@pytest.mark.parametrize("key", [True, np.True_, 3.0, b"3"], ids=repr)
def test_what_is_no_key_is_refused(call, key):
    with pytest.raises((TypeError, ValueError), match=r"string or an integer|query vector"):
        run(call, trained(int), key)


@pytest.mark.parametrize("column", COLUMNS)
@pytest.mark.parametrize("spell", [int, "w{}".format])
def test_any_column_of_keys_works(column, spell):
    model, keys = trained(spell), [spell(7), spell(2), spell(11)]
    wv, rows = model.wv, [model.wv.key_to_index[key] for key in keys]
    np.testing.assert_array_equal(wv[column(keys)], wv.vectors[rows])
    assert set(dict(wv.most_similar(spell(0), include=column(keys)))) == set(keys)
    assert not set(dict(wv.most_similar(spell(0), topn=20, exclude=column(keys)))) & set(keys)
    assert wv.most_similar(column(keys)) == wv.most_similar(keys)
    np.testing.assert_array_equal(wv.most_similar_batch(column(keys))[0], wv.most_similar_batch(keys)[0])
    np.testing.assert_array_equal(wv.get_mean_vector(column(keys)), wv.get_mean_vector(keys))
    assert wv.subset(column(keys)).index_to_key == keys
    model.freeze(column(keys))
    assert sorted(np.flatnonzero(wv.vectors_lockf == 0)) == sorted(rows)
    wv.remove(column(keys))
    wv.add_vectors(column(keys), np.eye(3, 4))
    assert wv.index_to_key[-3:] == keys


@pytest.mark.parametrize("number", [np.uint8, np.int16, np.uint64])
def test_any_numpy_integer_is_a_number(wv, number):
    calls = [
        lambda n: wv.most_similar("w1", topn=n(255), restrict_vocab=n(255)),
        lambda n: wv.most_similar("w1", topn=n(255), clip_start=n(200), clip_end=n(255)),
        lambda n: wv.most_similar_cosmul("w1", topn=n(255)),
        lambda n: wv.most_similar_batch(["w1"], topn=n(255))[0].tolist(),
        lambda n: wv.to_ids([["w1"]], length=n(255)).tolist(),
        lambda n: Word2Vec(IDS, vector_size=n(255), window=n(255), epochs=n(1), workers=n(1)).wv.vectors.tolist(),
        lambda n: Word2Vec(vector_size=n(200)).estimate_memory(n(255)),
    ]
    assert [call(number) for call in calls] == [call(int) for call in calls]


def test_exported_ids_come_back_under_either_fix(tmp_path):
    wv = trained(int).wv
    wv.save_word2vec_format(tmp_path / "v")
    strings, integers = (KeyedVectors.load_word2vec_format(tmp_path / "v", key_type=kind) for kind in (str, int))
    for key in range(20):
        np.testing.assert_array_equal([strings[str(key)], integers[key]], [wv[key]] * 2)


def test_a_marker_among_ids_changes_nothing():
    wv = trained(int).wv
    wv["<pad>"] = np.zeros(4)
    assert ("<pad>" in wv, "other" in wv, 99 in wv, None in wv, np.nan in wv) == (True, False, False, False, False)
    with pytest.raises(KeyTypeError):
        wv.most_similar(1, exclude=["3"] * 9)


def test_documents_in_the_wrong_type_are_refused():
    with pytest.raises(KeyTypeError):
        LSA(IDS, vector_size=3).transform([["3"]])


@pytest.mark.parametrize(
    ("keys", "text", "tokens"),
    [
        (["paris", "france"], "Paris, France!", ["paris", "france"]),
        (["Paris", "paris", "the"], "The (Paris) paris Lyon", ["the", "Paris", "paris", "Lyon"]),
        (["u.s.", "e-mail", ",", "don", "t"], "U.S. E-mail! , don't Go", ["u.s.", "e-mail", ",", "don", "t", "go"]),
        (["नमस्ते", "猫"], "नमस्ते! 猫。", ["नमस्ते", "猫"]),
    ],
)
def test_a_raw_string_is_split_by_one_rule(keys, text, tokens):
    wv = KeyedVectors(3)
    wv.add_vectors(keys, np.random.default_rng(0).normal(size=(len(keys), 3)))
    assert wv.tokenize(text) == tokens
    np.testing.assert_array_equal(wv.to_ids([text]), wv.to_ids([tokens]))
    assert wv.wmdistance(text, tokens) == 0
    for column in (list, pd.Series, pl.Series, pa.array):
        np.testing.assert_array_equal(wv.get_mean_vectors(column([None, text])), wv.get_mean_vectors([[], tokens]))
