"""The machine: its name, the distance between its cores, and one core's arithmetic peak."""

import os
import platform
import re
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np

TRIPS = 30_000


@cache
def _probe():
    import pyximport

    os.environ["CFLAGS"] = "-O3 -march=native"
    pyximport.install(setup_args={"include_dirs": [str(Path(__file__).parents[1] / "fastw2v" / "_native" / "shared")]})
    import probe

    return probe


def round_trip_ns():
    """How long a cache line takes from the first usable core to the last and back. A host may move them."""
    cores, cell, probe = sorted(os.sched_getaffinity(0)), np.zeros(16, np.int64), _probe()
    if len(cores) == 1:
        return float("nan")

    def play(side):
        os.sched_setaffinity(0, [cores[-side]])  # of this thread alone
        start = time.perf_counter()
        probe.bounce(cell, side, TRIPS)
        return time.perf_counter() - start

    with ThreadPoolExecutor(2) as pool:
        return min(pool.map(play, (0, 1))) / TRIPS * 1e9


@cache
def peak_gflops():
    rates, probe = [], _probe()
    for _ in range(9):
        start = time.perf_counter()
        rates.append(probe.multiply(np.ones(16, np.float32), 10**7) / (time.perf_counter() - start) / 1e9)
    return max(rates)


def describe_machine():
    from fastw2v._native.kernel import BUILD

    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    versions = ", ".join(f"{name} {version(name)}" for name in ("gensim", "numpy"))
    cores = f"{os.cpu_count()} cores of {peak_gflops():.0f} GFLOP/s"
    return f"{cpu[1] if cpu else platform.machine()}, {cores}, {BUILD} build, {versions}"
