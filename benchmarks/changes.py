"""Swap pairs of words in the second half of a corpus, and see whether `changes_from` finds them."""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np

from fastw2v import Word2Vec, presets

SETTINGS = {"QUICK": presets.QUICK, "TEXT": presets.TEXT, "CBOW": {}}
BANDS = ((20, 100), (100, 1000), (1000, 10_000))  # Uses of a swapped word in the half that has fewer.


def halves(path, pairs, seed):
    """Both halves, the second with its swaps, and the swapped words. Every other pair swaps only half of its uses."""
    lines = Path(path).read_text(encoding="utf-8").splitlines()
    first, second = lines[: len(lines) // 2], lines[len(lines) // 2 :]
    counts = Counter(" ".join(first).split()) & Counter(" ".join(second).split())
    rng, swaps = np.random.default_rng(seed), {}
    for low, high in BANDS:
        words = sorted(word for word, count in counts.items() if low <= count < high)
        for number, (a, b) in enumerate(rng.choice(words, (pairs, 2), replace=False).tolist()):
            swaps |= {a: (b, 1 - number % 2 / 2), b: (a, 1 - number % 2 / 2)}
    swapped = [
        [swaps[word][0] if word in swaps and rng.random() < swaps[word][1] else word for word in line.split()]
        for line in second
    ]
    return [line.split() for line in first], swapped, {word: share for word, (_, share) in swaps.items()}


def by_cosine(old, new, least):
    """The baseline: the shared words that were seen `least` times in both halves, by their cosine after alignment."""
    aligned = new.align_to(old)
    keys = [key for key in new.index_to_key if key in old]
    keys = [key for key in keys if min(wv.get_vecattr(key, "count") for wv in (old, new)) >= least]
    cosines = [aligned.get_vector(key, norm=True) @ old.get_vector(key, norm=True) for key in keys]
    return [keys[place] for place in np.argsort(cosines)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--pairs", type=int, default=10, help="in each of three bands of frequency")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--settings", nargs="+", choices=SETTINGS, default=list(SETTINGS))
    args = parser.parse_args()
    first, second, swapped = halves(args.corpus, args.pairs, args.seed)
    print(f"| Training | Ranking | Swapped words among the first {len(swapped)} | Swapped always | Half the time |")
    print("|---|---|---|---|---|")
    for name in args.settings:
        old, new = (Word2Vec(half, seed=seed, **SETTINGS[name]).wv for seed, half in enumerate((first, second)))
        rankings = {"Cosine": by_cosine(old, new, 0), "Cosine, 20 uses or more": by_cosine(old, new, 20)}
        rankings["`changes_from`"] = [key for key, _ in new.changes_from(old, len(swapped))]
        for ranking, keys in rankings.items():
            found = [swapped[key] for key in keys[: len(swapped)] if key in swapped]
            print(f"| {name} | {ranking} | {len(found)} | {found.count(1)} | {found.count(0.5)} |", flush=True)


if __name__ == "__main__":
    main()
