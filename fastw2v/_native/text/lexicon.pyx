"""A hash table that numbers and counts keys, without a Python object for each."""

import os

import numpy as np

from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdlib cimport free, malloc
from libc.string cimport memset

from ..shared.buffer cimport reserve

# A random salt keeps a crafted corpus from piling keys into one slot. Ids do not depend on it.
cdef uint64_t SALT = int.from_bytes(os.urandom(8), "little")


cdef int resize(Table* table, uint64_t capacity) except -1 nogil:
    cdef Slot* slots = <Slot*>malloc(capacity * sizeof(Slot))
    cdef const uint8_t* key
    cdef Py_ssize_t id, length
    cdef uint64_t at
    if not slots:
        with gil:
            raise MemoryError
    free(table.slots)
    memset(slots, 0xFF, capacity * sizeof(Slot))
    table.slots, table.mask = slots, capacity - 1
    for id in range(table.size):
        key = key_of(table, id, &length)
        at = hash_of(table, key, length)
        while slots[at & table.mask].id >= 0:
            at += 1
        slots[at & table.mask] = Slot(head_of(key, length), <uint32_t>length, <int32_t>id)
    return 0


cdef int32_t insert(Table* table, Slot* slot, const uint8_t* key, Py_ssize_t length) except -1 nogil:
    if table.size == 2147483646:
        with gil:
            raise OverflowError("the corpus has over 2 billion distinct tokens")
    reserve(&table.text, length + 9)  # The spare bytes let head_of read eight at once.
    reserve(&table.starts, 8)
    memcpy(table.text.data + table.text.size, key, length)
    table.text.data[table.text.size + length] = 32
    table.text.size += length + 1
    slot[0] = Slot(head_of(key, length), <uint32_t>length, <int32_t>table.size)
    table.size += 1
    table.starts.size += 8
    (<int64_t*>table.starts.data)[table.size] = table.text.size
    if 2 * <uint64_t>table.size > table.mask:
        resize(table, 2 * (table.mask + 1))
    return <int32_t>table.size - 1


cdef object key_object(const uint8_t* key, Py_ssize_t length):
    """The string or integer that a key's bytes stand for. Raises ValueError if no key is stored that way."""
    cdef uint64_t value
    if not length or key[0] < SIGNED:
        return PyUnicode_DecodeUTF8(<const char*>key, length, "surrogatepass")
    if length != 9 or (key[0] == UNSIGNED and key[8] < 128):
        raise ValueError("an integer key is damaged")
    memcpy(&value, key + 1, 8)
    return <object><int64_t>value if key[0] == SIGNED else <object>value


cdef class Lexicon:
    """Strings and integers, numbered in the order in which they were first seen."""

    def __cinit__(self, Py_ssize_t expected=0):
        cdef uint64_t capacity = 64
        while capacity < 2 * <uint64_t>expected:
            capacity *= 2
        self.table.salt = SALT
        resize(&self.table, capacity)
        reserve(&self.table.starts, 8)
        (<int64_t*>self.table.starts.data)[0] = 0
        self.table.starts.size = 8

    def __dealloc__(self):
        free(self.table.slots)
        free(self.table.text.data)
        free(self.table.starts.data)
        free(self.counts.data)

    def __len__(self):
        return self.table.size

    def text(self):
        """All keys as UTF-8, separated by spaces."""
        return self.table.text.data[:self.table.text.size] if self.table.size else b""

    def packed(self):
        """Returns `text()` with eight zero bytes after it, and where each key starts and the last one ends."""
        return self.text() + bytes(8), np.frombuffer(self.table.starts.data[:self.table.starts.size], np.int64)

    @staticmethod
    def unpack(const uint8_t[::1] text not None, const int64_t[::1] starts not None):
        """The lexicon whose `packed()` gave these bytes and int64 starts. Its frequencies are zero.

        Raises ValueError if the starts do not fit the text, or if a key is damaged or repeated.
        """
        cdef Py_ssize_t count = starts.shape[0] - 1, end = text.shape[0] - 8, i, length
        if count < 0 or starts[0] != 0 or starts[count] != end:
            raise ValueError("the starts of the keys do not fit their text")
        cdef Lexicon lexicon = Lexicon(min(count, end))
        for i in range(count):
            if not starts[i] < starts[i + 1] <= end or text[starts[i + 1] - 1] != 32:
                raise ValueError(f"key {i} does not end where the next one starts")
            length = starts[i + 1] - starts[i] - 1
            key = key_object(&text[starts[i]], length)
            if intern_key(&lexicon.table, &text[starts[i]], length) != i:
                raise ValueError(f"the key {key!r:.60} is listed twice")
        return lexicon

    def renumbered(self, const int32_t[::1] ids):
        """A lexicon of just the keys in `ids`, in the order in which they come, and the ids under it."""
        cdef Lexicon other = Lexicon(min(self.table.size, ids.shape[0] // 8))
        result = np.empty(ids.shape[0], np.int32)
        cdef int32_t[::1] out = result, known = np.zeros(self.table.size, np.int32)
        cdef const uint8_t* key
        cdef Py_ssize_t i, length
        with nogil:
            for i in range(ids.shape[0]):
                if ids[i] != END and not known[ids[i]]:
                    key = key_of(&self.table, ids[i], &length)
                    known[ids[i]] = intern_key(&other.table, key, length) + 1
                out[i] = END if ids[i] == END else known[ids[i]] - 1
        return other, result

    def keys(self, const int64_t[::1] ids=None):
        """The keys with these ids, or all."""
        ids = np.arange(self.table.size, dtype=np.int64) if ids is None else ids
        cdef list keys = []
        cdef const uint8_t* key
        cdef Py_ssize_t i, length
        for i in range(ids.shape[0]):
            if not 0 <= ids[i] < self.table.size:
                raise IndexError(ids[i])
            key = key_of(&self.table, ids[i], &length)
            keys.append(key_object(key, length))
        return keys

    def frequencies(self):
        """How often `absorb` has seen each key."""
        counts = np.zeros(self.table.size, np.int64)
        cdef int64_t[::1] view = counts
        if self.counts.size:
            memcpy(&view[0], self.counts.data, self.counts.size)
        return counts

    def translate(self, Lexicon other, bint add):
        """This lexicon's id for each of the other's keys. Unknown keys are added, or get -1."""
        result = np.empty(other.table.size, np.int32)
        cdef int32_t[::1] ids = result
        cdef const uint8_t* key
        cdef Py_ssize_t i, length
        cdef Queue queue
        queue.size = 0
        with nogil:
            for i in range(other.table.size):
                key = key_of(&other.table, i, &length)
                if add:
                    enqueue(&self.table, &queue, key, length, &ids[i])
                else:
                    ids[i] = probe(&self.table, key, length, hash_of(&self.table, key, length)).id
            flush(&self.table, &queue)
        return result

    def absorb(self, Lexicon other, int32_t[::1] ids):
        """Renumber `ids` in place from the other lexicon to this one, and count them."""
        cdef const int32_t[::1] own = self.translate(other, True)
        cdef int64_t[::1] seen = np.zeros(other.table.size, np.int64)
        cdef Py_ssize_t i, more = 8 * self.table.size - self.counts.size
        with nogil:
            if more:
                reserve(&self.counts, more)
                memset(self.counts.data + self.counts.size, 0, more)
                self.counts.size += more
            for i in range(ids.shape[0]):
                if ids[i] != END:
                    seen[ids[i]] += 1
                    ids[i] = own[ids[i]]
            for i in range(own.shape[0]):
                (<int64_t*>self.counts.data)[own[i]] += seen[i]
