# Dropping unknown and frequent words from encoded text.

from libc.stdint cimport int32_t, uint32_t, uint64_t

from ..shared.rng cimport spread_at
from ..shared.simd cimport prefetch
from ..text.lexicon cimport END

cdef struct Text:
    const int32_t* ids
    Py_ssize_t length
    const uint32_t* lookup  # For each id, END included, it holds the row and the chance to stay out of 2 ** 31.
    uint64_t seed, epoch

cdef struct Span:
    Py_ssize_t before, start, stop, after  # The centres are ids[start:stop], and their windows cover ids[before:after].
    Py_ssize_t room  # `subsample` writes at most this many rows.
    Py_ssize_t begin, first, last, end  # It writes kept[begin:end], where those in first:last are centres.


cdef inline Text text_of(
    const int32_t[::1] ids, const uint32_t[:, ::1] lookup, uint64_t seed, uint64_t epoch
) noexcept nogil:
    return Text(&ids[0], ids.shape[0], &lookup[0, 0] + 2, seed, epoch)


cdef inline bint stays(Text* text, Py_ssize_t position) noexcept nogil:
    # The draw depends on the position alone, so neighbouring chunks agree on the words they share.
    return (spread_at(text.seed, position, text.epoch) >> 33) < text.lookup[2 * <Py_ssize_t>text.ids[position] + 1]


cdef inline Py_ssize_t skip_words(Text* text, Py_ssize_t at, Py_ssize_t limit, Py_ssize_t words) noexcept nogil:
    """Move from `at` towards `limit` past that many surviving words, or to the edge of the sentence."""
    while words and at != limit and text.ids[at] != END:
        words -= stays(text, at)
        at += 1 if at < limit else -1
    return at


cdef inline Span span_of(
    Text* text, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t left, Py_ssize_t right
) noexcept nogil:
    """Describe ids[start:stop], with the context that windows of `left` and `right` words need beyond its ends."""
    cdef Py_ssize_t before = skip_words(text, start - 1, -1, left) + 1
    cdef Py_ssize_t after = skip_words(text, stop, text.length, right * (stop > 0 and text.ids[stop - 1] != END))
    cdef Py_ssize_t room = min(start - before, left) + stop - start + min(after - stop, right) + 1
    return Span(before, start, stop, after, room, 0, 0, 0, 0)


cdef inline Py_ssize_t keep_rows(Text* text, Py_ssize_t start, Py_ssize_t stop, int32_t* kept) noexcept nogil:
    cdef Py_ssize_t position, count = 0
    for position in range(start, stop):
        prefetch(text.lookup + 2 * <Py_ssize_t>text.ids[min(position + 32, stop - 1)])
        kept[count] = <int32_t>text.lookup[2 * <Py_ssize_t>text.ids[position]]
        count += stays(text, position)
    return count


cdef inline void fetch_lookups(Text* text, Span* span) noexcept nogil:
    """Prefetch for the start of a span what `keep_rows` prefetches for the rest of it."""
    cdef Py_ssize_t position
    for position in range(span.start, min(span.start + 32, span.stop)):
        prefetch(text.lookup + 2 * <Py_ssize_t>text.ids[position])


cdef inline void subsample(Text* text, Span* span, int32_t* kept, Py_ssize_t begin) noexcept nogil:
    """Write the row of each surviving word to `kept` from `begin` on, with END after each sentence and at the end."""
    span.begin = begin
    span.first = begin + keep_rows(text, span.before, span.start, kept + begin)
    span.last = span.first + keep_rows(text, span.start, span.stop, kept + span.first)
    span.end = span.last + keep_rows(text, span.stop, span.after, kept + span.last)
    kept[span.end] = END
    span.end += span.end == begin or kept[span.end - 1] != END
