"""Commands on files of any format: `convert` and `info`."""

import os
import platform
from typing import Any

from .. import __version__
from .._native.kernel import BUILD, supported
from ..formats import fasttext, gensim, native, word2vec
from ..formats.saved import load_saved
from ..models import LSA, PPMISVD, FastText, GloVe, KeyedVectors, Word2Vec
from ..models.fasttext import load_facebook_model, load_facebook_vectors, save_facebook_model
from ..support.files import Reader, check_writable, compression_of, name_of, writing
from ..support.machine import usable_cpus
from .common import Arguments, Parser, add_command, report

FOLDERS = ("model2vec", "projector")
FORMATS = ("fastw2v", "text", "binary", "glove", "fasttext", "gensim", *FOLDERS)
FORMAT_OF_EXTENSION = {".txt": "text", ".vec": "text", ".bin": "binary"}
MODELS: dict[str, Any] = {kind.KIND.lower(): kind for kind in (Word2Vec, FastText, GloVe, PPMISVD, LSA)}


def _build(contents: native.Contents) -> Any:
    return MODELS.get(contents.kind.lower(), KeyedVectors)._from_contents(contents)


def add_input(parser: Parser, optional: bool = False) -> None:
    parser.add_argument(
        "model",
        nargs="?" if optional else None,
        help="a fastw2v or gensim model, or word2vec, fastText .vec or GloVe vectors",
    )
    parser.add_argument("--encoding", default="utf-8", help="of a word2vec or GloVe file")
    parser.add_argument("--unicode-errors", default="strict", choices=("strict", "replace", "ignore"))


def open_any(args: Arguments, whole_model: bool) -> Any:
    with Reader(args.model) as reader:
        start = reader.read(len(native.MAGIC))
    if start == native.MAGIC or start.startswith(gensim.PICKLE):
        mmap = None if reader.size is None else "c"
        return load_saved(args.model, _build, mmap) if whole_model else KeyedVectors.load(args.model, mmap)
    if start.startswith(fasttext.MAGIC):
        return (load_facebook_model if whole_model else load_facebook_vectors)(args.model, args.encoding)
    binary, no_header = word2vec.layout_of(args.model, args.encoding)
    return KeyedVectors.load_word2vec_format(
        args.model, binary=binary, no_header=no_header, encoding=args.encoding, unicode_errors=args.unicode_errors
    )


def vectors_of(model: Any) -> KeyedVectors:
    return model if isinstance(model, KeyedVectors) else model.wv


def add_format(parser: Parser) -> None:
    parser.add_argument(
        "--format",
        choices=FORMATS,
        help="of the output (default: text for .txt and .vec, binary for .bin, else fastw2v)",
    )


def write_any(model: Any, path: str, chosen: str | None) -> str:
    """Returns the format that was written."""
    name = name_of(path).lower().removesuffix(compression_of(path) or "")
    usual = FORMAT_OF_EXTENSION | ({".bin": "fasttext"} if isinstance(model, FastText) else {})
    chosen = chosen or usual.get(os.path.splitext(name)[1], "fastw2v")
    if chosen == "fastw2v":
        model.save(path)
    elif chosen == "fasttext":
        save_facebook_model(model, path)
    elif chosen in FOLDERS:
        getattr(vectors_of(model), f"save_{chosen}")(path)
    elif chosen == "gensim":
        with writing(path) as file:
            vectors_of(model).to_gensim().save(file)
    else:
        vectors_of(model).save_word2vec_format(path, binary=chosen == "binary", write_header=chosen != "glove")
    return chosen


def convert(args: Arguments) -> None:
    """Write a model or vector file in another format."""
    if args.format not in FOLDERS:
        check_writable(args.output)
    model = open_any(args, whole_model=True)
    written = write_any(model, args.output, args.format)
    wv = vectors_of(model)
    result = {"output": name_of(args.output), "format": written, "keys": len(wv), "vector_size": wv.vector_size}
    report(args, result, result.items())


def info(args: Arguments) -> None:
    """Show the version and the kernel build, or what a model file holds."""
    result: dict[str, Any]
    if args.model is None:
        result = {"version": __version__, "python": platform.python_version(), "kernel": BUILD}
        result |= {"supported_kernels": supported(), "cpus": usable_cpus()}
    else:
        model = open_any(args, whole_model=True)
        wv = vectors_of(model)
        result = {"kind": type(model).__name__, "keys": len(wv), "vector_size": wv.vector_size}
        if model is not wv:
            result |= model._settings() | {"corpus_total_words": model.corpus_total_words}
        if hasattr(model, "loss_history"):
            result["loss_history"] = [round(loss, 4) for loss in model.loss_history]
    cells = (", ".join(map(str, value)) if isinstance(value, list) else str(value) for value in result.values())
    report(args, result, zip(result, cells))


def add_commands(commands: Any) -> None:
    parser = add_command(commands, convert)
    add_input(parser)
    parser.add_argument("output")
    add_format(parser)
    add_input(add_command(commands, info), optional=True)
