"""The `train` command."""

import argparse
import inspect
import os
import sys
import time
from contextlib import nullcontext, redirect_stdout
from typing import Any

from .. import presets
from ..formats import exports
from ..models.word2vec import Word2Vec
from ..support.paths import name_of
from ..vectors.features import Features
from .common import Arguments, add_command, interruptible, report
from .corpora import add_inputs, add_phrase_options, column_name, inputs_of, show_progress, with_phrases
from .items import add_graph_options, add_log_options, any_corpus_of
from .runs import add_checkpoint_options, checkpointing, rescuing, resumed
from .vector_files import MODELS, add_format, check_output, write_any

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
    "output_start": (float, "the length of the random output rows to start from"),
    "min_n": (int, "fasttext: the shortest character n-gram"),
    "max_n": (int, "fasttext: the longest"),
    "bucket": (int, "fasttext: rows that the n-grams are hashed into"),
    "dm_tag_count": (int, "doc2vec: with --dm-concat, the tags of each document"),
    "x_max": (float, "glove: the count from which a pair has full weight"),
    "smoothing": (float, "ppmisvd: the power of the context counts"),
    "shift": (float, "ppmisvd: its log is taken off each PMI"),
    "power": (float, "ppmisvd: of the singular values; glove: of the counts in the weights"),
    "weighting": (str, "ppmisvd, glove: flat, harmonic or linear in the distance"),
    "memory": (float, "ppmisvd, glove: bytes of counts to hold before using the disk"),
    "features": (str, "word2vec: a table with a column named item, and columns of its features such as the brand"),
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
    "dm": "doc2vec: PV-DM; 0 is PV-DBOW",
    "dbow_words": "doc2vec: train word vectors beside PV-DBOW",
    "dm_concat": "doc2vec: lay the rows of PV-DM side by side",
    "shrink_windows": "draw each window's radius at random",
    "shuffle": "visit the sentences in a new order each epoch",
    "reread": "read the input again for each epoch, and use no temporary file",
}


def with_switch_values(arguments: list[str]) -> list[str]:
    """Give each bare switch its value, or argparse would take the input in ``--sg FILE`` for one.

    Parameters
    ----------
    arguments
        The command line.

    Returns
    -------
    list[str]
        The same, with ``--sg=1`` for a bare ``--sg``.

    Raises
    ------
    ValueError
        If a number after a switch could be its value or the first of several inputs.
    """
    switches, result = {f"--{name.replace('_', '-')}" for name in (*SWITCHES, "phrases")}, list(arguments)
    for place, (flag, value, after) in enumerate(zip(arguments, [*arguments[1:], ""], [*arguments[2:], "--", "--"])):
        if flag not in switches:
            continue
        if not (value.isdecimal() if flag == "--phrases" else value in ("0", "1")):
            result[place] += "=1"
        elif os.path.exists(value) and not after.startswith("-"):
            raise ValueError(f"{value} may be the value of {flag} or an input: write {flag}={value}, or ./{value}")
    return result


def _settings(args: Arguments) -> dict[str, Any]:
    settings = {name: getattr(args, name) for name in (*VALUES, *SWITCHES) if hasattr(args, name)}
    if args.preset:
        if not issubclass(MODELS[args.model], Word2Vec):
            raise ValueError(f"--model {args.model} has no preset option")
        settings = getattr(presets, args.preset.upper()) | settings
    asked = settings.keys() | ({"checkpoint"} if args.resume or args.checkpoint else set())
    if foreign := asked - inspect.signature(MODELS[args.model]).parameters.keys():
        raise ValueError(f"--model {args.model} has no {min(foreign).replace('_', '-')} option")
    if args.tags and args.model != "doc2vec":
        raise ValueError("--tags needs --model doc2vec")
    if args.format == "fasttext" and args.model != "fasttext":
        raise ValueError("--format fasttext needs --model fasttext")
    if "features" in settings:
        settings["features"] = Features.read(args.features, settings.get("encoding", "utf-8"))
    return settings | {"progress": show_progress(args)}


