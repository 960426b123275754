"""The `train` command."""

import argparse
import inspect
import os
import sys
import time
from contextlib import redirect_stdout
from typing import Any

from ..models import FastText
from ..models.word2vec import Word2Vec
from ..support import tuning
from ..support.files import is_url, may_exist, name_of
from .common import Arguments, add_command, report
from .corpora import add_inputs, add_phrase_options, open_corpus, refuse_overwrite, show_progress, with_phrases
from .vector_files import MODELS, add_format, write_any

VALUES = {
    "vector_size": (int, "dimensions"),
    "window": (int, "the most words on each side of the centre"),
    "min_count": (int, "drop rarer words"),
    "max_final_vocab": (int, "keep at most this many words"),
    "epochs": (int, "passes over the corpus"),
    "negative": (int, "noise words for each prediction"),
    "ns_exponent": (float, "noise words are drawn by count to this power"),
    "sample": (float, "subsampling threshold; 0 keeps every word"),
    "alpha": (float, "first learning rate"),
    "min_alpha": (float, "last learning rate"),
    "min_n": (int, "fasttext: the shortest character n-gram"),
    "max_n": (int, "fasttext: the longest"),
    "bucket": (int, "fasttext: rows that the n-grams are hashed into"),
    "x_max": (float, "glove: the count from which a pair has full weight"),
    "smoothing": (float, "ppmisvd: the power of the context counts"),
    "shift": (float, "ppmisvd: its log is taken off each PMI"),
    "power": (float, "ppmisvd: of the singular values; glove: of the counts in the weights"),
    "weighting": (str, "ppmisvd, glove: flat, harmonic or linear in the distance"),
    "memory": (float, "ppmisvd, glove: bytes of counts to hold before using the disk"),
    "workers": (int, "threads; every usable CPU if not given"),
    "seed": (int, "of the random numbers"),
    "encoding": (str, "of the input"),
}
SWITCHES = {
    "sg": "skip-gram, and not CBOW",
    "hs": "hierarchical softmax; add --negative 0 to use it alone",
    "softmax": "the exact full softmax, for small vocabularies",
    "per_pair": "one step with fresh noise words for each pair",
    "cbow_mean": "average the context, and do not sum it",
    "shrink_windows": "draw each window's radius at random",
    "reread": "read the input again for each epoch, and use no temporary file",
}


def _arguments_of(kind: type) -> dict[str, inspect.Parameter]:
    inherited = _arguments_of(Word2Vec) if kind is FastText else {}
    return inherited | dict(inspect.signature(kind).parameters)


def _settings(args: Arguments) -> dict[str, Any]:
    settings = {name: getattr(args, name) for name in (*VALUES, *SWITCHES) if hasattr(args, name)}
    if (
        foreign := (settings.keys() | {"checkpoint"} if args.resume or args.checkpoint else settings.keys())
        - _arguments_of(MODELS[args.model]).keys()
    ):
        raise ValueError(f"--model {args.model} has no {min(foreign).replace('_', '-')} option")
    return settings


def _trained_on_cluster(args: Arguments, settings: dict[str, Any]) -> Word2Vec:
    from .. import distributed

    if args.phrases or MODELS[args.model] is not Word2Vec:
        raise ValueError("a cluster trains only --model word2vec, without --phrases")
    corpus = open_corpus(args)
    with redirect_stdout(sys.stderr):  # Ray prints its notices, and stdout is for results
        return distributed.train(corpus, args.num_workers, address=args.cluster, resume=args.resume, **settings)


def _trained(args: Arguments, checkpoint: str | None) -> Any:
    kind, settings = MODELS[args.model], _settings(args)
    if args.resume and not (checkpoint and may_exist(checkpoint)):
        print("fastw2v: there is no checkpoint to resume, so training starts at the beginning", file=sys.stderr)
    settings["progress"] = show_progress(args)
    saving: dict[str, Any] = {"checkpoint": checkpoint, "checkpoint_every": args.checkpoint_every}
    if args.cluster or args.num_workers is not None:
        return _trained_on_cluster(args, settings | saving)
    corpus = with_phrases(args, open_corpus(args), args.phrases)
    if not issubclass(kind, Word2Vec):
        return kind(corpus, **settings)
    if args.resume and checkpoint and (model := kind._load_checkpoint(checkpoint, settings)):
        model.resume(corpus, **saving)
        return model
    return kind(corpus, **settings, **saving)


def train(args: Arguments) -> None:
    """Train word vectors on text with one sentence a line, or on Wikipedia dumps."""
    refuse_overwrite(args.output, args.inputs)
    beside = not is_url(args.output) and (os.path.isfile(args.output) or not os.path.exists(args.output))
    checkpoint = args.checkpoint or (f"{args.output}.checkpoint" if beside else None)
    began = time.perf_counter()
    model = _trained(args, checkpoint)
    write_any(model, args.output, args.format)
    if checkpoint and os.path.isfile(checkpoint) and not args.checkpoint:
        os.remove(checkpoint)
    result = {
        "output": name_of(args.output),
        "keys": len(model.wv),
        "words": model.corpus_total_words,
        "loss": model.loss_history[-1] if getattr(model, "loss_history", None) else None,
        "seconds": time.perf_counter() - began,
    }
    report(args, result, result.items())


def add_commands(commands: Any) -> None:
    parser = add_command(commands, train)
    parser.epilog = "Defaults are those of the first model that has the option. "
    parser.epilog += "With -train FILE, it takes word2vec.c's flags and defaults."
    add_inputs(parser)
    parser.add_argument("-o", "--output", required=True)
    add_format(parser)
    parser.add_argument(
        "--model", choices=MODELS, default="word2vec", type=lambda name: name.lower().replace("-", "").replace("_", "")
    )
    defaults = {name: one for kind in reversed(MODELS.values()) for name, one in _arguments_of(kind).items()}
    for name, (kind, text) in VALUES.items():
        text += "" if defaults[name].default is None else f" (default: {defaults[name].default})"
        parser.add_argument(f"--{name.replace('_', '-')}", type=kind, default=argparse.SUPPRESS, help=text)
    for name, text in SWITCHES.items():
        flag, text = f"--{name.replace('_', '-')}", f"{text} (default: {int(defaults[name].default)})"
        parser.add_argument(flag, type=int, nargs="?", const=1, metavar="0|1", default=argparse.SUPPRESS, help=text)
    parser.add_argument("--checkpoint", help="where to keep it (default: OUTPUT.checkpoint, removed at the end)")
    parser.add_argument("--checkpoint-every", type=float, default=tuning.CHECKPOINT_SECONDS, metavar="SECONDS")
    parser.add_argument("--resume", action="store_true", help="go on from the checkpoint, if there is one")
    parser.add_argument("--cluster", metavar="ADDRESS", help="train on Ray: its head's HOST:PORT, auto, or local")
    parser.add_argument("--num-workers", type=int, metavar="N", help="Ray workers (default: one for each node)")
    parser.add_argument(
        "--phrases", type=int, nargs="?", const=1, default=0, metavar="PASSES", help="join phrases first"
    )
    add_phrase_options(parser)
