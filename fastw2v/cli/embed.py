"""The `embed` command: a Parquet file with a vector for each line of text files, or each row of tables."""

from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import islice
from typing import Any

import numpy as np

from ..corpus.encoded import END, EncodedCorpus, Piece
from ..corpus.kinds import extension_of
from ..corpus.source import Source, sentences_of
from ..corpus.sources import open_corpus
from ..corpus.tables import TextColumn
from ..corpus.text import LineSentence
from ..formats import parquet
from ..support import tuning
from ..support.files import name_of, writing
from ..support.hints import Array, File
from ..support.machine import usable_cpus
from ..support.outputs import check_outputs
from ..support.progress import Progress
from ..vectors.embedding import Embedder
from ..vectors.keyed import KeyedVectors
from ..vectors.splitting import Splitter
from ..vectors.texts import encode_texts
from .common import Arguments, add_command, notify, report
from .corpora import column_name, inputs_of, segmenter_of, show_progress
from .vector_files import add_input, files_of, open_any, vectors_of


def _open(args: Arguments, inputs: list[File]) -> tuple[Source, bool]:
    """The inputs as words between white space, and whether they are raw text and not lists of tokens."""
    source: Source
    if args.id_column is None:
        source = open_corpus(inputs, args.input_encoding, column=args.column, tokenize=True)
    else:
        source = TextColumn(inputs, args.column, args.id_column, encoding=args.input_encoding)
    if not isinstance(source, TextColumn | LineSentence):
        raise ValueError("a Wikipedia dump has no rows: first turn it into a table, with fastw2v extract --json")
    is_raw = "tokenizer" in source.preprocessing()
    source.tokenizer = None  # The model's own rule splits the text.
    return source, is_raw


def _batches(source: Source, progress: Progress) -> Generator[tuple[EncodedCorpus, list[list[Any]]]]:
    """Whole rows that fit in memory, with each row's ids if there are any."""
    waiting: list[Piece] = []
    names: list[list[Any]] = []
    size = 0
    with closing(source.tagged_pieces(usable_cpus(), progress)) as pieces:
        for (lexicon, ids), tags in pieces:
            names += sentences_of([tags] if tags else [])
            size += len(ids) + tuning.ID_COST * (len(tags[1]) if tags else 0)
            if size < tuning.SEGMENT_IDS or not len(ends := np.flatnonzero(ids == END)):
                waiting.append((lexicon, ids))
                continue
            yield EncodedCorpus([*waiting, (lexicon, ids[: ends[-1] + 1])]), names
            waiting, names, size = [(lexicon, ids[ends[-1] + 1 :])], [], 0
    yield EncodedCorpus(waiting), names


def _blocks(args: Arguments, wv: KeyedVectors, source: Source, is_raw: bool) -> Generator[tuple[Array, list[Any]]]:
    """The vectors of each row group, with their ids."""
    table, splitter, segmenter = wv.table, Splitter(wv.preprocessing), segmenter_of(args)
    embedder, size = Embedder(table), tuning.ROW_GROUP // (4 * wv.vector_size) + 1
    with Progress("Embedding", "B", show=show_progress(args)) as bar, closing(_batches(source, bar)) as batches:
        for corpus, names in batches:
            if is_raw and segmenter:
                texts = map(" ".join, sentences_of([(corpus.lexicon, corpus.ids())]))
                corpus = encode_texts(texts, splitter, table.vocabulary, segmenter)
            elif is_raw:
                corpus = splitter.split_chunks(corpus, table.vocabulary)
            rest = iter(names)
            for vectors in embedder.blocks(table, corpus, args.normalize, size):
                yield vectors, list(islice(rest, len(vectors)))


def _id_column(names: list[list[Any]], first: int, earlier: Any) -> Any:
    """An Arrow column of the type of the `earlier` ids. Integers among strings become strings."""
    import pyarrow as arrow

    if max(map(len, names)) > 1:
        raise ValueError(f"row {first + [len(row) > 1 for row in names].index(True) + 1} has a list as its id")
    ids = [row[0] if row else None for row in names]
    kinds = set(map(type, ids))
    if earlier == arrow.string() or (earlier is None and (str in kinds or int not in kinds)):
        return arrow.array([name if name is None else str(name) for name in ids], arrow.string())
    if str in kinds:
        raise ValueError(f"the first ids are integers, but there is a string after row {first:,}: give all one type")
    large = max(filter(None, ids), default=0) >= 2**63  # Hashes often use all 64 bits.
    try:
        return arrow.array(ids, earlier or (arrow.uint64() if large else arrow.int64()))
    except OverflowError:
        raise ValueError("the ids do not fit one type of 64-bit integers: save them as strings") from None


def _tables(blocks: Iterator[tuple[Array, list[Any]]], totals: dict[str, Any]) -> Iterator[Any]:
    kind = None
    for vectors, names in blocks:
        first = totals["rows"]
        table = parquet.to_arrow(list(range(first, first + len(vectors))), vectors, None)
        if names:
            table = table.set_column(0, "key", _id_column(names, first, kind))
            kind = table["key"].type
        totals["rows"] += len(vectors)
        totals["empty_rows"] += len(vectors) - int(np.count_nonzero(vectors.any(1)))
        yield table


def embed(args: Arguments) -> None:
    """Write a vector for each line of text files, or each row of tables, as Parquet.

    Parameters
    ----------
    args
        The parsed command line.
    """
    from pyarrow.parquet import ParquetWriter

    if extension_of(name_of(args.output)) not in ("", ".parquet", ".parq", ".pq"):
        raise ValueError(f"the output is Parquet, so give {name_of(args.output)} a name that ends in .parquet")
    inputs = inputs_of(args)
    check_outputs([args.output], [*inputs, *files_of(args.model)])
    source, is_raw = _open(args, inputs)
    wv = vectors_of(open_any(args, whole_model=False))
    result = {"output": name_of(args.output), "rows": 0, "empty_rows": 0, "vector_size": wv.vector_size}
    with closing(_blocks(args, wv, source, is_raw)) as blocks, writing(args.output) as file:
        tables = _tables(blocks, result)
        table = next(tables, None) or parquet.to_arrow([], np.zeros((0, wv.vector_size), np.float32), None)
        with ParquetWriter(file, table.schema, use_dictionary=False, write_page_checksum=True) as writer:
            while table is not None:
                writer.write_table(table, max(len(table), 1))
                table = next(tables, None)
    if result["rows"] and result["empty_rows"] == result["rows"]:
        notify("warning: the model knows no word of any row, so all vectors are zero")
    report(args, result, result.items())


def add_commands(commands: Any) -> None:
    """Declare this module's commands.

    Parameters
    ----------
    commands
        The result of `ArgumentParser.add_subparsers`.
    """
    parser = add_command(commands, embed)
    add_input(parser, words=True)
    where = "paths, directories, archives or URLs; - is stdin"
    parser.add_argument("inputs", nargs="+", metavar="input", help=f"text files or tables: {where}")
    parser.add_argument("-o", "--output", required=True, help="a Parquet file, with the columns key and vector")
    parser.add_argument("--column", type=column_name, help="of text or tokens: its name, or its number from 0")
    parser.add_argument("--id-column", type=column_name, help="gives each row's key (default: its number from 0)")
    parser.add_argument("--input-encoding", default="utf-8", help="of the texts")
    parser.add_argument("--segmenter", metavar="FUNCTION", help="the corpus's segmenter, such as jieba.lcut")
    parser.add_argument("--no-normalize", dest="normalize", action="store_false", help="do not scale to length 1")
    parser.add_argument("-q", "--quiet", action="store_true", help="show no progress")
