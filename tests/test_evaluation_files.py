"""Evaluation files as people and spreadsheets save them."""

import csv
import io

import pytest

from fastw2v import FormatError
from fastw2v.formats.evaluation_sets import read_analogies, read_lines, read_pairs

PAIRS = [("#love", "new york", 7.25), ("a,b;c", '5"', 2.0), ("#", "1990", 0.125), ("nan", "кот", -1.5)]
QUESTIONS = [("#a", "new york", "b,c", 'd"'), (":)", ":(", "happy", "sad")]


def written(rows, **options):
    csv.writer(text := io.StringIO(), **options).writerows(rows)
    return io.BytesIO(text.getvalue().encode("utf-8-sig"))


def pairs_in(text, delimiter="\t"):
    return read_pairs(io.StringIO(text), delimiter, "utf-8")


@pytest.mark.parametrize("delimiter", "\t;,")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_every_layout_gives_the_same_rows(delimiter, quoting):
    for mark in ".,":
        rows = [(a, b, f"{score:g}".replace(".", mark)) for a, b, score in PAIRS]
        for table in (
            rows,
            [["My ratings", "", ""], ["", "", ""], ["first", "second", "value"], ["#note"], ["# a", "b", 1], *rows],
            [["", "x", "y", "z"], *([7 * i, *row] for i, row in enumerate(rows))],
            [[i, *row, "note"] for i, row in enumerate(rows, 1)],
            [[a, b, "N", score, "synonyms"] for a, b, score in rows],
            [["Score", "POS", "Word 1", "Word 2"], *([score, "N", a, b] for a, b, score in rows)],
            [["word1", "word2", "rating 1", "Human (mean)"], *([a, b, 3, score] for a, b, score in rows)],
        ):
            assert read_pairs(written(table, delimiter=delimiter, quoting=quoting), "\t", "utf-8") == PAIRS
    file = written([["#note"], [": one two", "", "", ""], [""] * 4, *QUESTIONS], delimiter=delimiter, quoting=quoting)
    assert read_analogies(file, "utf-8", str) == [("one two", QUESTIONS)]
    assert next(read_lines(io.BytesIO(file.getvalue()), "utf-8"))[1].startswith(": ")


def test_plain_text_keeps_its_odd_words():
    assert pairs_in('"\tquote\t1\n1\t2\t3\n') == [('"', "quote", 1), ("1", "2", 3)]
    assert pairs_in("a  b 1\n# c 2\n") == pairs_in("a::b::1", "::") == [("a", "b", 1)]
    text = ': a b c\n# not a question\n" b c d\na\tb c  d\n"new york" b c d'
    questions = [(first, "b", "c", "d") for first in ('"', "a", "new york")]
    assert read_analogies(io.StringIO(text), "utf-8", str) == [("a b c", questions)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\tb\t1\nc\td\t\n", "line 2: expected two words and a number"),
        ("a\tb\nc\td\t1\n", "line 1: expected two words and a number"),
        ("a\tb\tNaN\nc\td\t1\n", "line 1: expected two words and a number"),
        ("a\tb\t#DIV/0!\nc\td\t1\n", "line 1: expected two words and a number"),
        ("a\tb\tabout 3.5\nc\td\t1\n", "line 1: expected two words and a number"),
        ('a\tb\t1\nc\t"d\ne"\t2\n', "line 2: .* quoted cell must end"),
        ("a b 1\nc\td\t1\ne\tf\t2\n", "line 1: expected two words and a number"),
        ("a\tb\t1\n#c\td\thigh\n", "line 2: expected two words and a number"),
        ("a\tb\t950\nc\td\t1,250\n", "line 2: the comma in 1,250"),
        ("a,b,7\nc,d,6,77\n", "line 2: the score may be 6"),
    ],
)
def test_a_doubtful_row_is_named(text, message):
    with pytest.raises(FormatError, match=message):
        pairs_in(text)


def test_a_doubtful_question_is_named():
    with pytest.raises(FormatError, match="line 3: expected four words"):
        read_analogies(io.StringIO(": s\na b c d\nnew york b c d\n"), "utf-8", str)
