"""One training run in a fresh process, so that no run warms or bloats the next."""

import hashlib
import json
import multiprocessing
import os
import platform
import re
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np


@dataclass
class Run:
    seconds: float
    peak_mb: float
    keys: list
    vectors: np.ndarray


def peak_mb():
    # getrusage would report the parent's peak, which a child inherits.
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 1024


def describe_machine():
    from fastw2v._native import BUILD

    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    versions = ", ".join(f"{name} {version(name)}" for name in ("gensim", "numpy"))
    return f"{cpu[1] if cpu else platform.machine()}, {os.cpu_count()} cores, {BUILD} build, {versions}"


def in_fresh_process(function, *args):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *args).result()


def _train(library, mode, corpus, settings):
    if library == "gensim":
        from gensim.models.word2vec import LineSentence, Word2Vec
    else:
        from fastw2v import LineSentence, Word2Vec
    if mode == "lists":
        source = {"sentences": list(LineSentence(corpus))}
    elif mode == "iterable":
        source = {"sentences": LineSentence(corpus)}
    else:
        source = {"corpus_file": corpus}
    start = time.perf_counter()
    model = Word2Vec(**source, **settings)
    seconds = time.perf_counter() - start
    return Run(seconds, peak_mb(), model.wv.index_to_key, model.wv.vectors)


def train(library, corpus, settings, mode="file"):
    return in_fresh_process(_train, library, mode, str(corpus), settings)


def reference(corpus, settings, cache):
    """gensim's iterable mode, the reference for quality. It is slow and untimed, so it is cached."""
    name = hashlib.sha256(Path(corpus).read_bytes() + json.dumps(settings, sort_keys=True).encode())
    path = Path(cache) / f"{name.hexdigest()[:16]}.npz"
    if not path.exists():
        run = train("gensim", corpus, settings, "iterable")
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(path, keys=json.dumps(run.keys), vectors=run.vectors)
    with np.load(path) as saved:
        return Run(np.nan, np.nan, json.loads(str(saved["keys"])), saved["vectors"])
