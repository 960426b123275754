"""Telling what a corpus argument or a file holds, and naming what is no corpus."""

import csv
import json
import os
import re
from typing import Any, Literal

from ..support import tuning
from ..support.errors import FormatError
from ..support.files import Reader
from ..support.hints import File
from ..support.paths import compression_of, name_of
from .dump import looks_like_dump

type Kind = Literal["text", "empty", "dump", "parquet", "json", "csv"]


COLUMN_NAME = re.compile(r"[\w.-]{1,30}")  # Any other lone first cell is as likely to be a text.
# These lie beside the shards of a published table or dump.
COMPANION = re.compile(
    r"(readme|licen[cs]e|copying|notice|citation)(\.(md|txt|rst|cff))?|_success|_(common_)?metadata|_(started|committed)_\d+"
    r"|(.*-)?(md5|sha\d+)sums(\.txt|\.json)?|.*\.(md5|sha\d+|crc)|dataset_infos?\.json|dumpstatus\.json"
    r"|.*-multistream-index\d*\.txt.*|.*-rss\.xml",
    re.IGNORECASE,
)
A_MODEL = "a saved model or word vectors, and not a corpus: open it with fastw2v.load"
SIGNATURES = {
    rb"\x1f\x8b\x08": "compressed with gzip: give it a name that ends in .gz",
    rb"BZh[1-9]1AY&SY": "compressed with bzip2: give it a name that ends in .bz2",
    rb"\xfd7zXZ\0": "compressed with xz: give it a name that ends in .xz",
    rb"\x28\xb5\x2f\xfd": "compressed with zstd: give it a name that ends in .zst",
    rb"\x04\x22\x4d\x18": "compressed with lz4: give it a name that ends in .lz4",
    rb"PK\x03\x04.{26}(\[Content_Types\]|_rels/|docProps/|xl/|word/|mimetype)|\xd0\xcf\x11\xe0\xa1\xb1": (
        "a spreadsheet or an office document: save it as CSV or as plain text"
    ),
    rb"PK\x03\x04.{26}\w+\.npy|\x93NUMPY": "a NumPy or SciPy file: load it, and pass the ids",
    rb"PK\x03\x04": "a zip archive: give it a name that ends in .zip, outside any other archive",
    rb".{257}ustar(\0|  \0)": "a tar archive: give it a name that ends in .tar, outside any other archive",
    rb"7z\xbc\xaf\x27\x1c|Rar!\x1a\x07": "a 7z or RAR archive: unpack it first",
    rb"%PDF-\d\.\d\s*[\r\n]": "a PDF document: extract its text first",
    rb"SQLite format 3\0": "an SQLite database: pass the result of a query as a table",
    rb"ARROW1\0|\xff{4}..\0\0": "an Arrow or Feather file: open it with pyarrow or datasets, and pass the table",
    rb"\x89fastw2v|\xba\x16\x4f\x2f": A_MODEL,
    rb"\x80[\x02-\x05]": "a pickle, such as a saved model, and not a corpus: fastw2v.load opens models",
    # These are word2vec's two formats, and GloVe's: a key and then decimal numbers, or raw bytes.
    rb"\d+ \d+\r?\n[^\s\0]+ (-?\d\.\d+(e-?\d+)?\s+){4}|\S+( -?\d\.\d+(e-?\d+)?){20}": A_MODEL,
    rb"\d+ \d+\n[^\s\0]+ .{0,400}?[\0-\x08].{0,400}?[\0-\x08]": A_MODEL,
}
GAP = r"(?:\s|<!--.*?-->)*+"
MARKUP = {
    r"version https://git-lfs\.github\.com/spec/v1\s+oid ": "a Git LFS pointer: get the real file with git lfs pull",
    # One tag is not enough, since a text may well begin with a remark about it.
    rf"(<\?xml[^>]*>)?{GAP}(<!doctype html[^>]*>|<html\b[^>]*>){GAP}<[a-z]": (
        "an HTML page, and not text. A download that needs a login often gives one"
    ),
    r"<\?xml\s[^>]*>\s*<": "XML, but not a MediaWiki dump: extract its text first",
}


def is_file(item: Any) -> bool:
    """Whether something is a path, a URL or an open file."""
    return isinstance(item, str | os.PathLike) or (hasattr(item, "read") and hasattr(item, "readline"))


def is_companion(file: File) -> bool:
    """Whether a file is a read-me, a list of checksums or the like, by its name."""
    return bool(COMPANION.fullmatch(os.path.basename(name_of(file))))


def extension_of(name: str) -> str:
    """The extension that comes before any compression's, in lower case."""
    stem, extension = os.path.splitext(name.lower())
    return os.path.splitext(stem)[1] if compression_of(name) else extension


