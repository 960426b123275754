# Dropping unknown and frequent words from encoded text.

cdef enum:
    END = -1  # follows each sentence

cdef struct Text:
    const int32_t* ids
    Py_ssize_t length
    const uint32_t* lookup  # for each id, END included: its row, and its chance to stay out of 2 ** 31
    uint64_t seed


cdef inline bint stays(Text* text, Py_ssize_t position) noexcept nogil:
    # The draw depends on the position alone, so neighbouring chunks agree on the words they share.
    return (random_at(text.seed, position) >> 33) < text.lookup[2 * <Py_ssize_t>text.ids[position] + 1]


cdef Py_ssize_t reach(Text* text, Py_ssize_t position, int direction, Py_ssize_t words) noexcept nogil:
    """How many ids from `position` on hold that many surviving words of one sentence."""
    cdef Py_ssize_t at = position
    while words and 0 <= at < text.length and text.ids[at] != END:
        words -= stays(text, at)
        at += direction
    return (at - position) * direction


cdef Py_ssize_t subsample(Text* text, Py_ssize_t start, Py_ssize_t stop, int32_t* kept) noexcept nogil:
    cdef Py_ssize_t position, count = 0
    for position in range(start, stop):
        prefetch(text.lookup + 2 * <Py_ssize_t>text.ids[min(position + 64, stop - 1)])
        kept[count] = <int32_t>text.lookup[2 * <Py_ssize_t>text.ids[position]]
        count += stays(text, position)
    return count
