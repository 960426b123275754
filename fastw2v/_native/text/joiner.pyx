"""Joining the words of known phrases, greedily from the left."""

import numpy as np

from libc.stdint cimport int32_t, uint32_t
from libc.stdlib cimport free, malloc

from .lexicon cimport END
from .trie cimport *


cdef class Joiner:
    """Matches rules, each of which is the words of one phrase. Of those that start at a word, the longest wins."""

    cdef Trie trie  # The edge that ends rule r holds the number r + 1.
    cdef readonly dict index  # Each word of the rules has a number.
    cdef uint32_t[::1] starts  # This is each word's node, or 0 if no rule starts with it.

    def __cinit__(self, rules):
        cdef uint32_t node
        cdef int32_t last
        self.index = {}
        rebuild(&self.trie, 1024)
        for number, words in enumerate(rules, 1):
            node = ROOT
            for word in words[:len(words) - 1]:
                node = descend(&self.trie, edge_key(node, self.index.setdefault(word, len(self.index))))
            last = self.index.setdefault(words[len(words) - 1], len(self.index))
            claim(&self.trie, edge_key(node, last)).value |= <uint32_t>number
        self.starts = np.zeros(len(self.index) + 1, np.uint32)
        for last in range(len(self.index)):
            self.starts[last] = node_of(locate(&self.trie, edge_key(ROOT, last)))

    def __dealloc__(self):
        free(self.trie.edges)

    cdef inline Py_ssize_t match(self, const int32_t* words, Py_ssize_t room, int32_t* rule) noexcept nogil:
        """The length of the phrase that starts here: 1 if none does, and 0 if that depends on words past `room`."""
        cdef uint32_t node = self.starts[words[0]] if words[0] >= 0 else 0
        cdef Py_ssize_t size = 1, longest = 1
        cdef Edge* edge
        while node:
            if size == room:
                return 0
            if words[size] < 0:
                break
            edge = locate(&self.trie, edge_key(node, words[size]))
            size += 1
            if number_of(edge):
                rule[0], longest = <int32_t>number_of(edge) - 1, size
            node = node_of(edge)
        return longest

    def join_ids(self, const int32_t[::1] ids, const int32_t[::1] numbers):
        """`numbers` gives each id's number in `index`, or -1. Rule r comes out as the id len(numbers) + r.

        Returns the new ids, and how many of the old ones they cover. The others may start a phrase that ends later.
        """
        result = np.empty(ids.shape[0], np.int32)
        cdef int32_t[::1] out = result  # It holds the numbers at first, and the new ids overwrite those already read.
        cdef Py_ssize_t at, count = 0, size
        cdef int32_t rule = 0
        with nogil:
            for at in range(ids.shape[0]):
                out[at] = END if ids[at] == END else numbers[ids[at]]
            at = 0
            while at < ids.shape[0]:
                size = self.match(&out[at], ids.shape[0] - at, &rule)
                if not size:
                    break
                out[count] = ids[at] if size == 1 else <int32_t>numbers.shape[0] + rule
                count += 1
                at += size
        return result[:count], at

    def join_words(self, list words, list names, list rules=None):
        """One sentence, with names[r] for each match of rule r. `rules` gets each token's rule, or -1."""
        cdef Py_ssize_t at, size, length = len(words)
        cdef int32_t* numbers = <int32_t*>malloc(4 * (length + 1))
        cdef int32_t rule = 0
        cdef list result = []
        if not numbers:
            raise MemoryError
        try:
            for at in range(length):
                numbers[at] = self.index.get(words[at], -1)
            numbers[length], at = END, 0
            while at < length:
                size = self.match(numbers + at, length + 1 - at, &rule)
                result.append(words[at] if size == 1 else names[rule])
                if rules is not None:
                    rules.append(-1 if size == 1 else rule)
                at += size
        finally:
            free(numbers)
        return result
