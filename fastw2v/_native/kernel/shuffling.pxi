# Visiting sentences in a random order that takes no memory, so that any thread can find any part of it.
#
# The corpus is cut into cells of about a sentence's length, and a cell stands for the sentences that start in it.
# A keyed permutation orders the cells. See Order in records.py.

cdef enum:
    LONG_SENTENCE = 1024  # A sentence is visited in pieces from about this many ids on. Windows cross the cuts.
    CELLS_AHEAD = 8  # Cells are prefetched this far ahead.


cdef inline Py_ssize_t permuted(uint64_t place, uint64_t count, uint64_t key) noexcept nogil:
    """Map 0..count-1 onto itself. It scrambles a power of two, and repeats that until the result is in range."""
    cdef int bits = 2, turn
    while count >> bits:
        bits += 1
    while True:
        for turn in range(4):
            place = (place * golden_step() + (key >> 13 * turn)) & ((1ULL << bits) - 1)
            place ^= place >> (bits // 2)
        if place < count:
            return place


cdef inline Py_ssize_t cell_start(Shuffle* order, Text* text, Py_ssize_t place) noexcept nogil:
    """Where in the corpus the cell lies that is visited at this place."""
    cdef Py_ssize_t first = place // order.group_cells * order.group_cells
    cdef Py_ssize_t count = min(order.group_cells, (text.length + order.cell - 1) // order.cell - first)
    cdef uint64_t key = random_at(random_at(text.seed + 1, text.epoch), first)
    cdef Py_ssize_t at = (first + permuted(place - first, count, key)) * order.cell
    return order.blocks[at // order.block] * order.block + at % order.block


cdef inline bint cuts_sentence(Text* text, Py_ssize_t position) noexcept nogil:
    cdef Py_ssize_t at
    for at in range(position - 1, position - LONG_SENTENCE - 1, -1):
        if text.ids[at] == END:
            return False
    return True


cdef inline Py_ssize_t next_start(Text* text, Py_ssize_t at, Py_ssize_t limit) noexcept nogil:
    """The first position from `at` on where a sentence or a piece of one starts, or else `limit`."""
    while 0 < at < limit and text.ids[at - 1] != END and not (at % LONG_SENTENCE == 0 and cuts_sentence(text, at)):
        at += 1
    return at


cdef Py_ssize_t shuffled_spans(
    Shuffle* order, Text* text, Py_ssize_t first, Py_ssize_t cells, Span* spans
) noexcept nogil:
    """Set `start` and `stop` of a span for each of these places whose cell starts a sentence. Returns their number."""
    cdef Py_ssize_t i, count = 0, start, stop, line
    for i in range(cells):
        spans[i].start = cell_start(order, text, first + i)
    for i in range(cells):
        start = spans[min(i + CELLS_AHEAD, cells - 1)].start
        for line in range(min(order.cell // 8 + 2, 12)):
            prefetch(text.ids + start - 1 + LINE * line)
        stop = min(spans[i].start + order.cell, text.length)
        start = next_start(text, spans[i].start, stop)
        if start < stop:
            spans[count].start, spans[count].stop = start, next_start(text, stop, text.length)
            count += 1
    return count
