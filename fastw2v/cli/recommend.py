"""Commands for items: `recommend`, `evaluate-next-item` and `neighbours`."""

import warnings
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import asdict
from itertools import chain
from typing import Any

import numpy as np

from ..corpus.blocks import text_blocks
from ..corpus.encoded import Piece, lexicon_of
from ..corpus.kinds import extension_of, kind_in
from ..corpus.sequences import Sequences
from ..corpus.source import Source, View
from ..corpus.sources import open_corpus
from ..corpus.tables import TextColumn
from ..formats import parquet
from ..models import KeyedVectors, Word2Vec
from ..support import tuning
from ..support.checks import check_number
from ..support.files import Reader
from ..support.hints import Array, Key
from ..support.outputs import check_outputs
from ..support.paths import name_of
from ..support.progress import Progress
from ..vectors.queries import METRICS
from ..vectors.vocabulary import NUMERAL
from .common import Arguments, Parser, add_command, report
from .corpora import inputs_of, show_progress
from .items import LOG_OPTIONS, add_log_options, sequences_of
from .vector_files import add_input, files_of, open_any, vectors_of


def _as_keys(wv: KeyedVectors, ids: list[Key]) -> list[Key]:
    """Give ids the type of the keys, since a text file cannot say whether 42 is an integer or a string."""
    if not wv.table.vocabulary.has_integers():
        return list(map(str, ids))
    if wv.table.vocabulary.has_strings():
        return ids
    return [int(key) if NUMERAL.fullmatch(str(key)) and str(int(key)) == key else key for key in ids]


class _Retyped(View):
    """A corpus whose ids have the type of a model's keys."""

    def __init__(self, original: Source, wv: KeyedVectors) -> None:
        super().__init__(original)
        self._wv = wv

    def pieces(self, workers: int, progress: Progress) -> Generator[Piece]:
        with closing(self.original.documents().pieces(workers, progress)) as pieces:
            for lexicon, ids in pieces:
                retyped, numbers = lexicon_of(_as_keys(self._wv, lexicon.keys()))
                yield retyped, np.where(ids < 0, ids, numbers[ids]) if len(numbers) else ids


def _model(args: Arguments) -> Word2Vec:
    if not isinstance(model := open_any(args, whole_model=True), Word2Vec):
        raise ValueError(f"{args.model} holds {type(model).__name__}, but this needs a whole word2vec model")
    return model


def _sequences(args: Arguments) -> Source:
    """A table is a log unless `--column` names its lists, since a column of ids would pass for one-item histories."""
    if not any(hasattr(args, name) for name in LOG_OPTIONS):
        source = open_corpus(inputs_of(args), args.encoding, column=args.column, tokenize=False)
        if args.column is not None or not isinstance(source, TextColumn):
            return source
    return sequences_of(args)


def _listed(path: str, args: Arguments) -> list[Key]:
    """The ids in a text file with one a line, or in a table's column of items."""
    with Reader(path) as reader:
        if kind_in(reader, args.encoding) in ("text", "empty"):
            lines = b"".join(text_blocks(reader, args.encoding)).decode("utf-8-sig").splitlines()
            return [line.strip() for line in lines if line.strip()]
    column = getattr(args, "item", "item")
    return [items[0] for items in Sequences(path, column, column, encoding=args.encoding)]


def _filters(args: Arguments, wv: KeyedVectors) -> dict[str, Any]:
    filters = {}
    for name in ("include", "exclude"):
        if (path := getattr(args, name)) is not None:
            ids = _as_keys(wv, _listed(path, args))
            filters[name] = wv.key_filter([key for key in ids if key in wv.table.vocabulary])
            if ids and not len(filters[name]):
                warnings.warn(
                    f"the model knows none of the ids in {name_of(path)}, such as {ids[-1]!r:.60}", stacklevel=1
                )
    return filters


def _deliver(
    args: Arguments, names: tuple[str, str], queries: Any, wv: KeyedVectors, batches: Iterator[tuple[Array, Array]]
) -> None:
    """Write each query's list to the Parquet file, or else print it."""
    if args.output:
        count = parquet.write_ranked(args.output, names, queries, wv.index_to_key, batches)
        summary = {"output": name_of(args.output), "lists": len(queries), "rows": count}
        report(args, summary, summary.items())
        return
    lists = (pair for rows, scores in batches for pair in zip(wv.keys_at(rows), scores.tolist()))
    entries = (
        (query, rank, key, score)
        for query, found in zip(queries, lists)
        for rank, (key, score) in enumerate(zip(*found), 1)
    )
    header = names[0], "rank", names[1], "score"
    report(args, [dict(zip(header, entry)) for entry in entries] if args.json else None, chain([header], entries))


