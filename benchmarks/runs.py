"""One training run in a fresh process, so that no run warms or bloats the next."""

import hashlib
import json
import multiprocessing
import os
import resource
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from statistics import mean

import numpy as np
from hardware import round_trip_ns

# word2vec.c's flag for each setting, and the value that gensim takes if it is not given.
FLAGS = {
    "vector_size": ("-size", 100),
    "window": ("-window", 5),
    "negative": ("-negative", 5),
    "hs": ("-hs", 0),
    "sample": ("-sample", 1e-3),
    "alpha": ("-alpha", 0.025),
    "min_count": ("-min-count", 5),
    "epochs": ("-iter", 5),
    "workers": ("-threads", 3),
}


@dataclass
class Run:
    seconds: float
    peak_mb: float
    keys: list
    vectors: np.ndarray
    examples: float = np.nan
    round_trip: float = np.nan


def peak_mb():
    # getrusage would report the parent's peak, which a child inherits.
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 1024


def in_fresh_process(function, *args):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *args).result()


def _library(name, mode, corpus, settings):
    if build := settings.pop("build", None):
        os.environ["FASTW2V_KERNEL"] = build
    kind = getattr(import_module(f"{name}.models"), settings.pop("model", "Word2Vec"))
    LineSentence = import_module("gensim.models.word2vec" if name == "gensim" else name).LineSentence
    if mode == "lists":
        source = {"sentences": list(LineSentence(corpus))}
    elif mode == "iterable":
        source = {"sentences": LineSentence(corpus)}
    else:
        source = {"corpus_file": corpus}
    start = time.perf_counter()
    model = kind(**source, **settings)
    seconds = time.perf_counter() - start
    examples = model.running_training_loss / mean(getattr(model, "loss_history", [np.nan]))
    return Run(seconds, peak_mb(), model.wv.index_to_key, model.wv.vectors, examples)


def _program(path, mode, corpus, settings):
    from fastw2v import KeyedVectors

    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "vectors.bin"
        command = [path, "-train", corpus, "-output", output, "-binary", "1", "-cbow", str(1 - settings.get("sg", 0))]
        command += [str(part) for name, (flag, usual) in FLAGS.items() for part in (flag, settings.get(name, usual))]
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True, cwd=folder)
        seconds = time.perf_counter() - start
        wv = KeyedVectors.load_word2vec_format(output, binary=True)
    return Run(seconds, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024, wv.index_to_key, wv.vectors)


def train(trainer, corpus, settings, mode="file"):
    """The trainer is "fastw2v", "gensim", or the path of a program that takes word2vec.c's flags."""
    run_it = _library if trainer in ("fastw2v", "gensim") else _program
    before = round_trip_ns()
    run = in_fresh_process(run_it, trainer, mode, os.path.abspath(corpus), settings)
    run.round_trip = (before + round_trip_ns()) / 2
    return run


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
