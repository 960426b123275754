"""Libraries that are built on gensim, run unedited with `python` and with `fastw2v run`."""

import argparse
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
from library_jobs import JOBS

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--nodes", help="a folder with edges.csv and target.csv, as karateclub's data sets have")
parser.add_argument("--graphs", help="a folder with graphs.json and target.csv")
parser.add_argument("--topics", help="JSON Lines with text and label")
parser.add_argument("--entities", help="pyRDF2Vec's folder of the MUTAG graph")
parser.add_argument("--only", nargs="+", choices=JOBS, default=JOBS)
parser.add_argument("--runs", type=int, default=1)
args = parser.parse_args()

print(
    "| Job | gensim, s | fastw2v, s | Ratio | gensim, accuracy | fastw2v, accuracy | Commonest label |\n"
    + "|---" * 7
    + "|"
)
for name in args.only:
    if data := getattr(args, JOBS[name].__name__):
        script, results = [Path(__file__).with_name("library_jobs.py"), name, data], []
        for runner in ([], ["-m", "fastw2v", "run"]):
            command = [sys.executable, *runner, *script]
            runs = [subprocess.run(command, stdout=subprocess.PIPE, check=False) for _ in range(args.runs)]
            found = [[np.nan] * 3 if run.returncode else json.loads(run.stdout.splitlines()[-1]) for run in runs]
            results.append(np.median(found, 0))
        (slow, theirs, trivial), (fast, ours, _) = results
        print(
            f"| {name} | {slow:.1f} | {fast:.1f} | {slow / fast:.1f}x | {theirs:.1f} | {ours:.1f} | {trivial:.1f} |",
            flush=True,
        )
