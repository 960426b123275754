"""Recommendations, their scores and their filters, against NumPy."""

import copy
import json

import numpy as np
import pandas as pd
import pytest
from helpers import decoded

from fastw2v import FastText, KeyTypeError, RaggedArray, Sequences, WithoutLast, Word2Vec, presets
from fastw2v.cli import main

ITEMS = 60


def chains(count, seed=0):
    """Each item is followed by the next higher one, from a start that favours the low ones."""
    rng = np.random.default_rng(seed)
    starts = rng.zipf(1.2, count) % ITEMS * 7
    return [[100 + (int(start) + i) % ITEMS for i in range(rng.integers(1, 8))] for start in starts]


@pytest.fixture(scope="module")
def shop():
    return Word2Vec(WithoutLast(chains(1500)), **presets.ITEMS | {"vector_size": 24, "workers": 1})


def expected_scores(model, history, decay, exclude_seen=True, include=None, exclude=None, bestsellers=False):
    """The score of every item, with -inf for those that may not come."""
    wv = model.wv
    known = [key for key in history if key in wv.key_to_index]
    if known and not bestsellers:
        weights = decay ** np.arange(len(known))[::-1]
        scores = model.syn1neg.astype(float) @ (weights @ wv[known] / weights.sum())
    else:
        scores = wv.expandos["count"] / wv.expandos["count"].sum()
    banned = {*(known if exclude_seen else ()), *(exclude or ())}
    return np.where([k not in banned and (include is None or k in include) for k in wv.index_to_key], scores, -np.inf)


@pytest.mark.parametrize("seed", range(16))
def test_recommendations_are_the_best_allowed_items(shop, seed, monkeypatch):
    for name, value in {"BATCH_HISTORIES": 17, "BATCH_QUERIES": 7, "SKIPPED_ROWS": 10}.items():
        monkeypatch.setattr(f"fastw2v.support.tuning.{name}", value)
    rng = np.random.default_rng(seed)

    def some(most):
        return rng.integers(90, 170, rng.integers(most + 1)).tolist()

    histories, topn, decay = [some(6) for _ in range(40)], [1, 5, 99][seed % 3], [0.5, 1.0, 0.0][seed % 5 % 3]
    given, meant = {}, {}
    for name, kind in (("include", seed % 4), ("exclude", seed // 4)):
        pool = [some(3), some(150), some(30), None]
        prepared = [keys and shop.wv.key_filter(keys) for keys in pool]
        picks = rng.integers(4, size=40) if kind == 3 else [[3, 1, 2][kind]] * 40
        meant[name] = [pool[i] for i in picks]
        each = [(prepared if rng.random() < 0.5 else pool)[i] for i in picks]
        given[name] = [None, np.array(pool[1], int), prepared[2], each][kind]
    rows, scores = shop.recommend(histories, topn, **given, exclude_seen=seed % 2 == 0, decay=decay)
    assert rows.shape == scores.shape == (40, min(topn, ITEMS))
    for history, found, values, *filters in zip(histories, rows, scores, *meant.values()):
        wanted = expected_scores(shop, history, decay, seed % 2 == 0, *filters)
        np.testing.assert_allclose(values, np.sort(wanted)[::-1][:topn], atol=1e-5, rtol=1e-5)
        np.testing.assert_allclose(np.append(wanted, -np.inf)[found], values, atol=1e-5, rtol=1e-5)
        assert len(set(found[found >= 0])) == np.isfinite(values).sum()


def test_histories_are_any_corpus(shop):
    lists = [[101, 102], [], [999], [130]]
    log = pd.DataFrame({"user": [2, 1, 1], "item": [130, 102, 101], "time": [0, 2, 1]})
    rows, _ = shop.recommend(lists, 3)
    assert [items[0] for items in shop.wv.keys_at(rows)] == [103, *shop.wv.index_to_key[:1] * 2, 131]
    for same in (
        iter(lists),
        RaggedArray([101, 102, 999, 130], [0, 2, 2, 3, 4]),
        pd.Series([lists[0], None, *lists[2:]]),
    ):
        np.testing.assert_array_equal(shop.recommend(same, 3)[0], rows)
    np.testing.assert_array_equal(shop.recommend(Sequences(log, order="time"), 3)[0], rows[[0, 3]])
    assert shop.recommend([])[0].shape == (0, 10)
    assert shop.recommend(lists, 0)[0].shape == (4, 0)


def test_baskets_have_no_order_and_text_keeps_its_lines(sentences, tmp_path):
    (tmp_path / "h").write_text("a1 b2 zz\n\nb2 a1\n")
    for kind, options in ((Word2Vec, {}), (FastText, {"bucket": 50})):
        model = kind(sentences, window=None, vector_size=8, epochs=1, **options)
        _, scores = model.recommend(tmp_path / "h")
        wanted = [np.sort(expected_scores(model, keys, 1))[::-1][:10] for keys in (["a1", "b2"], [], ["a1", "b2"])]
        np.testing.assert_allclose(scores, wanted, atol=1e-5)


def test_untrained_items_are_never_recommended():
    model = Word2Vec(chains(300), **presets.ITEMS | {"vector_size": 8, "epochs": 5})
    before = model.recommend(chains(9), 50, exclude=[[101]] * 9)
    model.build_vocab([[7, 8]], update=True)
    np.testing.assert_array_equal(model.recommend(chains(9), 50, exclude=[[101]] * 9), before)
    model.init_weights()
    with pytest.raises(RuntimeError, match="untrained"):
        model.recommend([[101]])


def test_a_short_update_does_not_flood_the_lists_with_new_items(shop):
    model = copy.deepcopy(shop)
    model.train([[110, new] for new in range(20)], update=True, epochs=1)
    rows, _ = model.recommend([[key] for key in range(120, 160)], 10)
    assert np.mean(rows >= ITEMS) < 0.25


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        ("recommend([['101']])", KeyTypeError, "keys are integers"),
        ("recommend([101, 102])", TypeError, "must be a list"),
        ("recommend([[101]], include=['101'])", KeyTypeError, "keys are integers"),
        ("recommend([[101]], include=[[101], [102]])", ValueError, "each of 1 queries, not 2"),
        ("recommend([[101], [102]], exclude=[[101], 102])", TypeError, "mixes"),
        ("recommend([[101]], decay=2)", ValueError, "decay"),
        ("recommend([[101]], topn=-1)", ValueError, "topn"),
        ("evaluate_next_item([[101], []])", ValueError, "two items"),
    ],
)
def test_mistakes_are_named(shop, call, error, message):
    with pytest.raises(error, match=message):
        eval(f"shop.{call}")


