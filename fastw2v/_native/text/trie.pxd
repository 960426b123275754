# A trie in one hash table: the slot of (node, symbol) holds a number and, once it has children, its own node.

from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free

cdef enum:
    ROOT = 1
    NUMBER_BITS = 36

cdef struct Edge:
    uint64_t key  # node << 32 | symbol, or 0 if free
    uint64_t value  # node << NUMBER_BITS | number

cdef struct Trie:
    Edge* edges
    uint64_t mask, size
    uint32_t nodes


cdef inline uint64_t edge_key(uint32_t node, uint32_t symbol) noexcept nogil:
    """The key of the edge that leaves a node by a symbol."""
    return <uint64_t>node << 32 | symbol


cdef inline int64_t number_of(const Edge* edge) noexcept nogil:
    """What the edge stores: a count, or a rule's number."""
    return edge.value & ((<uint64_t>1 << NUMBER_BITS) - 1)


cdef inline uint32_t node_of(const Edge* edge) noexcept nogil:
    """The node below an edge, or 0 if it has no children."""
    return <uint32_t>(edge.value >> NUMBER_BITS)


cdef inline uint64_t home(const Trie* trie, uint64_t key) noexcept nogil:
    """The slot at which the search for a key starts."""
    key *= 0x9E3779B97F4A7C15ULL
    return ((key ^ (key >> 32)) * 0xBF58476D1CE4E5B9ULL >> 32) & trie.mask


cdef inline Edge* locate(const Trie* trie, uint64_t key) noexcept nogil:
    """The edge with this key, or a free one, which is all zeros."""
    cdef uint64_t at = home(trie, key)
    while trie.edges[at].key != key and trie.edges[at].key:
        at = (at + 1) & trie.mask
    return trie.edges + at


cdef inline int rebuild(Trie* trie, uint64_t capacity) except -1 nogil:
    """Move to a new table, without the edges that have neither a number nor children."""
    cdef Trie old = trie[0]
    cdef uint64_t i
    trie.edges = <Edge*>calloc(capacity, sizeof(Edge))
    if not trie.edges:
        trie.edges = old.edges
        with gil:
            raise MemoryError
    advise_huge_pages(trie.edges, capacity * sizeof(Edge))
    trie.mask, trie.size, trie.nodes = capacity - 1, 0, max(old.nodes, <uint32_t>ROOT)
    for i in range(old.mask + 1 if old.edges else 0):
        if old.edges[i].value:
            locate(trie, old.edges[i].key)[0] = old.edges[i]
            trie.size += 1
    free(old.edges)
    return 0


cdef inline Edge* claim(Trie* trie, uint64_t key) except NULL nogil:
    """The edge with this key, added if need be. It stays valid until the next claim."""
    cdef Edge* edge = locate(trie, key)
    if not edge.key:
        if 10 * trie.size > 7 * trie.mask:
            rebuild(trie, 2 * (trie.mask + 1))
            edge = locate(trie, key)
        edge.key = key
        trie.size += 1
    return edge


cdef inline uint32_t descend(Trie* trie, uint64_t key) except 0 nogil:
    """The node below an edge, made if need be."""
    cdef Edge* edge = claim(trie, key)
    if not node_of(edge):
        if trie.nodes + 1 >> (64 - NUMBER_BITS):
            with gil:
                raise OverflowError("there are too many distinct words for phrase counting")
        trie.nodes += 1
        edge.value |= <uint64_t>trie.nodes << NUMBER_BITS
    return node_of(edge)


cdef extern from * nogil:
    """
    #ifdef __linux__
    #include <sys/mman.h>
    #define advise_huge_pages(p, n) if ((n) >> 22) madvise((void *)((size_t)(p) & ~(size_t)4095), n, MADV_HUGEPAGE)
    #else
    #define advise_huge_pages(p, n)
    #endif
    """
    void advise_huge_pages(void*, size_t)
