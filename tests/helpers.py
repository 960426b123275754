import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

from fastw2v.corpus.source import sentences_of
from fastw2v.corpus.sources import encode

DATA = Path(__file__).parent / "data"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals, limits or /proc")


def topic_sentences(count=1500, words=20, length=12, topics="abcd", seed=0):
    """Each sentence draws on one topic's words, which start with its letter."""
    rng = np.random.default_rng(seed)
    return [[f"{topics[i % len(topics)]}{n}" for n in rng.integers(words, size=length)] for i in range(count)]


def topic_purity(wv):
    """The share of words whose nearest neighbour has their topic."""
    return np.mean([wv.most_similar(key, topn=1)[0][0][0] == key[0] for key in wv.index_to_key])


def decoded(source, workers=2, **options):
    corpus = encode(source, workers, **options)
    return list(sentences_of([(corpus.lexicon, corpus.ids())])) if corpus.length else []


def python_command(code, *args):
    return [sys.executable, "-c", textwrap.dedent(code), *map(str, args)]


def run_python(code, *args, **options):
    return subprocess.run(python_command(code, *args), capture_output=True, text=True, timeout=120, **options)


def assert_same_vectors(a, b):
    assert a.index_to_key == b.index_to_key
    np.testing.assert_array_equal(a.vectors, b.vectors)


def damaged_copies(data, rng, count):
    """The data cut short, or with one byte changed."""
    for _ in range(count):
        at = int(rng.integers(len(data)))
        yield data[:at]
        yield data[:at] + bytes([data[at] ^ int(rng.integers(1, 256))]) + data[at + 1 :]
