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
        if build != import_module("fastw2v._native.kernel").BUILD:
            raise RuntimeError("fastw2v was imported before its build could be chosen")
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
    return Run(seconds, peak_mb(), model.wv.index_to_key, model.wv.vectors)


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


def reference(corpus, settings, cache, mode):
    """gensim's vectors, as a reference for quality. They are slow to make and untimed, so they are cached."""
    name = hashlib.sha256(Path(corpus).read_bytes() + json.dumps(settings, sort_keys=True).encode())
    path = Path(cache) / f"{name.hexdigest()[:16]}-{mode}.npz"
    if not path.exists():
        run = train("gensim", corpus, settings, mode)
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(path, keys=json.dumps(run.keys), vectors=run.vectors)
    with np.load(path) as saved:
        return Run(np.nan, np.nan, json.loads(str(saved["keys"])), saved["vectors"])


def add_reference_options(parser):
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--gensim-seeds", type=int, default=3, help="untimed runs of gensim in each input mode")
    parser.add_argument("--cache", default=".benchmark-cache", help="folder for gensim's reference vectors")


def beside_gensim(corpus, settings, args):
    """Our runs, and gensim's in each of its input modes, whose learning rates fall by different schedules."""
    each = [{**settings, "workers": args.workers, "seed": seed} for seed in range(1, args.seeds + 1)]
    theirs = [
        [reference(corpus, one, args.cache, mode) for one in each[: args.gensim_seeds]] for mode in ("iterable", "file")
    ]
    return [train("fastw2v", corpus, one) for one in each], *theirs
