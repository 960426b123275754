# Dropping unknown and frequent words from encoded text.

from libc.stdint cimport int32_t, uint32_t, uint64_t

from ..shared.rng cimport random_at
from ..shared.simd cimport prefetch
from ..text.lexicon cimport END

cdef struct Chunk:
    const int32_t* ids
    const uint32_t* lookup  # For each id, END included, it holds the row and the chance to stay out of 2 ** 31.
    uint64_t seed
    Py_ssize_t before, start, stop, after  # The centres are ids[start:stop], and their windows cover ids[before:after].
    Py_ssize_t room  # `subsample` writes at most this many rows.
    Py_ssize_t first, last, length  # It keeps `length` rows, of which those in first:last are centres.


cdef inline bint stays(Chunk* chunk, Py_ssize_t position) noexcept nogil:
    # The draw depends on the position alone, so neighbouring chunks agree on the words they share.
    return (random_at(chunk.seed, position) >> 33) < chunk.lookup[2 * <Py_ssize_t>chunk.ids[position] + 1]


cdef inline Py_ssize_t skip_words(Chunk* chunk, Py_ssize_t at, Py_ssize_t limit, Py_ssize_t words) noexcept nogil:
    """Move from `at` towards `limit` past that many surviving words, or to the edge of the sentence."""
    while words and at != limit and chunk.ids[at] != END:
        words -= stays(chunk, at)
        at += 1 if at < limit else -1
    return at


cdef inline Chunk chunk_of(
    const int32_t[::1] ids, const uint32_t[:, ::1] lookup, uint64_t seed,
    Py_ssize_t start, Py_ssize_t stop, Py_ssize_t left, Py_ssize_t right,
) noexcept nogil:
    """Describe ids[start:stop], with the context that windows of `left` and `right` words need beyond its ends."""
    cdef Chunk chunk = Chunk(&ids[0], &lookup[0, 0] + 2, seed, start, start, stop, stop, 0, 0, 0, 0)
    chunk.before = skip_words(&chunk, start - 1, -1, left) + 1
    chunk.after = skip_words(&chunk, stop, ids.shape[0], right)
    chunk.room = min(start - chunk.before, left) + stop - start + min(chunk.after - stop, right) + 1
    return chunk


cdef inline Py_ssize_t keep_rows(Chunk* chunk, Py_ssize_t start, Py_ssize_t stop, int32_t* kept) noexcept nogil:
    cdef Py_ssize_t position, count = 0
    for position in range(start, stop):
        prefetch(chunk.lookup + 2 * <Py_ssize_t>chunk.ids[min(position + 64, stop - 1)])
        kept[count] = <int32_t>chunk.lookup[2 * <Py_ssize_t>chunk.ids[position]]
        count += stays(chunk, position)
    return count


cdef inline void subsample(Chunk* chunk, int32_t* kept) noexcept nogil:
    """Write the row of each surviving word to `kept`, with END after each sentence."""
    chunk.first = keep_rows(chunk, chunk.before, chunk.start, kept)
    chunk.last = chunk.first + keep_rows(chunk, chunk.start, chunk.stop, kept + chunk.first)
    chunk.length = chunk.last + keep_rows(chunk, chunk.stop, chunk.after, kept + chunk.last)
