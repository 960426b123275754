"""The one door for vector files: telling a file's format from its first bytes."""

import codecs
import re
from typing import Literal, TypeAlias

from ..support import tuning
from ..support.files import Reader
from ..support.hints import Path
from ..support.paths import is_url
from . import fasttext, gensim, native, word2vec

Format: TypeAlias = Literal["fastw2v", "gensim", "fasttext", "text", "binary", "glove"]


def format_of(start: bytes, encoding: str = "utf-8") -> Format:
    """Tell a format from the first bytes of a file.

    Parameters
    ----------
    start
        The first megabyte or so, after decompression.
    encoding
        The encoding, if it is text.

    Returns
    -------
    Format
        The format's name on the command line. ``"text"`` and ``"binary"`` are word2vec's. Anything unknown is
        ``"glove"``, which has no header to tell it by.
    """
    if start.startswith(native.MAGIC):
        return "fastw2v"
    if start.startswith(gensim.PICKLE):
        return "gensim"
    if start.startswith(fasttext.MAGIC):
        return "fasttext"
    start = start.removeprefix(codecs.BOM_UTF8)
    if not word2vec.HEADER.match(start):  # It may be text in another encoding, or with CR line ends.
        start = start.decode(encoding, "replace").encode().replace(b"\r", b"\n").replace(b"\n\n", b"\n")
    header = word2vec.HEADER.match(start)
    if not header or not int(header[2]):
        return "glove"
    rows, size = start[header.end() :].lstrip(b"\r\n"), int(header[2])
    # Text with a bad row is still text, so that its reader can name the line.
    printable = re.fullmatch(rb"[ -~\t\r\n]*", rows.partition(b" ")[2][: 4 * size])
    return "text" if printable or word2vec.is_text(rows, size) else "binary"


def detect(path: Path, encoding: str = "utf-8") -> Format:
    """Open a file, and tell its format.

    Parameters
    ----------
    path
        A path or a URL, compressed or not.
    encoding
        The encoding, if it is text.

    Returns
    -------
    Format
        The format, as `format_of` names it.

    Raises
    ------
    OSError
        If it cannot be opened, or is a pipe, whose start would be lost to the reader.
    """
    with Reader(path) as reader:
        if reader.stored_size is None and not is_url(path):
            raise OSError(f"{reader.name} can be read only once, which is too few to find its format: pass a file")
        return format_of(reader.read(tuning.FILE_BLOCK), encoding)
