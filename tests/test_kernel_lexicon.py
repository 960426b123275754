"""Packing and unpacking a lexicon, and which tokens it accepts."""

import numpy as np
import pytest

from fastw2v._native.text.encode import encode_sentences
from fastw2v._native.text.lexicon import END, Lexicon

KEYS = ["a", "", "two words", "猫", "\ud800", "x" * 40, 0, -1, 2**64 - 1, "0"]


def lexicon_of(keys):
    return encode_sentences(iter([keys]), 1)[0]


def test_end_follows_each_sentence():
    assert type(END) is int
    assert encode_sentences(iter([["a"], []]), 9)[1].tolist() == [0, END, END] == [0, -1, -1]


@pytest.mark.parametrize("keys", [[], KEYS, list(range(999))])
def test_unpack_is_the_inverse_of_packed(keys):
    text, starts = lexicon_of(keys).packed()
    for stored in text, np.frombuffer(text, np.uint8):
        lexicon = Lexicon.unpack(stored, starts)
        assert lexicon.keys() == keys
        assert lexicon.translate(lexicon_of(keys), False).tolist() == list(range(len(keys)))


@pytest.mark.parametrize(
    ("text", "starts", "message"),
    [
        (b"", [], "do not fit"),
        (b"a b ", [2, 4], "do not fit"),
        (b"a b ", [0, 2], "do not fit"),
        (b"a b ", [0, 2, 99], "do not fit"),
        (b"a b ", [0, 99, 4], "does not end"),
        (b"a b ", [0, -2, 4], "does not end"),
        (b"a b ", [0, 2, 2, 4], "does not end"),
        (b"a b ", [0, 1, 4], "does not end"),
        (b"a a ", [0, 2, 4], "twice"),
        (b"\xc3 ", [0, 2], "utf-8"),
        (b"\xfe1 ", [0, 3], "integer"),
        (b"\xff" + bytes(8) + b" ", [0, 10], "integer"),
    ],
)
def test_unpack_refuses_inconsistent_input(text, starts, message):
    with pytest.raises(ValueError, match=message):
        Lexicon.unpack(text + bytes(8), np.array(starts, np.int64))


@pytest.mark.parametrize("sentence", [[1, True], [False], [np.True_], np.array([True, False])])
def test_booleans_are_not_tokens(sentence):
    with pytest.raises(TypeError, match="a string or an integer, not bool"):
        lexicon_of(sentence)
