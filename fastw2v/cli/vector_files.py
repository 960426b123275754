"""Commands on files of any format: `convert` and `info`."""

import argparse
import glob
import logging
import os
import platform
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from .. import __version__
from .._native.kernel import BUILD, supported
from ..formats import detect, exports
from ..models import LSA, PPMISVD, Doc2Vec, FastText, FrozenPhrases, GloVe, KeyedVectors, Phrases, Word2Vec, loading
from ..models.facebook import save_facebook_model
from ..support.extras import require
from ..support.files import writing
from ..support.hints import File
from ..support.machine import usable_cpus
from ..support.outputs import check_outputs
from ..support.paths import compression_of, local_path, name_of
from ..vectors import compression
from .common import Arguments, Parser, add_command, notify, report

FORMATS = ("fastw2v", "text", "binary", "glove", "fasttext", "gensim", "parquet", *exports.FILES)
FORMAT_OF_EXTENSION = {".txt": "text", ".vec": "text", ".bin": "binary", ".parquet": "parquet"}
MODELS: dict[str, Any] = {kind.KIND.lower(): kind for kind in (Word2Vec, FastText, Doc2Vec, GloVe, PPMISVD, LSA)}


def add_input(parser: Parser, optional: bool = False, words: bool | None = None) -> None:
    """Add the model to read, and the options for reading it.

    Parameters
    ----------
    parser
        The command's parser.
    optional
        Whether the model may be left out.
    words
        Whether the command takes the word vectors of a Doc2Vec model. None lets the user choose.
    """
    parser.add_argument(
        "model",
        nargs="?" if optional else None,
        help="a model, vectors in any format, a folder or archive of them, or a published name",
    )
    parser.add_argument("--encoding", default="utf-8", help="of the keys in a text, CSV or .bin file")
    parser.add_argument("--unicode-errors", default="strict", choices=("strict", "replace", "ignore"))
    parser.add_argument("--member", help="the file to open, if a folder, an archive or a repository has several")
    parser.add_argument("--key-column", help="the column of a table that holds the keys, if several could")
    parser.set_defaults(word_vectors=words)
    if words is None:
        parser.add_argument("--word-vectors", action="store_true", help="of doc2vec: use its words, not its documents")
    parser.add_argument("--header", action=argparse.BooleanOptionalAction, help="whether a CSV file has one")


def open_any(args: Arguments, whole_model: bool) -> Any:
    """Load the file that a command names, whatever its format.

    Parameters
    ----------
    args
        The parsed command line.
    whole_model
        Whether more than the vectors is needed.

    Returns
    -------
    object
        A model, or `KeyedVectors` if the file holds no more or no more is needed.

    Raises
    ------
    FormatError
        If the file is damaged, or holds no vectors.
    """
    how = args.member, args.key_column, args.header, args.encoding, args.unicode_errors
    wanted = loading.anything() if whole_model else loading.main_vectors()
    wanted = KeyedVectors.wanted() if args.word_vectors else wanted
    return detect.load(args.model, wanted, detect.Options("c", True, *how, must_map=False))


def files_of(model: str) -> list[str]:
    """List the files of a saved model. gensim keeps large arrays beside the main file.

    Parameters
    ----------
    model
        The main file's path or URL.

    Returns
    -------
    list[str]
        That file and its arrays.
    """
    path = local_path(model)
    return [model, *(glob.glob(glob.escape(path) + ".*.np[yz]") if path else ())]


def vectors_of(model: Any) -> KeyedVectors:
    """Take the vectors out of a model.

    Parameters
    ----------
    model
        A model, or `KeyedVectors`.

    Returns
    -------
    KeyedVectors
        Its vectors. Those of Doc2Vec are the documents'.

    Raises
    ------
    ValueError
        If it is a model of phrases.
    """
    if isinstance(model, Phrases | FrozenPhrases):
        raise ValueError("the file holds phrases, and no vectors")
    return model if isinstance(model, KeyedVectors) else model.dv if isinstance(model, Doc2Vec) else model.wv


def add_format(parser: Parser) -> None:
    """Add ``--format``.

    Parameters
    ----------
    parser
        The command's parser.
    """
    parser.add_argument(
        "--format",
        choices=FORMATS,
        help="of the output (default: text for .txt and .vec, binary for .bin, parquet for .parquet, else fastw2v)",
    )


