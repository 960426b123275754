"""Ray: connecting to it or starting it, and the workers on it."""

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest import mock

import numpy as np
from xxhash import xxh3_64

from .._native.text.lexicon import Lexicon
from ..corpus.encoded import ids_in
from ..support import limits
from ..support.extras import require
from ..support.hints import Array
from ..support.machine import usable_cpus
from .shards import Shard, divide
from .worker import Assignment, Survey, Worker

logger = logging.getLogger(__name__)


@contextmanager
def private() -> Iterator[None]:
    """A Ray that starts in this block talks to this machine alone. It runs any code that reaches its ports."""
    variables = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    with (
        mock.patch.dict(os.environ, variables),
        mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),  # Ray read the variable at import.
        # Even with the dashboard and reporting off, this server would ask the clouds' metadata services who it is.
        mock.patch("ray._private.node.Node.start_api_server"),
    ):
        yield


@contextmanager
def connected(address: str | None) -> Iterator[Any]:
    """Ray, as the caller has set it up, or else for this block alone."""
    ray = require("ray", "ray")
    if ray.is_initialized():
        if address not in (None, "auto", ray.get_runtime_context().gcs_address):
            raise ValueError(f"Ray is already connected: leave out the address {address!r}, or call ray.shutdown()")
        yield ray
        return
    try:
        address = address or os.environ.get("RAY_ADDRESS") or "local"
        if address == "local":
            with private():
                ray.init(address, num_cpus=usable_cpus(), include_dashboard=False, logging_level=logging.ERROR)
        else:
            ray.init(address, logging_level=logging.ERROR)
        yield ray
    finally:
        ray.shutdown()


def layout(nodes: list[int], count: int | None, threads: int | None) -> tuple[int, int, int]:
    """From each node's CPUs: how many workers, their threads, and the CPUs that each reserves."""
    count = count or max(sum(cpus >= (threads or 1) for cpus in nodes), 1)
    most = next((n for n in range(max(nodes), 0, -1) if sum(cpus // n for cpus in nodes) >= count), 0)
    if threads is None:
        return count, max(most, 1), most if any(nodes) else 1
    if threads > most and len(nodes) == 1 and nodes[0]:
        return count, threads, most  # One machine runs them anyway, in turns.
    return count, threads, threads


class Cluster:
    """The workers, which together hold one corpus."""

    def __init__(self, ray: Any, stack: ExitStack, shards: list[Shard], count: int | None, threads: int | None) -> None:
        nodes = [int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"]]
        count, self.threads, cpus = layout(nodes, count, threads)
        if cpus and sum(n // cpus for n in nodes) < count:
            logger.warning("waiting for the cluster to grow to %d workers of %d CPUs", count, cpus)
        actor = ray.remote(
            num_cpus=cpus, max_restarts=-1, max_task_retries=limits.RAY_RETRIES, scheduling_strategy="SPREAD"
        )
        kind, self.ray = actor(Worker), ray
        self.workers = [kind.remote() for _ in range(count)]
        for worker in self.workers:
            stack.callback(ray.kill, worker)
        self.assignments = [ray.put(Assignment(n, own, self.threads)) for n, own in enumerate(divide(shards, count))]
        self.surveys: list[Survey] = self.get(self.call("survey"))
        self.length, self.words = (
            sum(survey.length for survey in self.surveys),
            sum(survey.words for survey in self.surveys),
        )
        # Checkpoints hold the digest of this text, so its wording must stay.
        described = ", ".join(f"Survey(length={one.length}, fingerprint={one.fingerprint!r})" for one in self.surveys)
        self.fingerprint = "cluster " + xxh3_64(f"[{described}]".encode()).hexdigest()

    def call(self, method: str, *arguments: Any, results: int = 1) -> list[Any]:
        methods = [getattr(worker, method).options(num_returns=results) for worker in self.workers]
        return [one.remote(own, *arguments) for one, own in zip(methods, self.assignments)]

    def get(self, references: list[Any]) -> list[Any]:
        """A worker's error is raised as it was, and without waiting for the others."""
        ray, waiting, values = self.ray, references, {}
        try:
            while waiting:
                (ready,), waiting = ray.wait(waiting)
                values[ready] = ray.get(ready)
        except ray.exceptions.RayTaskError as error:
            raise error.cause from None
        except ray.exceptions.RayError as error:
            raise RuntimeError(f"the cluster could not recover, perhaps for lack of memory: {error}") from error
        return [values[reference] for reference in references]

    def count_words(self) -> tuple[Lexicon, Array]:
        lexicon, totals = Lexicon(), np.zeros(0, np.int64)
        for reference in self.call("words"):
            ((keys, counts),) = self.get([reference])
            ids = ids_in(lexicon, keys, add=True)
            totals = np.pad(totals, (0, len(lexicon) - len(totals)))
            totals[ids] += counts
        return lexicon, totals