def test_a_tree_cannot_recommend():
    with pytest.raises(RuntimeError, match="negative"):
        Word2Vec(chains(50), hs=1, negative=0, sample=0).recommend([[101]])


@pytest.mark.parametrize("exclude_seen", [True, False])
def test_scores_follow_their_definitions(shop, exclude_seen):
    sequences = [*chains(200, 5), [101, 102, 999], [999, 107], [105, 106, 105], [998, 998], []]
    result = shop.evaluate_next_item(sequences, 3, exclude_seen=exclude_seen, decay=0.5)
    scored = [items for items in sequences if len(items) > 1]
    for bestsellers, ours in ((False, (result.hit_rate, result.ndcg, result.coverage)), (True, result.bestsellers)):
        scores = [expected_scores(shop, items[:-1], 0.5, exclude_seen, bestsellers=bestsellers) for items in scored]
        lists = [[shop.wv.index_to_key[row] for row in np.argsort(-each, kind="stable")[:3]] for each in scores]
        gains = [1 / np.log2(2 + best.index(items[-1])) for best, items in zip(lists, scored) if items[-1] in best]
        assert ours == pytest.approx(
            (len(gains) / len(scored), sum(gains) / len(scored), len(np.unique(lists)) / ITEMS)
        )
    assert (result.sequences, result.unknown, result.repeated) == (len(scored), 2 / len(scored), 2 / len(scored))
    assert result.hit_rate > 0.9 > 0.4 > result.bestsellers.hit_rate


def test_a_model_that_saw_the_last_items_is_refused(tmp_path):
    sequences, settings = chains(200), {"vector_size": 4, "epochs": 1, "sample": 0}
    Word2Vec(sequences, **settings).save(tmp_path / "m")
    updated = Word2Vec(chains(200, 1), **settings)
    updated.train(sequences, update=True)
    for model, same in ((Word2Vec.load(tmp_path / "m"), sequences[::-1]), (updated, sequences)):
        with pytest.raises(ValueError, match="WithoutLast"):
            model.evaluate_next_item(same)
    tuned = Word2Vec(WithoutLast(sequences, 2), **settings).evaluate_next_item(WithoutLast(sequences))
    assert tuned.sequences == sum(len(items) > 2 for items in sequences)


