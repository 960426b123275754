"""The `plot` command."""

import os
from typing import Any

from .. import plots
from ..support.files import name_of, writing
from ..support.hints import Key
from ..support.outputs import check_outputs
from ..vectors.keyed import KeyedVectors
from .common import Arguments, add_command, report
from .query import add_restriction, keys_of
from .vector_files import add_input, files_of, open_any, vectors_of


def _keys(wv: KeyedVectors, words: list[str]) -> list[Key]:
    return [key for word in words for key in keys_of(wv, word)]


def _figure(args: Arguments) -> Any:
    model = open_any(args, whole_model=args.loss)
    if args.loss:
        return plots.plot_loss(model)
    wv = vectors_of(model)
    keys = _keys(wv, args.words)
    if args.analogy:
        if len(keys) != 3:
            raise ValueError("--analogy needs three words, as in: man king woman")
        return plots.plot_analogy(wv, keys[0], keys[1], keys[2], restrict_vocab=args.restrict_vocab)
    if args.group:
        if len(keys) != 1:
            raise ValueError("--group needs one word to compare with the groups")
        groups = [group.rpartition("=") for group in args.group]
        return plots.plot_groups(wv, keys[0], {name or text: _keys(wv, text.split(",")) for name, _, text in groups})
    return plots.plot_words(wv, keys, args.topn, restrict_vocab=args.restrict_vocab)


def plot(args: Arguments) -> None:
    """Draw a map of words and their neighbours, an analogy, the loss, or a word against groups of words.

    Parameters
    ----------
    args
        The parsed command line.
    """
    check_outputs([args.output], files_of(args.model))
    figure = _figure(args)
    with writing(args.output) as file:
        figure.savefig(file, format=os.path.splitext(args.output)[1][1:] or "png")
    report(args, {"output": name_of(args.output)}, [])


def add_commands(commands: Any) -> None:
    """Declare this module's commands.

    Parameters
    ----------
    commands
        The result of `ArgumentParser.add_subparsers`.
    """
    parser = add_command(commands, plot)
    add_input(parser)
    parser.add_argument("words", nargs="*", metavar="word")
    parser.add_argument("-o", "--output", required=True, help="a .png, .svg or .pdf file")
    parser.add_argument("-n", "--topn", type=int, default=6, help="neighbours of each word on the map")
    add_restriction(parser)
    kinds = parser.add_mutually_exclusive_group()
    kinds.add_argument("--analogy", action="store_true", help="draw A is to B as C is to what, for three words")
    kinds.add_argument("--loss", action="store_true", help="draw the loss of each epoch")
    kinds.add_argument("--group", action="append", metavar="NAME=WORD,WORD", help="compare one word with this group")
