"""Ray workers of one thread each, all on this machine, beside training without Ray."""

import argparse
import time
from pathlib import Path
from statistics import mean, median

import ray
from hardware import describe_machine
from ray.cluster_utils import Cluster
from scoring import add_options, quality

from fastw2v import Word2Vec, distributed
from fastw2v.distributed.cluster import connected, private


def loopback_bytes():
    return int(Path("/proc/net/dev").read_text().split("lo:")[1].split()[0])


def traffic(args, count):
    """Each worker gets a Ray node of its own, so what they exchange goes through the network stack."""
    with private():
        nodes = Cluster()
        for cpus in [0, *[1] * count]:
            nodes.add_node(num_cpus=cpus, object_store_memory=1 << 30, include_dashboard=False)
        ray.init(nodes.address, logging_level="error")
    try:
        before = loopback_bytes()
        model = distributed.train(args.shards, count, sg=1)
        sent, size = (loopback_bytes() - before) / model.epochs, 2 * model.wv.vectors.nbytes
        print(f"{count} nodes: {sent / 1e9:.1f} GB an epoch, or {sent / count / size:.1f} models for each worker")
    finally:
        ray.shutdown()
        nodes.shutdown()


def row(args, count, sg):
    seconds, scores = [], []
    for seed in range(1, args.seeds + 1):
        settings, start = {"sg": sg, "seed": seed, "workers": 1}, time.perf_counter()
        model = distributed.train(args.shards, count, **settings) if count else Word2Vec(args.shards, **settings)
        seconds.append(time.perf_counter() - start)
        scores.append(quality(model.wv.index_to_key, model.wv.vectors, args)[:2])
    cells = ["Skip-gram" if sg else "CBOW", count or "No Ray", f"{median(seconds):.1f}"]
    print("|", *(f"{cell} |" for cell in [*cells, *(f"{mean(s):.1f}" for s in zip(*scores))]), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shards", nargs="+")
    parser.add_argument("--num-workers", type=int, nargs="+", default=[0, 1, 2, 8, 32], help="0 is without Ray")
    parser.add_argument("--sg", type=int, nargs="+", default=[1, 0])
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--traffic", type=int, metavar="NODES", help="count the bytes sent, and do nothing else")
    add_options(parser)
    args = parser.parse_args()
    if args.traffic:
        return traffic(args, args.traffic)
    print(describe_machine())
    print("\n| Model | Workers | Seconds | Analogies | Similarity |\n" + "|---" * 5 + "|")
    with connected("local"):
        for sg in args.sg:
            for count in args.num_workers:
                row(args, count, sg)


if __name__ == "__main__":
    main()
