"""Raw text to words with one space between them. Line ends and form feeds stay where they were."""

import numpy as np

from libc.stdint cimport int64_t, uint8_t, uint32_t
from libc.stdlib cimport free
from libc.string cimport memcmp

from ..shared.buffer cimport Buffer, reserve
from .lexicon cimport Lexicon, intern_key

cpdef enum Kind:
    GAP = 1
    BREAK = 2  # It is a line end or a form feed, and is passed through.
    IGNORED = 3  # It is invisible and splits no word, like a soft hyphen or a direction mark.
    MARK = 4  # It belongs to the character before it.
    JOINER = 5  # It is kept only inside a word.
    LETTER = 6
    KATAKANA = 7  # A run of these is a word.
    IDEOGRAPH = 8  # Each of these is a word.
    CLUSTER = 9  # Each of these is a word, with the neighbours that cannot stand without it.

cpdef enum:
    KIND_SHIFT = 24
    UNSURE = 1 << 28  # The word may change under NFC, or its lower case depends on its neighbours.
    LEADS = 1 << 29  # The next letter is in this one's cluster.
    FOLLOWS = 1 << 30  # This letter is in the cluster before it.
    VERSIONS = 2  # The rules have had this many versions.

# An entry holds a code point's lower case, kind and flags under one version. It is filled in when first needed.
cdef uint32_t CHARACTERS[<int>VERSIONS][0x110000]


cdef inline int decode(const uint8_t* at, Py_ssize_t room, uint32_t* code) noexcept nogil:
    """The bytes of the character at `at`, or 0 if it is not UTF-8."""
    cdef int size = 2 + (at[0] >= 0xE0) + (at[0] >= 0xF0), i
    if not 0xC2 <= at[0] <= 0xF4 or size > room:
        return 0
    code[0] = at[0] & (0x7F >> size)
    for i in range(1, size):
        if at[i] >> 6 != 2:
            return 0
        code[0] = code[0] << 6 | (at[i] & 63)
    if code[0] > 0x10FFFF or code[0] >> 11 == 27 or (size > 2 and code[0] < (0x800 if size == 3 else 0x10000)):
        return 0
    return size


cdef inline uint8_t* put(uint8_t* out, uint32_t code) noexcept nogil:
    cdef int size = 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000), i
    for i in range(1, size):
        out[size - i] = 0x80 | (code & 63)
        code >>= 6
    out[0] = <uint8_t>(code | (0xF00 >> size if size > 1 else 0))
    return out + size


cdef inline bint ends_syllable(const uint8_t* at, Py_ssize_t room) noexcept nogil:
    """Whether a Burmese asat or virama is at `at`, perhaps after a dot below. Its consonant then has no vowel."""
    if room >= 6 and memcmp(at, b"\xe1\x80\xb7", 3) == 0:
        at += 3
    return room >= 3 and at[0] == 0xE1 and at[1] == 0x80 and at[2] in (0xB9, 0xBA)


cdef struct Word:
    uint8_t* start
    uint8_t* end  # This leaves out any trailing joiners.
    uint32_t kind, unsure  # Between words, `kind` is 0.
    Py_ssize_t length, joiners


def split_words(
    const uint8_t[::1] text, describe, int version, bint lower, bint split_scripts, Py_ssize_t least, Py_ssize_t most
):
    """Returns the words, the distinct ones that are UNSURE, and a row of (start, id) for each use of those.

    Returns None if the text is not UTF-8.
    `describe` gives a code point's entry under a version of the rules. `least` and `most` limit a word's characters.
    After version 1, they spare the words that are UNSURE, whose length may yet change.
    """
    if not 1 <= version <= VERSIONS:
        raise ValueError(f"the rules have no version {version}")
    cdef uint32_t* characters = CHARACTERS[version - 1]
    cdef Py_ssize_t size = text.shape[0], at = 0
    result = np.empty(2 * size + 16, np.uint8)
    cdef uint8_t[::1] view = result
    cdef uint8_t* out = &view[0]
    cdef Lexicon unsure = Lexicon()
    cdef Word word = Word(out, out, 0, 0, 0, 0)
    cdef uint32_t code = 0, entry, kind, last = 0
    cdef bint ends
    cdef int step = 1
    cdef Buffer uses = Buffer(NULL, 0, 0)
    cdef int64_t* use
    with nogil:
        while at <= size:
            code, step = text[at] if at < size else 32, 1
            if code >= 0x80:
                step = decode(&text[at], size - at, &code)
                if not step:
                    break
            at += step
            entry = characters[code]
            if not entry:
                with gil:
                    entry = characters[code] = describe(code, version)
            kind = entry >> KIND_SHIFT & 15
            if kind > LETTER and not split_scripts:
                kind = LETTER
            if kind == CLUSTER and word.kind == CLUSTER:
                ends = not (last & LEADS or entry & FOLLOWS or ends_syllable(&text[0] + at, size - at))
            else:
                ends = kind <= BREAK or (kind >= LETTER and (kind != word.kind or kind == IDEOGRAPH))
            if word.kind and ends:
                out = word.start
                if least <= word.length <= most or (word.unsure and version > 1):
                    if word.unsure:
                        reserve(&uses, 16)
                        use = <int64_t*>(uses.data + uses.size)
                        use[0] = word.start - &view[0]
                        use[1] = intern_key(&unsure.table, word.start, word.end - word.start)
                        uses.size += 16
                    word.end[0] = 32
                    out = word.end + 1
                word.kind = 0
            if kind >= LETTER and not word.kind:
                word = Word(out, out, kind, 0, 0, 0)
            if word.kind and kind >= MARK:
                out = put(out, entry & 0x1FFFFF if lower else code)
                word.joiners += 1
                if kind != JOINER:
                    word.end, word.length, word.joiners = out, word.length + word.joiners, 0
                    word.unsure |= entry & UNSURE
                    last = entry
            elif kind == BREAK:
                out -= out > &view[0] and (out - 1)[0] == 32
                if code == 10 and out > &view[0] and (out - 1)[0] == 13 and text[at - 2] != 13:
                    out = put(out, 32)  # Without a space, two line ends would merge into one CRLF.
                out = put(out, code)
    places = np.frombuffer(uses.data[:uses.size] if uses.size else b"", np.int64).reshape(-1, 2)
    free(uses.data)
    return (result[:out - &view[0]].tobytes(), unsure.text(), places) if step else None
