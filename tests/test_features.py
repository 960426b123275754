"""Items with features: training, unseen items, updates, tables and files."""

import copy
import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import fastw2v
from fastw2v import CallbackAny2Vec, FeatureKeyedVectors, KeyedVectors, KeyTypeError, Word2Vec
from fastw2v.cli import main

SETTINGS = {"vector_size": 16, "min_count": 1, "sample": 0, "sg": 1, "workers": 1, "epochs": 4, "ns_exponent": 0}
SEEN, LISTED, BRANDS = 60, 72, 4


def shop(kind=int):
    """Each user keeps to one brand. The last items are listed, and never bought."""
    rng = np.random.default_rng(0)
    rows = rng.integers(SEEN // BRANDS, size=(400, 6)) * BRANDS + rng.integers(BRANDS, size=(400, 1))
    features = {kind(item): [f"brand{item % BRANDS}", f"size{item % 3}"] for item in range(LISTED)}
    return [list(map(kind, row)) for row in rows.tolist()], features


def trained(kind=int, **options):
    sessions, features = shop(kind)
    return Word2Vec(sessions, features=features, **SETTINGS | options)


def assert_composed(wv, places=1):
    """Check every vector against the definition."""
    bags = wv.table.bags
    shared, own = np.split(bags.parts.values, [len(bags.scheme.names)])
    for row, key in enumerate(wv.index_to_key):
        rows = [shared[bags.scheme.names.index(name)] for name in wv.features.get(key, [])]
        rows += [own[row]] * max(places - len(rows), 1)
        np.testing.assert_allclose(wv[key], np.mean(rows, 0), atol=1e-5)


@pytest.mark.parametrize("options", [{}, {"sg": 0, "epochs": 15}, {"hs": 1, "negative": 0}, {"workers": 2}])
@pytest.mark.parametrize("kind", [int, str])
def test_unseen_items_land_beside_their_brand(kind, options):
    wv = trained(kind, **options).wv
    assert_composed(wv, 1 if options.get("sg", 1) else 3)
    for item in range(SEEN, LISTED):
        assert kind(item) in wv
        assert not wv.has_index_for(kind(item))
        assert {int(key) % BRANDS for key, _ in wv.most_similar([kind(item)], topn=5)} == {item % BRANDS}
        np.testing.assert_array_equal(wv[kind(item)], wv.vector_from_features(wv.features[item]))
    np.testing.assert_array_equal(wv[[kind(61), kind(2)]], [wv[kind(61)], wv[kind(2)]])
    assert kind(999) not in wv
    with pytest.raises(KeyTypeError):
        wv["61" if kind is int else 61]


@pytest.mark.parametrize("kind", [int, str])
@pytest.mark.parametrize("sort", [False, True])
def test_added_items_are_found_and_get_output_rows(kind, sort):
    model = trained(kind)
    cold = [kind(item) for item in range(SEEN, LISTED)]
    before, outputs = model.wv[cold], model.output_vectors
    assert model.wv.add_items([cold[0], kind(3)]) == cold[:1]
    assert model.wv.add_items() == cold[1:]
    if sort:
        model.wv.remove(kind(5))
    np.testing.assert_allclose(model.wv[cold], before, atol=1e-6)
    np.testing.assert_array_equal(model.output_vectors[kind(7)], outputs[kind(7)])
    assert model.wv.most_similar([before[1]], topn=1)[0][0] == cold[1]
    for brand in range(BRANDS):
        scores = model.output_vectors[cold] @ model.wv[kind(brand)]
        assert {int(cold[place]) % BRANDS for place in np.argsort(-scores)[:3]} == {brand}


@pytest.mark.parametrize("kind", [int, str])
def test_unseen_items_count_in_a_history_and_can_be_recommended(kind):
    model, histories = trained(kind), [[kind(61)], [kind(999), kind(2), kind(66)], [kind(3)]]
    rows, scores = model.recommend(histories, topn=3, decay=1)
    assert (np.array(model.wv.keys_at(rows), int) % BRANDS == [[1], [2], [3]]).all()
    np.testing.assert_allclose(scores[1], model.syn1neg[rows[1]] @ model.wv[histories[1][1:]].mean(0), atol=1e-5)
    assert model.evaluate_next_item([[kind(61), model.wv.keys_at(rows[0, 0])]], topn=1).hit_rate == 1
    rows, _ = model.recommend(histories, topn=2, include=model.wv.add_items())
    assert (np.array(model.wv.keys_at(rows), int) % BRANDS == [[1], [2], [3]]).all()


def test_features_that_nothing_trained_give_no_vector():
    model = trained()
    model.wv.set_features({100: ["new"], 101: [], 102: ["new", "brand1"]})
    assert [item in model.wv for item in (100, 101, 102)] == [False, False, True]
    with pytest.raises(KeyError, match="look like 'brand0'"):
        model.wv.vector_from_features(["new", "other"])
    with pytest.raises(KeyError, match="shares a feature with 100"):
        model.wv.add_items([102, 100])
    with pytest.raises(KeyError, match="555"):
        model.wv.add_items([555])
    assert len(model.wv) == SEEN
    assert model.wv.add_items() == [*range(SEEN, LISTED), 102]


def test_an_update_learns_new_items_and_new_features():
    model = trained()
    model.wv.add_items([60])
    before = model.wv.vectors.copy()
    model.wv.set_features({0: ["brand0", "sale"], 60: ["brand1"], 200: ["brand9"], 201: ["brand9"], 202: ["brand9"]})
    np.testing.assert_array_equal(model.wv.vectors[:SEEN], before[:SEEN])
    np.testing.assert_allclose(model.wv[60], model.wv.vector_from_features(["brand1"]), atol=1e-6)
    assert_composed(model.wv)
    assert 202 not in model.wv
    model.train([[200, 201, 300]] * 50 + shop()[0], update=True)
    assert_composed(model.wv)
    assert model.wv.most_similar([202], topn=1)[0][0] in (200, 201)


@pytest.mark.parametrize("seed", range(5))
def test_random_edits_keep_vectors_and_bags_in_step(seed):
    rng, model = np.random.default_rng(seed), trained(epochs=1, sg=seed % 2)
    for step in rng.integers(6, size=12):
        items = rng.integers(90, size=8).tolist()
        if step == 0:
            model.wv.set_features({item: [f"size{n}" for n in rng.integers(9, size=item % 4)] for item in items})
        elif step == 1:
            model.wv.add_items()
        elif step == 2:
            model.wv.remove(model.wv.index_to_key[items[0] % len(model.wv)])
        elif step == 3:
            model.wv.sort_by_descending_frequency()
        elif step == 4:
            model = pickle.loads(pickle.dumps(model))
        else:
            model.train([items] * 3, update=True)
        assert_composed(model.wv, 1 if model.sg else 3)  # Most items have two features.
        assert model.syn1neg.shape == model.wv.vectors.shape


@pytest.mark.parametrize("mmap", [None, "r"])
@pytest.mark.parametrize("kind", [int, str])
def test_saved_and_pickled_models_know_their_features(kind, mmap, tmp_path):
    model, path = trained(kind), tmp_path / "model"
    model.save(path)
    vectors = KeyedVectors.load(path, mmap)
    others = [fastw2v.load(path, mmap), pickle.loads(pickle.dumps(model)), copy.deepcopy(model)]
    for wv in (vectors, pickle.loads(pickle.dumps(vectors)), *(other.wv for other in others)):
        assert type(wv) is FeatureKeyedVectors
        assert wv.features == model.features
        np.testing.assert_array_equal(wv[kind(65)], model.wv[kind(65)])
    for each in (model, *others):
        each.wv.set_features({kind(80): ["brand0", "new"]})
        each.wv.add_items()
        each.train(shop(kind)[0])
        np.testing.assert_array_equal(each.wv.vectors, model.wv.vectors)
    np.testing.assert_array_equal(model.wv.to_gensim().vectors, model.wv.vectors)


@pytest.mark.parametrize("sg", [0, 1])
def test_written_and_frozen_vectors_are_kept(sg):
    model = trained(sg=sg)
    model.wv.set_features({4: []})
    model.wv[[3, 4]], frozen = np.ones((2, 16)), model.wv[5].copy()
    model.freeze([5])
    model.train(shop()[0], epochs=1, start_alpha=1e-9, end_alpha=1e-9)
    np.testing.assert_allclose(model.wv[[3, 4]], 1, atol=1e-4)
    model.train(shop()[0], start_alpha=0.025)
    np.testing.assert_array_equal(model.wv[5], frozen)


def test_a_checkpoint_resumes_exactly(tmp_path):
    class Stop(CallbackAny2Vec):
        def on_epoch_end(self, model):
            model.stop_training = model.position.epoch == 2

    (sessions, features), path = shop(), tmp_path / "checkpoint"
    trained(callbacks=[Stop()], checkpoint=path, checkpoint_every=0)
    model = Word2Vec.from_checkpoint(path, features=features, **SETTINGS)
    assert model.position.epoch == 2
    model.resume(sessions)
    np.testing.assert_array_equal(model.wv.vectors, trained().wv.vectors)
    with pytest.raises(ValueError, match="was trained with features"):
        Word2Vec.from_checkpoint(path, features={1: ["other"]}, **SETTINGS)


def test_every_form_of_table_gives_the_same_features(tmp_path):
    columns = {"Brand": ["a", None, "b", "c"], "item": [1, 2, 3, 1], "size": [7, 8, None, 7]}
    wanted = {"1": ["brand=a", "size=7", "brand=c"], "2": ["size=8"], "3": ["brand=b"]}
    frame = pd.DataFrame(columns)
    rows = pa.table(columns).to_pylist()
    frame.to_csv(tmp_path / "a.csv")
    frame.to_csv(tmp_path / "a.tsv.gz", sep="\t", index=False)
    frame.to_parquet(tmp_path / "a.parquet")
    (tmp_path / "a.jsonl").write_text("\n".join(json.dumps({k: v for k, v in row.items() if v}) for row in rows))
    tables = [frame, frame.set_index("item"), frame.set_index("item").rename_axis("product_id"), rows, iter(rows)]
    tables += [pa.table(columns), pl.DataFrame(columns), pl.LazyFrame(columns), *tmp_path.iterdir()]
    for table in tables:
        assert FeatureKeyedVectors(2, table).features == wanted
    lists = {1: ["x", 5], 2: "y", 3: {"brand": "a"}}
    assert FeatureKeyedVectors(2, pd.Series(lists)).features == {"1": ["x", "5"], "2": ["y"], "3": ["brand=a"]}
    assert FeatureKeyedVectors(2, pa.table({"item": ["a"], "features": [[1, 2, 1]]})).features == {"a": ["1", "2"]}


@pytest.mark.parametrize(
    ("features", "error", "message"),
    [
        ({"x": ["a"]}, ValueError, "no item of the corpus"),
        ({}, ValueError, "there are none"),
        ({1: [9.99]}, TypeError, "ranges"),
        (5, TypeError, "must be a dict"),
        (pa.table({"brand": [1], "size": [2]}), ValueError, "names the column of items"),
        (pa.table({"item": [1]}), ValueError, "no column of features"),
    ],
)
def test_unusable_features_are_refused(features, error, message):
    with pytest.raises(error, match=message):
        Word2Vec(shop()[0], features=features, **SETTINGS)


def test_the_command_line_takes_a_file_of_features(tmp_path):
    sessions, features = shop(str)
    corpus, table, output = (str(tmp_path / name) for name in ("sessions.txt", "items.csv", "model"))
    (tmp_path / "sessions.txt").write_text("\n".join(map(" ".join, sessions)))
    pd.DataFrame({"item": features.keys(), "feature": features.values()}).explode("feature").to_csv(table, index=False)
    options = [f"--{name.replace('_', '-')}={value}" for name, value in SETTINGS.items()]
    assert not main(["train", corpus, "--features", table, "-o", output, *options])
    np.testing.assert_array_equal(KeyedVectors.load(output)["65"], trained(str).wv["65"])
    assert main(["train", corpus, "--features", table, "-o", table])
