from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from ..shared.buffer cimport Buffer
from ..shared.rng cimport GOLDEN, MIXER
from ..shared.simd cimport prefetch

cpdef enum:
    END = -1  # It follows each sentence in an array of ids.

cdef enum:
    # An integer key is one of these bytes, which UTF-8 never uses, and then its eight bytes.
    SIGNED = 0xFE
    UNSIGNED = 0xFF

cdef struct Slot:
    uint64_t head  # These are the key's first eight bytes. Most words need no other comparison.
    uint32_t length
    int32_t id  # It is -1 in a free slot.

cdef struct Table:
    Slot* slots
    uint64_t mask, salt
    Py_ssize_t size
    Buffer text  # It holds all keys, each with a space after it.
    Buffer starts  # Its int64 values say where each key starts in `text`, and where the next one will.


cdef class Lexicon:
    cdef Table table
    cdef Buffer counts


cdef int32_t insert(Table* table, Slot* slot, const uint8_t* key, Py_ssize_t length) except -1 nogil


cdef inline uint64_t head_of(const uint8_t* key, Py_ssize_t length) noexcept nogil:
    """A key's first eight bytes, padded with zeros. Eight bytes must be readable at `key`, however short it is."""
    cdef uint64_t head
    memcpy(&head, key, 8)
    return head & (((<uint64_t>1 << (4 * min(length, 8))) << (4 * min(length, 8))) - 1)


cdef inline uint64_t hash_of(Table* table, const uint8_t* key, Py_ssize_t length) noexcept nogil:
    cdef uint64_t part, mixed = (head_of(key, length) ^ table.salt) * GOLDEN
    cdef Py_ssize_t at = 8
    while at < length:
        memcpy(&part, key + min(at, length - 8), 8)
        mixed = (mixed ^ (mixed >> 32) ^ part) * GOLDEN
        at += 8
    return ((mixed ^ (mixed >> 32)) * MIXER) >> 32


cdef inline const uint8_t* key_of(Table* table, Py_ssize_t id, Py_ssize_t* length) noexcept nogil:
    cdef const int64_t* starts = <int64_t*>table.starts.data
    length[0] = starts[id + 1] - starts[id] - 1
    return <uint8_t*>table.text.data + starts[id]


cdef inline bint same_tail(const uint8_t* a, const uint8_t* b, Py_ssize_t length) noexcept nogil:
    cdef uint64_t x, y, differences = 0
    while length > 8:
        length -= 8
        memcpy(&x, a + length, 8)
        memcpy(&y, b + length, 8)
        differences |= x ^ y
    return differences == 0


cdef inline Slot* probe(Table* table, const uint8_t* key, Py_ssize_t length, uint64_t at) noexcept nogil:
    """The slot that holds the key, or the free one where it belongs. `at` is its hash."""
    cdef uint64_t head = head_of(key, length)
    cdef Py_ssize_t unused
    cdef Slot* slot
    while True:
        slot = table.slots + (at & table.mask)
        if slot.id < 0:
            return slot
        if slot.head == head and slot.length == length:
            if length <= 8 or same_tail(key_of(table, slot.id, &unused), key, length):
                return slot
        at += 1


cdef inline int32_t intern_key(Table* table, const uint8_t* key, Py_ssize_t length) except -1 nogil:
    """The key's id. Ids count up in the order in which keys are first seen."""
    cdef Slot* slot = probe(table, key, length, hash_of(table, key, length))
    return slot.id if slot.id >= 0 else insert(table, slot, key, length)


# Keys wait here while their slots are fetched, so that the cache misses of rare words overlap.
cdef enum:
    QUEUE = 128

cdef struct Waiting:
    const uint8_t* key
    uint32_t length, hash
    int32_t* id

cdef struct Queue:
    Py_ssize_t size
    Waiting keys[QUEUE]


cdef inline int flush(Table* table, Queue* queue) except -1 nogil:
    cdef Waiting* one
    cdef Slot* slot
    cdef Py_ssize_t i
    for i in range(queue.size):
        one = queue.keys + i
        slot = probe(table, one.key, one.length, one.hash)
        one.id[0] = slot.id if slot.id >= 0 else insert(table, slot, one.key, one.length)
    queue.size = 0
    return 0


cdef inline int enqueue(Table* table, Queue* queue, const uint8_t* key, Py_ssize_t length, int32_t* id) except -1 nogil:
    """`intern_key`, with the result in `id` after the next `flush` at the latest."""
    cdef uint64_t at = hash_of(table, key, length)
    prefetch(table.slots + (at & table.mask))
    queue.keys[queue.size] = Waiting(key, <uint32_t>length, <uint32_t>at, id)
    queue.size += 1
    return flush(table, queue) if queue.size == QUEUE else 0
