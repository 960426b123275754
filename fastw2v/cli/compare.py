"""The `compare` command."""

from typing import Any

import numpy as np

from ..formats.evaluation_sets import read_analogies, read_pairs
from ..support.files import name_of
from ..support.hints import Array
from ..vectors.evaluation import Words
from ..vectors.queries import span_of
from ..vectors.scoreboard import Analogies, Pairs, scores_on
from .common import Arguments, add_command, notify, report
from .query import add_scoring_options, holds_analogies
from .vector_files import add_input, open_any, vectors_of


def _read(path: str, words: Words, args: Arguments) -> Analogies | Pairs:
    if holds_analogies(path):
        return Analogies(read_analogies(path, "utf-8", words.fold), args.method)
    return Pairs(read_pairs(path, args.delimiter, "utf-8"))


def _results(model: str, sets: list[Analogies | Pairs], words: Words, args: Arguments) -> list[Array]:
    """Only one model is open at a time."""
    table = vectors_of(open_any(Arguments(**vars(args) | {"model": model}), whole_model=False)).table
    words = words._replace(span=span_of(table, args.restrict_vocab))
    return [items.results(table, words) for items in sets]


def compare(args: Arguments) -> None:
    """Score several models on the analogies and word pairs that all of them know, with bootstrap intervals.

    Parameters
    ----------
    args
        The parsed command line.
    """
    models, words = [args.model, *args.others], Words(range(0), not args.keep_case, False)
    sets, rows = [_read(path, words, args) for path in args.on], []
    for path, items, *results in zip(args.on, sets, *(_results(model, sets, words, args) for model in models)):
        for section, scores in scores_on(items, np.array(results), args.sections):
            where = {"file": name_of(path)} | ({"section": section} if args.sections else {})
            for model, score in zip(models, scores):
                rows.append(where | {"model": name_of(model), "measure": items.measure} | score._asdict())
        if not scores[0].items:
            notify(f"warning: no item of {name_of(path)} is known to every model")
    report(args, rows, [rows[0].keys(), *(row.values() for row in rows)])


def add_commands(commands: Any) -> None:
    """Declare this module's commands.

    Parameters
    ----------
    commands
        The result of `ArgumentParser.add_subparsers`.
    """
    parser = add_command(commands, compare)
    add_input(parser, words=True)
    parser.add_argument("others", nargs="*", metavar="other", help="more models, whose gain over the first is shown")
    files = "files of `: section` and `a b c d` lines, or of `a b score` lines"
    parser.add_argument("--on", nargs="+", action="extend", required=True, metavar="FILE", help=files)
    parser.add_argument("--sections", action="store_true", help="also score each section of the analogies")
    add_scoring_options(parser)
