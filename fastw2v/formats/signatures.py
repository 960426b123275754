"""Telling a file's format from its first bytes, and naming the loader that fits it."""

import codecs
import re
from collections.abc import Collection
from typing import Literal, get_args

from ..support import tuning
from ..support.errors import FormatError
from ..support.files import Reader
from . import delimited, fasttext, gensim, native, parquet, word2vec

type Format = Literal["fastw2v", "gensim", "fasttext", "parquet", "csv", "text", "binary", "glove"]

FORMATS: tuple[Format, ...] = get_args(Format.__value__)
MAGIC: dict[bytes, Format] = {
    native.MAGIC: "fastw2v",
    gensim.PICKLE: "gensim",
    fasttext.MAGIC: "fasttext",
    parquet.MAGIC + b"\x15": "parquet",  # The first page or the index follows, and each starts with this byte.
}
LOADERS: dict[Format, str] = {
    "fastw2v": "a file that save() wrote. fastw2v.load opens it, and KeyedVectors.load its vectors",
    "gensim": "a pickle, as gensim saves them. fastw2v.load opens it, and KeyedVectors.load its vectors",
    "fasttext": "a fastText model. fastw2v.load or load_facebook_model opens it, and KeyedVectors.load its vectors",
    "parquet": "a Parquet table. KeyedVectors.load opens it",
    "csv": "a CSV or TSV table. KeyedVectors.load opens it",
    "text": "word2vec's text. KeyedVectors.load or load_word2vec_format opens it",
    "binary": "word2vec's binary format. KeyedVectors.load or load_word2vec_format(binary=True) opens it",
    "glove": "not a saved model, or is damaged. If it holds vectors as text, KeyedVectors.load opens it",
}
# Files that people take for vectors, each with what to do about it.
NOT_VECTORS = {
    rb"version https://git-lfs": "a Git LFS pointer, and not the file itself. Fetch that with 'git lfs pull'",
    rb"(?i)\s*<(!doctype html|html[ >][^\d])": "an HTML page. The download may have needed a login, or another link",
    rb"\x1f\x8b\x08": "compressed with gzip. Give it a name that ends in .gz",
    rb"BZh\d1AY": "compressed with bzip2. Give it a name that ends in .bz2",
    rb"\xfd7zXZ": "compressed with xz. Give it a name that ends in .xz",
    rb"\x28\xb5\x2f\xfd": "compressed with zstd. Give it a name that ends in .zst",
    rb"(?s)PK\x03\x04.{26}(\[Content_Types|mimetype|_rels/|docProps/|xl/)": "a workbook or document. Save it as CSV",
    rb"PK\x03\x04": "a zip archive. KeyedVectors.load opens it, under a name that ends in .zip",
    rb"(?s).{257}ustar( {2})?\0": "a tar archive. KeyedVectors.load opens it, under a name that ends in .tar",
    rb"(?s)(..\0\0){2}.{16}([\1-\3]\0{3}){2}": "a fastText .bin from before version 11. Use its .vec file",
    rb"\x93NUMPY": "a NumPy array, which has no keys. Open the model beside it, or pass both to add_vectors",
    rb'(?s).{4}\0{4}\{"': "in the safetensors format, which has no keys. KeyedVectors.load opens a model2vec folder",
    rb'\s*\[?\s*\{\s*"[^"\n]*"\s*:': "JSON, which is not read. Pass its keys and vectors to add_vectors",
}


def format_of(start: bytes, encoding: str = "utf-8") -> Format:
    """Tell a format from the first megabyte or so. Anything unknown is "glove", which has no header to tell it by."""
    for magic, found in MAGIC.items():
        if start.startswith(magic):
            return found
    start = start.removeprefix(codecs.BOM_UTF8)
    if not word2vec.HEADER.match(start):  # It may be text in another encoding, or with CR line ends.
        start = start.decode(encoding, "replace").removeprefix("\ufeff").encode()
        start = start if b"\n" in start else start.replace(b"\r", b"\n")
    header = word2vec.HEADER.match(start)
    if not header or not int(header[2]):
        return "csv" if delimited.sample_of(start) else "glove"
    rows, size = start[header.end() :].lstrip(b"\r\n"), int(header[2])
    # Text with a bad row is still text, so that its reader can name the line.
    return "text" if word2vec.is_printable(rows, size) or word2vec.is_text(rows, size) else "binary"


def require_format(reader: Reader, encoding: str, allowed: Collection[Format]) -> Format:
    """Tell a file's format. If it is not allowed, the error says what the file is, and what opens it."""
    name, start = reader.name, reader.peek(len(native.MAGIC))
    if isinstance(start, str):  # A file in text mode decodes for itself.
        start, encoding = reader.peek(tuning.SAMPLE).encode(errors="surrogatepass"), "utf-8"
    elif not start.startswith(tuple(MAGIC)):  # Our own file is mapped from where the reader stands.
        start = reader.peek(tuning.SAMPLE)
        for pattern, what in NOT_VECTORS.items():
            if re.match(pattern, start.removeprefix(codecs.BOM_UTF8)[:1000]):
                raise FormatError(f"{name} is {what}.")
        if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and codecs.lookup(encoding).name == "utf-8":
            raise FormatError(f"{name} is UTF-16 text. Pass encoding='utf-16' (--encoding utf-16).")
    if (found := format_of(start, encoding)) not in allowed:
        raise FormatError(f"{name} is {LOADERS[found]}.")
    return found