def _json_shape(text: str) -> Literal["lines", "document"] | None:
    """Tell whether the start of a file is JSON. Its last value may be cut anywhere."""
    rest, rows = text, 0
    # Real JSON does not open a hundred lists at once, but a line of brackets would parse as its start.
    while rest.startswith(("{", "[")) and not rest.startswith("[" * 100) and rows < 100:
        try:
            value, end = json.JSONDecoder().raw_decode(rest)
        except json.JSONDecodeError as error:
            is_cut = error.msg.startswith("Unterminated string") or error.pos > len(rest) - 7
            if not (is_cut and (rows or len(rest) > 1000)):
                break
            value, end = rest, len(rest)
        except ValueError, RecursionError:
            break
        if not rows and (re.search(r"[\r\n]", rest[:end]) or re.match(r"\[\s*[\[{]", rest)):
            return "document" if not rest[end:].strip() else None
        if not (value or rows) or not re.match(r"[ \t]*([\r\n]|$)", rest[end:]):
            break
        rest, rows = rest[end:].lstrip(), rows + 1
    # A comment or a few damaged rows do not make it plain text.
    mostly_objects = 2 * len(re.findall(r'^\{".*\}\r?$', text, re.MULTILINE)) > len(text.splitlines())
    return "lines" if rows == 100 or not rest or mostly_objects else None


def _is_text_under_a_table_name(text: str, extension: str) -> bool:
    """Whether a .csv or .tsv file has sentences and no columns, or tokens between tabs and no header."""
    first, *rows = text.splitlines()
    if re.search(r'^"|\t"', text, re.MULTILINE):
        return False
    if not re.search(r"[,;\t|]", first):
        has_no_columns = not any(re.search(r"(^|[,;\t|])\w+[,;\t|]\w", row) for row in rows[:10])
        return not COLUMN_NAME.fullmatch(first.strip()) and has_no_columns
    names = first.split("\t")
    if extension != ".tsv" or " " in text or "text" in map(str.lower, names):
        return False
    later = {cell for row in csv.reader(rows, "excel-tab") for cell in row}
    return any(name.isdecimal() or (name and name in later) for name in names)


def kind_of(name: str, start: bytes | str, encoding: str) -> Kind:
    """Tell a file's kind from its name and its first bytes. Anything that is no corpus raises FormatError."""
    text = start if isinstance(start, str) else start.decode(encoding, "replace")
    data = start if isinstance(start, bytes) else start.encode(errors="replace")
    text, extension = text.lstrip("\ufeff \t\r\n"), extension_of(name)
    if not text:
        return "empty"
    if data.startswith(b"PAR1\x15"):
        return "parquet"
    if looks_like_dump(text[: tuning.DUMP_START].encode(errors="replace")):
        return "dump"
    found = [what for signature, what in SIGNATURES.items() if re.match(signature, data, re.DOTALL)]
    found += [what for markup, what in MARKUP.items() if re.match(markup, text, re.DOTALL | re.IGNORECASE)]
    shape = _json_shape(text)
    if shape == "document":
        found.append("one JSON document: save it as JSON Lines, or pass its parsed rows")
    if found:
        raise FormatError(f"{name} is {found[0]}")
    if shape or (extension in (".jsonl", ".ndjson") and re.search(r'^[{\["]', text, re.MULTILINE)):
        return "json"
    return "csv" if extension in (".csv", ".tsv") and not _is_text_under_a_table_name(text, extension) else "text"


def kind_in(reader: Reader, encoding: str) -> Kind:
    """`kind_of` for an open input, of which nothing is used up."""
    return kind_of(reader.name, reader.peek(tuning.FILE_START), encoding)


def refuse_other_objects(corpus: Any) -> None:
    """Name an object that is no corpus. Some of them can be iterated, and would train on nonsense."""
    if hasattr(corpus, "nnz"):
        why = "a sparse matrix holds counts, and not the order of tokens. Pass each row's ids, as in "
        why += "RaggedArray(matrix.indices, matrix.indptr) for a CSR matrix"
    elif hasattr(type(corpus), "load") and (hasattr(corpus, "wv") or hasattr(corpus, "index_to_key")):
        why = "it is a model. To go on training it, call its train method with the new sentences"
    elif hasattr(corpus, "adj") and hasattr(corpus, "nodes"):
        why = "it is a graph. Pass RandomWalks(graph)"
    elif isinstance(corpus, bytes | bytearray):
        why = "pass a path as a string, or a file's contents in io.BytesIO"
    elif getattr(getattr(corpus, "dtype", None), "kind", "") in ("f", "b", "c") and len(corpus):
        why = f"it holds {corpus.dtype}, and ids are integers. If some are missing, pass a masked array"
    elif not (hasattr(corpus, "__iter__") or hasattr(corpus, "__getitem__")):
        why = "pass a path, a table or an iterable of token lists"
    else:
        return
    raise TypeError(f"this {type(corpus).__name__} is not a corpus: {why}")