def _check_output(args: Arguments, inputs: list[Any]) -> None:
    if args.output and extension_of(args.output) in (".csv", ".tsv", ".txt", ".json", ".jsonl"):
        raise ValueError(f"the output is Parquet, so {args.output} would mislead. Without -o, the lists are printed")
    check_outputs([args.output], [*files_of(args.model), *inputs, args.include, args.exclude])


def recommend(args: Arguments) -> None:
    """List the likeliest next items for each user of a log, or for each line of a text file.

    Parameters
    ----------
    args
        The parsed command line.
    """
    _check_output(args, inputs_of(args))
    model, histories = _model(args), _sequences(args)
    filters = _filters(args, model.wv)
    rows, scores = model.recommend(
        _Retyped(histories, model.wv), args.topn, exclude_seen=not args.keep_seen, decay=args.decay, **filters
    )
    name, queries = "line", np.arange(1, len(rows) + 1)
    if isinstance(histories, Sequences):  # With --gap a user has several sequences, and the latest one counts.
        latest = np.append(histories.users[1:] != histories.users[:-1], True)[: len(rows)]
        name, queries, rows, scores = "user", histories.users[latest], rows[latest], scores[latest]
    starts = range(0, len(rows), step := tuning.BATCH_HISTORIES)
    batches = ((rows[start : start + step], scores[start : start + step]) for start in starts)
    _deliver(args, (name, "item"), queries.tolist(), model.wv, batches)


def evaluate_next_item(args: Arguments) -> None:
    """Score how well a model predicts each sequence's last item, beside the bestsellers.

    Parameters
    ----------
    args
        The parsed command line.
    """
    model = _model(args)
    sequences = _Retyped(_sequences(args), model.wv)
    scores = model.evaluate_next_item(sequences, args.topn, exclude_seen=not args.keep_seen, decay=args.decay)
    result = asdict(scores) | {"bestsellers": scores.bestsellers._asdict()}
    report(args, result, ([line] for line in str(scores).splitlines()))


def neighbours(args: Arguments) -> None:
    """List the nearest keys of every key.

    Parameters
    ----------
    args
        The parsed command line.
    """
    _check_output(args, [])
    topn, model = check_number("topn", args.topn, 1, 2**63, True), _model(args) if args.next else None
    wv = model.wv if model else vectors_of(open_any(args, whole_model=False))
    keys, filters = wv.index_to_key, _filters(args, wv)

    def batches() -> Iterator[tuple[Array, Array]]:
        with Progress("Searching", " keys", len(keys), show_progress(args)) as bar:
            for start in range(0, len(keys), tuning.BATCH_QUERIES):
                part = keys[start : start + tuning.BATCH_QUERIES]
                if model:
                    yield model.recommend([[key] for key in part], topn, **filters)
                else:
                    yield wv.most_similar_batch(part, topn, metric=args.metric, **filters)
                bar.advance(len(part))

    _deliver(args, ("key", "neighbour"), keys, wv, batches())


def _add_lists(parser: Parser) -> None:
    parser.add_argument("-o", "--output", help="a Parquet file (default: print the lists)")
    where = "a text file with one a line, or a table with the column of --item"
    parser.add_argument("--include", metavar="FILE", help=f"list only these ids: {where}")
    parser.add_argument("--exclude", metavar="FILE", help="never list these ids")


def add_commands(commands: Any) -> None:
    """Declare this module's commands.

    Parameters
    ----------
    commands
        The result of `ArgumentParser.add_subparsers`.
    """
    recommending, scoring, listing = (add_command(commands, run) for run in (recommend, evaluate_next_item, neighbours))
    for parser in (recommending, scoring, listing):
        add_input(parser)
        parser.add_argument("-n", "--topn", type=int, default=10, help="the length of each list (default: 10)")
        parser.add_argument("-q", "--quiet", action="store_true", help="show no progress")
    for parser in (recommending, scoring):
        where = "a log, or text with one sequence a line: paths, directories, archives or URLs; - is stdin"
        parser.add_argument("inputs", nargs="+", metavar="input", help=where)
        parser.add_argument("--column", help="the column of a table that holds whole lists of items")
        add_log_options(parser)
        parser.add_argument("--keep-seen", action="store_true", help="also recommend items that are in the history")
        parser.add_argument("--decay", type=float, metavar="X", help="the weight of an item beside the next one")
    _add_lists(recommending)
    _add_lists(listing)
    kind = listing.add_mutually_exclusive_group()
    kind.add_argument("--metric", choices=METRICS, default="cosine")
    kind.add_argument("--next", action="store_true", help="list what follows each item, and not what is like it")
    listing.add_argument(
        "--item", default="item", help="the column of ids, if --include or --exclude is a table (default: item)"
    )
