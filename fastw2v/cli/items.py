"""The options that read a command's inputs as a log or as a graph."""

import argparse
from typing import Any

from ..corpus.held_out import WithoutLast
from ..corpus.sequences import Sequences
from ..corpus.source import Source
from ..corpus.walks import RandomWalks
from .common import Arguments, Parser
from .corpora import column_name, corpus_of, inputs_of, show_progress

LOG_OPTIONS = ("by", "item", "order", "gap", "time_format")
GRAPH_OPTIONS = ("length", "per_node", "p", "q", "directed", "source", "target", "weight", "header")
TEXT_OPTIONS = ("column", "tokenize", "keep_case", "segmenter", "phrases", "tags")


def add_log_options(parser: Parser) -> None:
    """Add the options that read the inputs as `Sequences`.

    Parameters
    ----------
    parser
        The command's parser.
    """
    about = "Any of these reads the inputs as a log. A column is a name, or a number from 0 if there is no header."
    add = parser.add_argument_group("logs", about, argument_default=argparse.SUPPRESS).add_argument
    add("--by", type=column_name, metavar="COLUMN", help="each of its values makes a sequence (default: user)")
    add("--item", type=column_name, metavar="COLUMN", help="(default: item)")
    add("--order", type=column_name, metavar="COLUMN", help="times or numbers to sort by (default: as the rows are)")
    add("--gap", help="start a new sequence after a longer pause, such as 30m, or a number in the column's unit")
    add("--time-format", metavar="FORMAT", help="how the times are written, such as '%%d/%%m/%%y %%H:%%M'")
    add("--string-ids", action="store_true", help="make every item or node a string, also one that is all digits")


def add_graph_options(parser: Parser) -> None:
    """Add the options that read the inputs as a graph for `RandomWalks`.

    Parameters
    ----------
    parser
        The command's parser.
    """
    add = parser.add_argument_group("graphs", argument_default=argparse.SUPPRESS).add_argument
    add("--graph", action="store_true", help="the inputs list edges: train on random walks")
    add("--length", type=int, metavar="N", help="nodes in a walk (default: 80)")
    add("--per-node", type=int, metavar="N", help="walks from each node in an epoch (default: 10)")
    add("--p", type=float, help="node2vec's return parameter (default: 1)")
    add("--q", type=float, help="node2vec's in-out parameter (default: 1)")
    add("--directed", action="store_true", help="an edge leads only from its first node to its second")
    for name in ("source", "target", "weight"):
        add(f"--{name}", type=column_name, metavar="COLUMN", help="(default: found by its name or its place)")
    add("--no-weight", dest="weight", action="store_false", help="ignore the weights")
    add("--header", action=argparse.BooleanOptionalAction, help="whether the first row names the columns")


def _given(args: Arguments, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: getattr(args, name) for name in names if hasattr(args, name)}


def _refuse(names: Any, why: str) -> None:
    if name := next(iter(names), None):
        raise ValueError(f"--{name.replace('_', '-')} {why}")


def _reading(args: Arguments) -> dict[str, Any]:
    """The arguments that logs and graphs share."""
    given = _given(args, TEXT_OPTIONS)
    _refuse((name for name in given if given[name] or (name == "column" and given[name] == 0)), "is only for text")
    key_type = str if hasattr(args, "string_ids") else None
    return _given(args, ("encoding", "workers")) | {"key_type": key_type, "progress": show_progress(args)}


def sequences_of(args: Arguments) -> Sequences:
    """Read a command's inputs as a log, whichever of the log's options were given.

    Parameters
    ----------
    args
        The parsed command line, with `inputs`, `quiet` and the options of `add_log_options`.

    Returns
    -------
    Sequences
        The log.

    Raises
    ------
    ValueError
        If an option is only for text. The other errors are those of `Sequences`.
    """
    return Sequences(inputs_of(args), **_given(args, LOG_OPTIONS), **_reading(args))


def any_corpus_of(args: Arguments) -> Source:
    """Open a command's inputs as a graph, a log or text, as its options say.

    Parameters
    ----------
    args
        The parsed command line. Its parser need not have the options for logs or for graphs.

    Returns
    -------
    Source
        The corpus.

    Raises
    ------
    ValueError
        If the options are for several kinds of input. The other errors are those of the corpus.
    """
    corpus = _whole_corpus_of(args)
    return WithoutLast(corpus) if getattr(args, "hold_out_last", False) else corpus


def _whole_corpus_of(args: Arguments) -> Source:
    log, graph = _given(args, LOG_OPTIONS), _given(args, GRAPH_OPTIONS)
    if hasattr(args, "graph"):
        _refuse(log, "is for a log, and cannot go with --graph")
        return RandomWalks(inputs_of(args), **graph, **_given(args, ("seed",)), **_reading(args))
    _refuse(graph, "needs --graph")
    if log:
        return sequences_of(args)
    _refuse(_given(args, ("string_ids",)), "needs --by or --graph")
    return corpus_of(args)
