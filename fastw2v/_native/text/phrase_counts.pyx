"""Counts of words and of neighbouring pairs.

A pair counts under its joined text, so (a_b, c), (a, b_c) and the word a_b_c are one entry. To get that
without building strings, words are split at a separator into atoms, and an entry is a path of atoms in a trie.
The separator is usually the phrases' delimiter.
"""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcmp, memcpy

from ..shared.buffer cimport Buffer, reserve
from .lexicon cimport END, SIGNED, Lexicon, hash_of, intern_key, key_of, probe
from ..shared.simd cimport prefetch
from .trie cimport *

cdef enum:
    WAITING = 128  # This many pairs wait while their slots are fetched, so that their cache misses overlap.
    LONGEST = 64  # An entry with more atoms is never a phrase.


cdef class PhraseCounts:
    """Two words are joined by `separator`, or, if `between` is given, by separator + between + separator."""

    cdef Trie trie
    cdef readonly Lexicon atoms
    cdef bytes separator
    cdef const int32_t[::1] between
    cdef readonly Py_ssize_t entries  # This many edges have a count.
    cdef uint32_t open_node  # It stands for an unfinished sentence's last word and the connectors after it, or is 0.

    def __cinit__(self, bytes separator, bytes between):
        self.atoms, self.separator = Lexicon(), separator
        self.between = np.zeros(0, np.int32) if between is None else self.atoms_of(between, True)
        rebuild(&self.trie, 1024)

    def __dealloc__(self):
        free(self.trie.edges)

    cdef tuple split(self, const uint8_t[::1] text, const int64_t[::1] starts, bint add):
        """The atoms of packed words, and where each word's begin. Without `add`, an unknown atom is -1."""
        cdef Py_ssize_t words = starts.shape[0] - 1, size = len(self.separator), word, count = 0, start, stop, end
        cdef const char* separator = self.separator
        cdef int32_t[::1] atoms = np.empty(text.shape[0] + 1, np.int32)
        cdef int64_t[::1] firsts = np.zeros(words + 1, np.int64)
        cdef const uint8_t* key
        with nogil:
            for word in range(words):
                start, end = starts[word], starts[word + 1] - 1
                if start < end and text[start] >= SIGNED:
                    with gil:
                        raise TypeError("phrases are made of strings, but the corpus holds integers")
                while True:
                    stop = min(start + (size == 0), end)
                    if size:
                        while stop < end and not (
                            text[stop] == <uint8_t>separator[0]
                            and stop + size <= end and memcmp(&text[stop], separator, size) == 0
                        ):
                            stop += 1
                    else:  # With no separator, each character is an atom.
                        while stop < end and text[stop] >> 6 == 2:
                            stop += 1
                    key = &text[start]
                    if add:
                        atoms[count] = intern_key(&self.atoms.table, key, stop - start)
                    else:
                        atoms[count] = probe(
                            &self.atoms.table, key, stop - start, hash_of(&self.atoms.table, key, stop - start)
                        ).id
                    count += 1
                    if stop == end:
                        break
                    start = stop + size
                firsts[word + 1] = count
        return atoms, firsts

    cdef inline uint64_t extend(self, uint32_t node, const int32_t* atoms, int64_t first, int64_t stop) except 0 nogil:
        """The key of the edge that ends a path of atoms from `node`."""
        cdef int64_t i
        for i in range(first, stop - 1):
            node = descend(&self.trie, edge_key(node, atoms[i]))
        return edge_key(node, atoms[stop - 1])

    cdef inline int add(self, uint64_t key, int64_t count) except -1 nogil:
        cdef Edge* edge = claim(&self.trie, key)
        self.entries += number_of(edge) == 0
        if (number_of(edge) + count) >> NUMBER_BITS:
            with gil:
                raise OverflowError("a word occurs over 68 billion times, which phrase counting cannot hold")
        edge.value += count
        return 0

    def add_entries(self, text, starts, const int64_t[::1] counts):
        """Add to the counts of packed words or phrases."""
        cdef const int32_t[::1] atoms
        cdef const int64_t[::1] firsts
        cdef Py_ssize_t word
        atoms, firsts = self.split(text, starts, True)
        with nogil:
            for word in range(counts.shape[0]):
                if counts[word] > 0:
                    self.add(self.extend(ROOT, &atoms[0], firsts[word], firsts[word + 1]), counts[word])

    def add_text(self, Lexicon lexicon, const int32_t[::1] ids, const uint8_t[::1] connector):
        """Count a piece of a corpus. Returns its number of words."""
        cdef const int32_t[::1] atoms
        cdef const int64_t[::1] firsts
        cdef int64_t[::1] seen = np.zeros(len(lexicon), np.int64)
        cdef uint32_t[::1] nodes = np.zeros(len(lexicon), np.uint32)
        cdef uint64_t waiting[WAITING]
        cdef Py_ssize_t i, j, word, words = 0, count = 0
        cdef uint32_t node = self.open_node
        cdef uint64_t key
        text, starts = lexicon.packed()
        atoms, firsts = self.split(text, starts, True)
        with nogil:
            for i in range(ids.shape[0]):
                if ids[i] != END:
                    seen[ids[i]] += 1
            for word in range(seen.shape[0]):
                words += seen[word]
                if seen[word] and not connector[word]:
                    key = self.extend(ROOT, &atoms[0], firsts[word], firsts[word + 1])
                    self.add(key, seen[word])
                    nodes[word] = descend(&self.trie, key)
            for i in range(ids.shape[0]):
                word = ids[i]
                if word == END:
                    node = 0
                elif not node:
                    node = nodes[word]
                else:
                    for j in range(self.between.shape[0]):
                        node = descend(&self.trie, edge_key(node, self.between[j]))
                    key = self.extend(node, &atoms[0], firsts[word], firsts[word + 1])
                    node = nodes[word]
                    if node:
                        prefetch(self.trie.edges + home(&self.trie, key))
                        waiting[count] = key
                        count += 1
                    else:
                        node = descend(&self.trie, key)
                if count == WAITING or i + 1 == ids.shape[0]:
                    for j in range(count):
                        self.add(waiting[j], 1)
                    count = 0
        self.open_node = node
        return words

    def end_sentence(self):
        """Make sure that the next word counted forms no pair with the last one."""
        self.open_node = 0

    def prune(self, int64_t least):
        """Forget the entries whose count is under `least`."""
        cdef Edge* edge
        cdef uint64_t i
        with nogil:
            for i in range(self.trie.mask + 1):
                edge = self.trie.edges + i
                if 0 < number_of(edge) < least:
                    edge.value -= number_of(edge)
                    self.entries -= 1
            rebuild(&self.trie, self.trie.mask + 1)

    cdef int64_t path_count(self, const int32_t* atoms, Py_ssize_t size) noexcept nogil:
        cdef Edge* edge = locate(&self.trie, edge_key(ROOT, atoms[0]))
        cdef Py_ssize_t i
        for i in range(1, size):
            if not node_of(edge):
                return 0
            edge = locate(&self.trie, edge_key(node_of(edge), atoms[i]))
        return number_of(edge)

    def count(self, bytes word):
        """The count of a word or a joined pair, or 0."""
        cdef const int32_t[::1] atoms = self.atoms_of(word)
        return self.path_count(&atoms[0], atoms.shape[0])

    def atoms_of(self, bytes word, bint add=False):
        """The ids of a word's atoms. Without `add`, an unknown atom is -1."""
        atoms, firsts = self.split(word + bytes(9), np.array([0, len(word) + 1], np.int64), add)
        return np.asarray(atoms)[:firsts[1]]

    cdef uint64_t[::1] keys_of_nodes(self):
        """For each node, the key of the edge that leads to it."""
        cdef uint64_t[::1] keys = np.zeros(self.trie.nodes + 1, np.uint64)
        cdef uint64_t i
        with nogil:
            for i in range(self.trie.mask + 1):
                keys[node_of(self.trie.edges + i)] = self.trie.edges[i].key
        return keys

    def export(self):
        """All entries as packed words, and their counts."""
        cdef const uint64_t[::1] above = self.keys_of_nodes()
        starts, counts = np.zeros(self.entries + 1, np.int64), np.zeros(self.entries, np.int64)
        cdef int64_t[::1] start_view = starts, count_view = counts
        cdef Py_ssize_t gap = len(self.separator), entry = 0, size, length
        cdef const char* separator = self.separator
        cdef const uint8_t* atom
        cdef Buffer text = Buffer(NULL, 0, 0)
        cdef char* out
        cdef uint64_t i, key
        try:
            with nogil:
                for i in range(self.trie.mask + 1):
                    if not number_of(self.trie.edges + i):
                        continue
                    key, size = self.trie.edges[i].key, 1 - gap
                    while key:
                        key_of(&self.atoms.table, <uint32_t>key, &length)
                        key, size = above[key >> 32], size + length + gap
                    reserve(&text, size)
                    text.size += size
                    key, out = self.trie.edges[i].key, text.data + text.size - 1
                    out[0] = 32
                    while key:  # A path is known from its end, so it is written backwards.
                        atom = key_of(&self.atoms.table, <uint32_t>key, &length)
                        memcpy(out - length, atom, length)
                        key, out = above[key >> 32], out - length - gap
                        if key:
                            memcpy(out, separator, gap)
                    count_view[entry], start_view[entry + 1] = number_of(self.trie.edges + i), text.size
                    entry += 1
            return (text.data[:text.size] if entry else b"") + bytes(8), starts, counts
        finally:
            free(text.data)

    def candidates(self, int64_t least, const uint8_t[::1] connector):
        """Each way to read an entry with at least this count as a word, atoms marked in `connector`, and a word.

        Returns rows of (count, first word's count, last word's count, where its atoms start, the atoms in
        the first word, the atoms before the last word, all its atoms), and the atoms.
        """
        cdef const uint64_t[::1] above = self.keys_of_nodes()
        cdef Buffer rows = Buffer(NULL, 0, 0), paths = Buffer(NULL, 0, 0)
        cdef int32_t space[LONGEST]
        cdef int32_t* path
        cdef int64_t row[7]
        cdef uint64_t i, key
        cdef Py_ssize_t size, first, last
        try:
            with nogil:
                for i in range(self.trie.mask + 1):
                    row[0] = number_of(self.trie.edges + i)
                    if row[0] < least:
                        continue
                    key, size = self.trie.edges[i].key, 0
                    while key and size < LONGEST:
                        size += 1
                        space[LONGEST - size] = <int32_t>key
                        key = above[key >> 32]
                    if key or size < 2:
                        continue
                    path = space + LONGEST - size
                    for first in range(1, size):
                        row[1] = self.path_count(path, first)
                        for last in range(first, size if row[1] else 0):
                            row[2] = self.path_count(path + last, size - last)
                            if row[2]:
                                row[3], row[4], row[5], row[6] = paths.size // 4, first, last, size
                                reserve(&rows, sizeof(row))
                                memcpy(rows.data + rows.size, row, sizeof(row))
                                rows.size += sizeof(row)
                            if not connector[path[last]]:
                                break
                    reserve(&paths, 4 * size)
                    memcpy(paths.data + paths.size, path, 4 * size)
                    paths.size += 4 * size
            return (
                np.frombuffer(rows.data[:rows.size] if rows.size else b"", np.int64).reshape(-1, 7),
                np.frombuffer(paths.data[:paths.size] if paths.size else b"", np.int32),
            )
        finally:
            free(rows.data)
            free(paths.data)