def check_output(args: Arguments, inputs: Sequence[File]) -> None:
    """Refuse an output that `write_any` could not write, or that would replace an input.

    Parameters
    ----------
    args
        The parsed command line.
    inputs
        The paths, folders, URLs and open files that the job reads.

    Raises
    ------
    ValueError
        If it clashes with an input.
    OSError
        If it cannot be written.
    ImportError
        If its format needs a library that is missing.
    """
    if args.format == "gensim":
        require("gensim")
    if args.format in exports.FILES:
        exports.check_folder(args.output, args.format, inputs)
    else:
        check_outputs([args.output], inputs)


def _format_of(path: str, is_fasttext: bool) -> str:
    name = name_of(path).lower().removesuffix(compression_of(path) or "")
    usual = FORMAT_OF_EXTENSION | ({".bin": "fasttext"} if is_fasttext else {})
    return usual.get(os.path.splitext(name)[1], "fastw2v")


def write_any(model: Any, path: str, chosen: str | None) -> str:
    """Write a model or its vectors in any format.

    Parameters
    ----------
    model
        A model, or `KeyedVectors`.
    path
        A path or a URL.
    chosen
        One of `FORMATS`, or None to go by the extension.

    Returns
    -------
    str
        The format that was written.

    Raises
    ------
    ValueError
        If the format cannot hold a key or a value.
    OSError
        If the file cannot be written.
    """
    chosen = chosen or _format_of(path, isinstance(model, FastText))
    if chosen == "fastw2v":
        model.save(path)
    elif chosen == "fasttext":
        save_facebook_model(model, path)
    elif chosen in ("parquet", *exports.FILES):
        getattr(vectors_of(model), f"save_{chosen}")(path)
    elif chosen == "gensim":
        with writing(path) as file:
            vectors_of(model).to_gensim().save(file)
    else:
        vectors_of(model).save_word2vec_format(path, binary=chosen == "binary", write_header=chosen != "glove")
    return chosen


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        notify(record.getMessage())


def _compressed(wv: KeyedVectors, limit: int) -> KeyedVectors:
    """Compress, and show the user what the log says of it."""
    logger, handler = compression.logger, _Notices()
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        return wv.compress(limit)
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


def convert(args: Arguments) -> None:
    """Write a model or vector file in another format, or compress its vectors.

    Parameters
    ----------
    args
        The parsed command line.
    """
    check_output(args, files_of(args.model))
    limit = None if args.max_size is None else compression.size_in_bytes(args.max_size)
    if limit and (chosen := args.format or _format_of(args.output, False)) != "fastw2v":
        raise ValueError(
            f"--max-size needs fastw2v's own format, not {chosen}: rename the output, or add --format fastw2v"
        )
    model = open_any(args, whole_model=not limit)
    model = _compressed(model, limit) if limit else model
    wv = vectors_of(model)
    written = write_any(model, args.output, args.format)
    result = {"output": name_of(args.output), "format": written, "keys": len(wv), "vector_size": wv.vector_size}
    report(args, result, result.items())


def info(args: Arguments) -> None:
    """Show the version and the kernel build, or what a model file holds.

    Parameters
    ----------
    args
        The parsed command line.
    """
    result: dict[str, Any]
    if args.model is None:
        result = {"version": __version__, "python": platform.python_version(), "kernel": BUILD}
        result |= {"supported_kernels": supported(), "cpus": usable_cpus()}
    elif isinstance(model := open_any(args, whole_model=True), Phrases | FrozenPhrases):
        result = {"kind": type(model).__name__, "min_count": model.min_count, "threshold": model.threshold}
    else:
        wv = vectors_of(model)
        result = {"kind": type(model).__name__, "keys": len(wv), "vector_size": wv.vector_size}
        if model is not wv:
            result |= asdict(model.settings) | {"corpus_total_words": model.corpus_total_words}
        if hasattr(model, "loss_history"):
            result["loss_history"] = [round(loss, 4) for loss in model.loss_history]
    cells = (", ".join(map(str, value)) if isinstance(value, list) else str(value) for value in result.values())
    report(args, result, zip(result, cells))


def add_commands(commands: Any) -> None:
    """Declare this module's commands.

    Parameters
    ----------
    commands
        The result of `ArgumentParser.add_subparsers`.
    """
    parser = add_command(commands, convert)
    add_input(parser)
    parser.add_argument("output")
    add_format(parser)
    parser.add_argument("--max-size", metavar="SIZE", help="compress the vectors into at most this size, such as 10MB")
    add_input(add_command(commands, info), optional=True)
