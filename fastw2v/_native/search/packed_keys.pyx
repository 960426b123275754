"""Keys and their hash table in three flat arrays, which processes can share by mapping a file."""

import numpy as np

from cpython.unicode cimport PyUnicode_AsEncodedString, PyUnicode_DecodeUTF8
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcmp, memcpy

from ..shared.rng cimport below, random_at
from ..shared.simd cimport prefetch
from ..text.lexicon cimport SIGNED, UNSIGNED

cdef enum:
    BATCH = 64  # This many keys are placed in step, so that their cache misses overlap.

cdef struct Key:
    const uint8_t* data
    Py_ssize_t length


cdef inline uint64_t hash_key(uint64_t salt, Key key) noexcept nogil:
    """Files hold tables that were made with this hash, so it must never change."""
    cdef uint64_t mixed = salt + key.length, part
    cdef Py_ssize_t at, i
    for at in range(0, key.length, 8):
        part = 0
        for i in range(min(8, key.length - at)):
            part |= <uint64_t>key.data[at + i] << 8 * i
        mixed = random_at(mixed ^ part, 1)
    return mixed


cdef inline Key integer_key(uint64_t value, bint signed, uint8_t* room) noexcept nogil:
    """An integer as a lexicon stores it, in nine bytes of `room`."""
    room[0] = SIGNED if signed or value >> 63 == 0 else UNSIGNED
    memcpy(room + 1, &value, 8)
    return Key(room, 9)


cdef class PackedKeys:
    """The keys of `Lexicon.packed`, with a table of row numbers in which -1 is a free slot.

    The arrays may come from a damaged file, so every number is checked before it is followed.
    """

    cdef const uint8_t[::1] text
    cdef const int64_t[::1] starts
    cdef const int32_t[::1] slots
    cdef uint64_t salt

    def __init__(
        self, const uint8_t[::1] text not None, const int64_t[::1] starts not None, const int32_t[::1] slots not None,
        uint64_t salt,
    ):
        if not 0 < starts.shape[0] <= slots.shape[0] < 1LL << 32:
            raise ValueError("the keys do not fit their hash table")
        self.text, self.starts, self.slots, self.salt = text, starts, slots, salt

    @staticmethod
    def slots_for(text, starts, uint64_t salt):
        """Make the table for distinct keys. Half of it stays free."""
        result = np.full(2 * len(starts) - 1, -1, np.int32)
        cdef PackedKeys keys = PackedKeys(text, starts, result, salt)
        cdef int32_t[::1] slots = result
        cdef Py_ssize_t homes[BATCH]
        cdef Py_ssize_t batch, first, i, at, count = len(keys)
        with nogil:
            for batch in range((count + BATCH - 1) // BATCH):
                first = batch * BATCH
                for i in range(min(<Py_ssize_t>BATCH, count - first)):
                    homes[i] = keys.home(keys.key_at(first + i))
                for i in range(min(<Py_ssize_t>BATCH, count - first)):
                    at = homes[i]
                    while slots[at] >= 0:
                        at = at + 1 if at + 1 < slots.shape[0] else 0
                    slots[at] = <int32_t>(first + i)
        return result

    def __len__(self):
        return self.starts.shape[0] - 1

    cdef inline Key key_at(self, Py_ssize_t row) noexcept nogil:
        """A length of -1 means that there is no such key."""
        if 0 <= row < self.starts.shape[0] - 1 and 0 <= self.starts[row] < self.starts[row + 1] <= self.text.shape[0]:
            return Key(&self.text[self.starts[row]], self.starts[row + 1] - self.starts[row] - 1)
        return Key(NULL, -1)

    cdef inline Py_ssize_t home(self, Key key) noexcept nogil:
        """The first slot in which to look for a key. It is fetched meanwhile."""
        cdef Py_ssize_t at = below(hash_key(self.salt, key), self.slots.shape[0])
        prefetch(&self.slots[at])
        return at

    cdef int64_t probe(self, Key key, Py_ssize_t at) noexcept nogil:
        cdef Key other
        cdef Py_ssize_t _
        for _ in range(self.slots.shape[0]):
            other = self.key_at(self.slots[at])
            if other.length < 0:
                break
            if other.length == key.length and not memcmp(other.data, key.data, key.length):
                return self.slots[at]
            at = at + 1 if at + 1 < self.slots.shape[0] else 0
        return -1

    cpdef int64_t row(self, key) except -2:
        """The row of a Python str or int, or -1."""
        cdef uint8_t room[9]
        cdef bytes utf8
        cdef Key found
        if isinstance(key, str):
            utf8 = PyUnicode_AsEncodedString(key, "utf-8", "surrogatepass")
            found = Key(utf8, len(utf8))
        elif -0x8000000000000000 <= key < 0:
            found = integer_key(<uint64_t><int64_t>key, True, room)
        elif 0 <= key <= 0xFFFFFFFFFFFFFFFF:
            found = integer_key(<uint64_t>key, False, room)
        else:
            return -1
        return self.probe(found, self.home(found))

    def rows(self, list keys not None):
        """`row` for each key."""
        result = np.empty(len(keys), np.int64)
        cdef int64_t[::1] rows = result
        cdef Py_ssize_t i
        for i in range(len(keys)):
            rows[i] = self.row(keys[i])
        return result

    cdef key(self, Py_ssize_t row):
        """The string or integer in a row."""
        cdef Key key = self.key_at(row)
        cdef uint64_t value
        if key.length < 0:
            raise IndexError(f"there is no key in row {row}")
        if key.length != 9 or key.data[0] < SIGNED:
            return PyUnicode_DecodeUTF8(<const char*>key.data, key.length, "surrogatepass")
        memcpy(&value, key.data + 1, 8)
        return <object><int64_t>value if key.data[0] == SIGNED else <object>value

    def __getitem__(self, rows):
        """The key in a row, or a list for a slice of rows."""
        return [self.key(row) for row in range(len(self))[rows]] if isinstance(rows, slice) else self.key(rows)

    def __contains__(self, key):
        return self.row(key) >= 0

    def types(self):
        """Which of str and int the keys are."""
        cdef Py_ssize_t row, integers = 0, count = len(self)
        cdef Key key
        with nogil:
            for row in range(count):
                key = self.key_at(row)
                integers += key.length == 9 and key.data[0] >= SIGNED
        return {kind for kind, number in ((int, integers), (str, count - integers)) if number}
