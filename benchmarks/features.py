"""Items that were never seen: vectors from features, beside averages of the trained items that share them."""

import argparse
import json
import time
from collections import defaultdict
from statistics import mean, median

import numpy as np
import pyarrow.parquet
from scipy import sparse

from fastw2v import Word2Vec, presets

DECAY, TOPN, FOLDS, RIDGE = 0.6, 10, 10, 3


def read(path):
    """Each user's items in order, and each item's features."""
    table = pyarrow.parquet.read_table(path).sort_by([("user", "ascending"), ("position", "ascending")]).to_pydict()
    users = defaultdict(list)
    for user, item in zip(table["user"], table["item"]):
        users[user].append(item)
    return list(users.values()), dict(zip(table["item"], table["attributes"]))


def matrix_of(lists, columns, weight=lambda age: 1.0):
    cells = [(weight(age), row, item) for row, items in enumerate(lists) for age, item in enumerate(items[::-1])]
    values, rows, items = zip(*cells)
    return sparse.csr_array((values, (rows, items)), (len(lists), columns), np.float32)


def hit_rate(histories, targets, inputs, outputs, candidates):
    """In percent. What a history holds is left out, and a tie counts as a miss."""
    hits = []
    for start in range(0, len(targets), 2000):
        weights, wanted = histories[start : start + 2000], targets[start : start + 2000]
        scores = (weights @ inputs) @ outputs.T
        scores[:, ~candidates] = scores[weights.nonzero()] = -np.inf
        hits += list((scores >= scores[np.arange(len(wanted)), wanted][:, None]).sum(1) <= TOPN)
    return 100 * np.mean(hits)


def by_item(model, items):
    """E and E', with a row for each item number."""
    arrays = np.zeros((2, items, model.vector_size), np.float32)
    arrays[:, model.wv.index_to_key] = model.wv.vectors, model.syn1neg
    return arrays


def averaged(rows, has, known):
    """For each feature the mean of its trained items, and for each item the mean of its features."""
    means = has[known].T @ rows[known] / np.maximum(has[known].sum(0), 1)[:, None]
    return has @ means / np.maximum(has.sum(1), 1)[:, None]


def regressed(rows, has, known):
    products, centre = (has[known].T @ has[known]).toarray(), rows[known].mean(0)
    return centre + has @ np.linalg.solve(
        products + RIDGE * np.eye(len(products)), has[known].T @ (rows[known] - centre)
    )


def one_fold(users, features, cold, settings):
    """Train without the cold items and without each user's last one. Gives the scores of each method."""
    items, corpus = len(cold), [[item for item in user[:-1] if not cold[item]] for user in users]
    seconds, models = {}, {}
    for name, given in (("plain", None), ("features", features)):
        began = time.perf_counter()
        models[name] = Word2Vec(corpus, features=given, **settings)
        seconds[name] = time.perf_counter() - began
    counts = np.bincount([item for user in corpus for item in user], minlength=items)
    known, plain = counts > 0, by_item(models["plain"], items)
    models["features"].wv.add_items()
    has = matrix_of([features.get(item, []) for item in range(items)], 1 + max(map(max, features.values())))
    methods = {
        "Bestsellers": (np.ones((items, 1)), counts[:, None] + np.linspace(0, 0.5, items)[:, None]),
        "No features, cold items skipped": plain,
        "Average of items that share features": [np.where(known[:, None], m, averaged(m, has, known)) for m in plain],
        "Ridge regression on features": [np.where(known[:, None], m, regressed(m, has, known)) for m in plain],
        "`features=`": by_item(models["features"], items),
    }
    histories = matrix_of([user[:-1] for user in users], items, lambda age: DECAY**age)
    latest, targets = np.array([user[-2:] for user in users]).T
    tasks = {
        "Known items": (histories, known[latest] & known[targets], known),
        "Cold item alone": (matrix_of(latest[:, None], items), cold[latest] & known[targets], known),
        "History ends in one": (histories, cold[latest] & known[targets], known),
        "Cold target among cold": (histories, cold[targets], cold),
        "Cold target among all": (histories, cold[targets], cold | known),
    }
    scores = {
        name: {
            task: hit_rate(weights[chosen], targets[chosen], *(np.float32(m) for m in arrays), candidates)
            for task, (weights, chosen, candidates) in tasks.items()
        }
        for name, arrays in methods.items()
    }
    return scores, seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", help="Parquet with the integer columns user, item, position and attributes (a list)")
    parser.add_argument("--folds", type=int, default=4, help=f"each makes another one in {FOLDS} items cold")
    parser.add_argument("--settings", type=json.loads, default={}, help="changes to presets.ITEMS, as JSON")
    parser.add_argument("--tune", action="store_true", help="predict the second-last item, and never see the last")
    args = parser.parse_args()
    users, features = read(args.log)
    users = [user[:-1] for user in users] if args.tune else users
    folds = np.random.default_rng(1).integers(FOLDS, size=max(features) + 1)
    folds[np.setdiff1d(np.arange(len(folds)), list(features))] = -1
    runs = [one_fold(users, features, folds == fold, presets.ITEMS | args.settings) for fold in range(args.folds)]
    first = runs[0][0]
    tasks = list(first["Bestsellers"])
    print(f"| Hit rate at {TOPN} | {' | '.join(tasks)} |\n|{'---|' * (len(tasks) + 1)}")
    for name in first:
        print(f"| {name} | {' | '.join(f'{mean(run[name][task] for run, _ in runs):.1f}' for task in tasks)} |")
    for name in runs[0][1]:
        print(f"Training, {name}: {median(seconds[name] for _, seconds in runs):.1f} s")


if __name__ == "__main__":
    main()
