"""Reading analogy questions, and word pairs that people rated for similarity. Every row counts, or is an error."""

import csv
import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from ..corpus.blocks import text_blocks, undecodable
from ..support.errors import FormatError
from ..support.files import Reader, name_of
from ..support.hints import File

DELIMITERS = "\t;, "  # On a tie the earlier one wins, since words and numbers more often hold the later ones.
WORD_HEADING = r"(?i)^(word|term|item|key|w)[ _]?[12ab]$"
SCORE_HEADINGS = ("(?i)^(?!.*(sd|std|dev)).*(mean|average)", "(?i)^(?!.*(sd|std|dev)).*(score|sim|rating|related)")
# A first row whose third cell looks like this has a bad score, and is no header.
BAD_SCORE = r"(?i)^(nan|n/?a|null|none|-?inf|\W+|#.*|\D*\d+[^\w-]\d+%?)$"

Row = tuple[int, list[str]]  # This is a line's number and its cells.


def _numbered_lines(source: File, encoding: str) -> list[tuple[int, str]]:
    """Without a space after it, # may start a word, so only the caller can tell whether that line is a comment."""
    with Reader(source) as reader:
        data = b"".join(text_blocks(reader, encoding))
    try:
        lines = [line.decode("utf-8-sig") for line in data.splitlines()]
    except UnicodeDecodeError:
        raise undecodable(reader.name, encoding, 0, data) from None
    return [(number, line) for number, line in enumerate(lines, 1) if not re.match(r'\s*("?# |$)', line)]


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        [cells] = csv.reader([line.strip(" ")], delimiter=delimiter, skipinitialspace=True, strict=True)
    except csv.Error, TypeError:  # A quote is part of a word, or the delimiter is not one character.
        cells = line.split(delimiter)
    while cells and not cells[-1].strip():
        cells.pop()
    return [cell.strip() for cell in cells]


def _table(lines: list[tuple[int, str]], delimiters: Any, fits: Callable[[list[str]], bool]) -> tuple[str, list[Row]]:
    """Split the lines at the delimiter with which the most of them fit."""
    delimiter = max(delimiters, key=lambda one: sum(fits(_cells(line, one)) for _, line in lines[:1000]))
    return delimiter, [(number, cells) for number, line in lines if (cells := _cells(line, delimiter))]


def _number(cell: str) -> float | None:
    with suppress(ValueError):
        return value if math.isfinite(value := float(cell.replace(",", "."))) else None
    return None


def _is_rated(cells: list[str]) -> bool:
    return len(cells) > 2 and any(_number(cell) is not None for cell in cells)


def _columns(header: list[str], rows: list[Row]) -> tuple[int, int, int]:
    """The places of the two words and of the score."""
    table = [cells for _, cells in rows if _is_rated(cells)]
    places = range(max(map(len, table)))
    numeric = [i for i in places if 2 * sum(i < len(row) and _number(row[i]) is not None for row in table) > len(table)]
    words = [i for i, name in enumerate(header) if re.match(WORD_HEADING, name)]
    if len(words) != 2:
        # A data frame's index has no heading, and row numbers count up.
        numbered = header[:1] == [""] or [row[0] for row in table] in (
            [str(n) for n in range(first, first + len(table))] for first in (0, 1)
        )
        start = int(numbered and len(places) > 3)
        texts = [i for i in places[start:] if i not in numeric]
        words = [start, start + 1] if start + 2 in numeric or len(texts) < 2 else texts[:2]
    free = sorted(set(numeric) - set(words), key=lambda i: (i < words[1], i))
    named = [i for pattern in SCORE_HEADINGS for i, name in enumerate(header) if re.match(pattern, name)]
    return words[0], words[1], next(iter([*(i for i in named if i not in words), *free]), words[1] + 1)


def read_lines(source: File, encoding: str) -> Iterator[tuple[int, str]]:
    """Read an evaluation file far enough to tell its kind: analogies start with ': '.

    Parameters
    ----------
    source : path, URL or file
        The file.
    encoding : str
        Its text encoding.

    Returns
    -------
    iterator of (int, str)
        Each line that holds text and does not start with #, with its number and without an opening quote.

    Raises
    ------
    FormatError
        If the file is not text in that encoding.
    """
    lines = ((number, line.strip().lstrip('"')) for number, line in _numbered_lines(source, encoding))
    return ((number, line) for number, line in lines if line.strip(DELIMITERS + '"') and not line.startswith("#"))


