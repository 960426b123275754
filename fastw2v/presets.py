"""Settings for common jobs, as plain dicts: ``Word2Vec(corpus, **presets.TEXT)``.

To change one value, merge it in: ``Word2Vec(corpus, **presets.TEXT | {"vector_size": 300})``.
QUICK and TEXT are for text of a million tokens or more. On a small vocabulary, their `sample` would drop most tokens.
"""

from typing import Any

QUICK: dict[str, Any] = {"sg": 1, "epochs": 3, "alpha": 0.055, "sample": 1.5e-4}
"""About the scores of gensim's default skip-gram, in the least time."""

TEXT: dict[str, Any] = {"sg": 1, "epochs": 15, "alpha": 0.03, "sample": 1e-4}
"""Clearly better vectors, in a fraction of gensim's time."""

GRAPH: dict[str, Any] = {"sg": 1, "vector_size": 128, "window": 5, "epochs": 1, "sample": 0}
"""For `RandomWalks`. Its walks are long and many, so one epoch is enough, and a small graph needs every step."""

ITEMS: dict[str, Any] = {
    **{"sg": 0, "window": (6, 0), "vector_size": 256, "epochs": 30, "alpha": 0.04, "output_start": 0.6},
    **{"negative": 30, "ns_exponent": 0, "sample": 0, "min_count": 1},
}
"""For `Word2Vec.recommend`, on each user's items in the order of time."""

BASKETS: dict[str, Any] = ITEMS | {"window": None, "epochs": 5}
"""For `Word2Vec.recommend`, on sets of items that have no order."""