@pytest.mark.parametrize("count", [0, 1, 2, 9])
@pytest.mark.parametrize("piece", [1, 4, 1000])
def test_without_last_across_pieces(count, piece, monkeypatch):
    monkeypatch.setattr("fastw2v.support.tuning.PIECE_IDS", piece)
    lists = [[], *chains(30), [], list(range(25))]
    wanted = [items[: max(len(items) - count, 0)] for items in lists]
    ragged = RaggedArray(np.concatenate(lists).astype(int), np.cumsum([0, *map(len, lists)]))
    assert decoded(WithoutLast(ragged, count)) == list(WithoutLast(lists, count)) == wanted


def test_a_held_out_item_leaves_no_trace():
    model = Word2Vec(WithoutLast([["a", "b", "last"]] * 9), min_count=0, sample=0)
    assert (sorted(model.wv.index_to_key), model.corpus_total_words) == (["a", "b"], 18)


@pytest.fixture
def run(shop, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shop.save("m")
    rows = [(f"u{user:03}", item, time) for user, items in enumerate(chains(300)) for time, item in enumerate(items)]
    pd.DataFrame(rows, columns=["user", "item", "time"]).sample(frac=1, random_state=0).to_parquet("log.parquet")

    def run(line, code=0):
        assert main(line.split()) == code
        out, err = capsys.readouterr()
        return err if code else json.loads(out) if "--json" in line else out

    return run


def lists_in(name):
    table = pd.read_parquet(name)
    assert (table["rank"] == table.groupby(table.columns[0]).cumcount() + 1).all()
    return table.groupby(table.columns[0], sort=False)[table.columns[2]].agg(list).to_dict()


def test_the_command_names_each_user(shop, run, tmp_path):
    pd.DataFrame({"item": range(110, 150), "stock": 1}).to_csv("stock.csv", index=False)
    (tmp_path / "banned").write_text("\ufeff111\r\n\r\n112\r\nother\r\n", encoding="utf-8")
    run("recommend m log.parquet --order time -n 4 --include stock.csv --exclude banned -o out.parquet")
    rows, scores = shop.recommend(chains(300), 4, range(110, 150), [111, 112])
    assert lists_in("out.parquet") == {f"u{user:03}": items for user, items in enumerate(shop.wv.keys_at(rows))}
    np.testing.assert_array_equal(pd.read_parquet("out.parquet")["score"], scores.ravel())
    (tmp_path / "late.csv").write_text("user,item,time\nann,101,0\nann,120,99\nbob,130,5\n")
    found = run("recommend m late.csv --order time --gap 10 -n 1 --json")
    assert [(entry["user"], entry["item"]) for entry in found] == [("ann", 121), ("bob", 131)]
    (tmp_path / "lines").write_text("101 102\n\n")
    found = [line.split("\t")[:3] for line in run("recommend m lines -n 1").splitlines()]
    assert found == [["line", "rank", "item"], ["1", "1", "103"], ["2", "1", str(shop.wv.index_to_key[0])]]
    assert "Parquet" in run("recommend m lines -o out.csv", 1)
    assert "input" in run("recommend m log.parquet -o log.parquet", 1)


def test_the_commands_train_and_evaluate(run):
    train = "train log.parquet --order time --preset items --vector-size 16 -o new"
    run(f"{train} --hold-out-last")
    result = run("evaluate-next-item new log.parquet --order time -n 2 --json")
    assert result["hit_rate"] == Word2Vec.load("new").evaluate_next_item(chains(300), 2).hit_rate > 0.7
    run(train)
    assert "--hold-out-last" in run("evaluate-next-item new log.parquet --order time", 1)


def test_every_items_neighbours(shop, run, monkeypatch):
    monkeypatch.setattr("fastw2v.support.tuning.BATCH_QUERIES", 7)
    keys, wv = shop.wv.index_to_key, shop.wv
    for metric in ("cosine", "dot"):
        assert run(f"neighbours m -n 3 --metric {metric} -o near.parquet --json")["rows"] == 3 * ITEMS
        assert lists_in("near.parquet") == {k: [n for n, _ in wv.most_similar(k, topn=3, metric=metric)] for k in keys}
    run("neighbours m --next -n 2 -o next.parquet")
    assert lists_in("next.parquet") == dict(zip(keys, wv.keys_at(shop.recommend([[key] for key in keys], 2)[0])))
    wv.save("v")
    assert "whole word2vec model" in run("neighbours v --next", 1)