def read_analogies(source: File, encoding: str, fold: Callable[[str], str]) -> list[tuple[str, list[Any]]]:
    """Read `: section name` lines, each followed by questions of four words.

    Parameters
    ----------
    source : path, URL or file
        The file. Spaces, tabs, commas or semicolons stand between its words, which may be quoted.
    encoding : str
        Its text encoding.
    fold : callable
        It is applied to each word, as to ignore case.

    Returns
    -------
    list of (str, list of tuple of str)
        Each section's name and questions.

    Raises
    ------
    FormatError
        If a line is no section, question or comment, or if there is no question.
    """
    delimiter, rows = _table(_numbered_lines(source, encoding), DELIMITERS, lambda cells: len(cells) == 4)
    sections: list[tuple[str, list[Any]]] = []
    for number, cells in rows:
        text, where = " ".join(cells), f"{name_of(source)}, line {number}"
        words = text.split() if len(cells) < 4 and delimiter.isspace() else cells  # Tabs and spaces may be mixed.
        if text.startswith(": ") and (delimiter == " " or len(cells) < 4):
            sections.append((text[2:], []))
        elif sections and len(words) == 4 and all(words):
            sections[-1][1].append(tuple(map(fold, words)))
        elif not text.startswith("#"):
            cause = f"expected four words, not {words}" if sections else "a ': section name' line must come first"
            raise FormatError(f"{where}: {cause}")
    if not any(questions for _, questions in sections):
        raise FormatError(f"{name_of(source)}: no line holds four words")
    return sections


def read_pairs(source: File, delimiter: str, encoding: str) -> list[tuple[str, str, float]]:
    """Read rows of two words and a score, below an optional title and header.

    Among more columns, the header's names decide: word1, word2, and mean, score, similarity or the like.
    Without those, the score is the first number after the first two words.

    Parameters
    ----------
    source : path, URL or file
        The file. Cells may be quoted, and scores may have decimal commas.
    delimiter : str
        What stands between cells. A tab also stands for semicolons, commas or spaces, if the file has those instead.
    encoding : str
        Its text encoding.

    Returns
    -------
    list of (str, str, float)
        The words and the score of each row.

    Raises
    ------
    FormatError
        If a row lacks a word or a score, if a score can be read in two ways, or if there is no row.
    """
    delimiter, rows = _table(
        _numbered_lines(source, encoding), DELIMITERS if delimiter == "\t" else [delimiter], _is_rated
    )
    start = next((place for place, (_, cells) in enumerate(rows) if _is_rated(cells)), None)
    if start is None:
        raise FormatError(f"{name_of(source)}: no line holds two words and a score, with {delimiter!r} between them")
    # Above the first score, lines of one cell are titles, and the next line is the header.
    above = [row for row in rows[:start] if len(row[1]) > 1 or _is_rated(row[1][0].split())]
    above = [row for row in above if len(row[1]) > 2 or not row[1][0].startswith("#")]
    header = above.pop(0)[1] if above and len(above[0][1]) > 2 and not re.match(BAD_SCORE, above[0][1][2]) else []
    rows = [row for row in above + rows[start:] if row[1] != header and (len(row[1]) > 2 or row[1][0][:1] != "#")]
    columns = _columns(header, rows)
    scores = [cell for _, cells in rows for cell in cells[columns[2] : columns[2] + 1]]
    grouped = [bool(re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", score)) for score in scores if "," in score]
    may_be_thousands = all(grouped) and len(grouped) < len(scores)
    pairs = []
    for number, cells in rows:
        a, b, score, after = ("".join(cells[i : i + 1]) for i in (*columns, columns[2] + 1))
        where, value = f"{name_of(source)}, line {number}", _number(score)
        if not a or not b or value is None:
            hint = ". A quoted cell must end on the line where it starts." if "".join(cells).count('"') % 2 else ""
            raise FormatError(f"{where}: expected two words and a number as their score, not {cells}{hint}")
        if "," in score and may_be_thousands:
            raise FormatError(
                f"{where}: the comma in {score} may mark decimals or thousands. Write a point, or no mark."
            )
        if delimiter in (",", " ") and len(cells) > len(header) and score.lstrip("-").isdigit() and after.isdigit():
            raise FormatError(
                f"{where}: the score may be {score}, or a cell may hold {delimiter!r}. Quote it, or add a header."
            )
        pairs.append((a, b, value))
    return pairs