def _trained_on_cluster(args: Arguments, settings: dict[str, Any]) -> Word2Vec:
    from .. import distributed
    from ..distributed.cluster import connected

    if args.phrases or MODELS[args.model] is not Word2Vec:
        raise ValueError("a cluster trains only --model word2vec, without --phrases")
    corpus, resume = any_corpus_of(args), args.resume and settings["checkpoint"] is not None
    # Ray prints its notices to stdout, which is for results. It also takes over SIGTERM when it connects.
    with redirect_stdout(sys.stderr), connected(args.cluster), interruptible():
        return distributed.train(corpus, args.num_workers, resume=resume, **settings)


def _trained(args: Arguments, settings: dict[str, Any], checkpoint: str | None) -> Any:
    kind = MODELS[args.model]
    saving: dict[str, Any] = {"checkpoint": checkpoint, "checkpoint_every": args.checkpoint_every}
    if args.cluster or args.num_workers is not None:
        return _trained_on_cluster(args, settings | saving)
    model = resumed(kind, args, checkpoint, settings)
    corpus = with_phrases(
        args, any_corpus_of(args), args.phrases, read_again=args.model == "doc2vec" or bool(settings.get("reread"))
    )
    if model is None:
        return kind(corpus, **settings, **(saving if checkpoint else {}))
    model.resume(corpus, **saving)
    return model


def train(args: Arguments) -> None:
    """Train vectors on text with one sentence a line, Wikipedia dumps, a log or a graph.

    Parameters
    ----------
    args
        The parsed command line.
    """
    began, settings, inputs = time.perf_counter(), _settings(args), inputs_of(args)
    inputs = [*inputs, args.features] if "features" in settings else inputs
    check_output(args, inputs)
    outputs = [os.path.join(args.output, name) for name in exports.FILES.get(args.format, ())] or [args.output]
    resumable = "checkpoint" in inspect.signature(MODELS[args.model]).parameters
    with checkpointing(args, outputs, inputs) if resumable else nullcontext() as checkpoint:
        model = _trained(args, settings, checkpoint)
        with rescuing(model, args.output, inputs):
            write_any(model, args.output, args.format)
    result = {
        "output": name_of(args.output),
        "keys": len(model.wv),
        "words": model.corpus_total_words,
        "loss": model.loss_history[-1] if getattr(model, "loss_history", None) else None,
        "seconds": time.perf_counter() - began,
    }
    report(args, result, result.items())


def add_commands(commands: Any) -> None:
    """Declare this module's commands.

    Parameters
    ----------
    commands
        The result of `ArgumentParser.add_subparsers`.
    """
    parser = add_command(commands, train)
    parser.epilog = "Defaults are those of the first model that has the option. "
    parser.epilog += "With -train FILE, it takes word2vec.c's flags and defaults."
    add_inputs(parser)
    parser.add_argument(
        "--tags",
        action="append",
        type=column_name,
        metavar="COLUMN",
        help="doc2vec: a column that identifies each row; may be repeated",
    )
    parser.add_argument("-o", "--output", required=True)
    add_format(parser)
    parser.add_argument(
        "--model", choices=MODELS, default="word2vec", type=lambda name: name.lower().replace("-", "").replace("_", "")
    )
    names = [name.lower() for name in vars(presets) if name.isupper()]
    parser.add_argument("--preset", choices=names, type=str.lower, help="ready settings, which other options override")
    defaults = {
        name: one for kind in reversed(MODELS.values()) for name, one in inspect.signature(kind).parameters.items()
    }
    for name, (kind, text) in VALUES.items():
        text += "" if defaults[name].default is None else f" (default: {defaults[name].default})"
        parser.add_argument(f"--{name.replace('_', '-')}", type=kind, default=argparse.SUPPRESS, help=text)
    for name, text in SWITCHES.items():
        flag, text = f"--{name.replace('_', '-')}", f"{text} (default: {int(defaults[name].default)})"
        parser.add_argument(flag, type=int, nargs="?", const=1, metavar="0|1", default=argparse.SUPPRESS, help=text)
    parser.add_argument("--hold-out-last", action="store_true", help="keep each last item for evaluate-next-item")
    add_checkpoint_options(parser)
    parser.add_argument("--cluster", metavar="ADDRESS", help="train on Ray: its head's HOST:PORT, auto, or local")
    parser.add_argument("--num-workers", type=int, metavar="N", help="Ray workers (default: one for each node)")
    parser.add_argument(
        "--phrases", type=int, nargs="?", const=1, default=0, metavar="PASSES", help="join phrases first"
    )
    add_phrase_options(parser)
    add_log_options(parser)
    add_graph_options(parser)
