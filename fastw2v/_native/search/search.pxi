# The best rows for some queries. Ties go to the lower row, so every route gives the same answer.

cdef inline bint worse(Hit a, Hit b) noexcept nogil:
    return a.score < b.score or (a.score == b.score and a.row > b.row)


cdef inline void replace_worst(Hit* heap, Py_ssize_t size, Hit hit) noexcept nogil:
    cdef Py_ssize_t at = 0, child
    while 2 * at + 1 < size:
        child = 2 * at + 1
        child += child + 1 < size and worse(heap[child + 1], heap[child])
        if not worse(heap[child], hit):
            break
        heap[at] = heap[child]
        at = child
    heap[at] = hit


cdef class Search:
    """One thread's search. Give it rows in rising order, then read `results`.

    Query q leaves out the rows skipped[starts[q]:starts[q + 1]], which must be sorted. `allowed` is None, or has a bit
    for each row, lowest first, that all queries may find. Scores are cosines with queries of length 1. If `raw`, they
    are dot products with queries whose values are at most 1.
    """

    cdef const float[:, ::1] queries
    cdef const int64_t[::1] starts, skipped
    cdef const uint8_t[::1] allowed
    cdef bint raw
    cdef Py_ssize_t count, topn
    cdef Hit* heaps
    # `codes` holds the queries as bytes. A row is scored exactly only if its bound reaches the query's bar.
    cdef Py_ssize_t width
    cdef int32_t* codes
    cdef float* scales
    cdef float* slacks
    cdef float* shares  # A query's bar is this share of its worst hit, and for cosines less its slack.
    cdef float* bars

    def __init__(
        self, const float[:, ::1] queries, Py_ssize_t topn, const int64_t[::1] starts, const int64_t[::1] skipped,
        allowed=None, bint raw=False,
    ):
        cdef Py_ssize_t q, size = queries.shape[1]
        cdef Rounded rounded
        cdef float error
        self.queries, self.starts, self.skipped, self.allowed, self.raw = queries, starts, skipped, allowed, raw
        self.count, self.topn = queries.shape[0], topn
        self.width = size // 4 + LANES
        self.heaps = <Hit*>malloc(self.count * (topn * sizeof(Hit) + 4 * (self.width + 4)))
        if not self.heaps:
            raise MemoryError
        self.codes = <int32_t*>(self.heaps + self.count * topn)
        self.scales = <float*>(self.codes + self.count * self.width)
        self.slacks, self.shares = self.scales + self.count, self.scales + 2 * self.count
        self.bars = self.scales + 3 * self.count
        with nogil:
            for q in range(self.count * topn):
                self.heaps[q] = Hit(-1, -INFINITY)
            for q in range(self.count):
                rounded = round_row(&queries[q, 0], size, 63, QUERY_OFFSET, <int8_t*>(self.codes + q * self.width))
                error = rounded.error + 1e-4 + 1e-7 * size  # The extra covers float32's rounding.
                self.scales[q], self.slacks[q] = rounded.scale / (1 + error), error / (1 + error)
                self.shares[q] = 1 / (1 + error) / (rounded.length if raw and rounded.length else 1)
                self.bars[q] = -INFINITY

    def __dealloc__(self):
        free(self.heaps)

    cdef inline bint is_allowed(self, int64_t row) noexcept nogil:
        return self.allowed is None or self.allowed[row >> 3] >> (row & 7) & 1

    cdef bint is_skipped(self, Py_ssize_t q, int64_t row) noexcept nogil:
        cdef Py_ssize_t low = self.starts[q], high = self.starts[q + 1], middle
        while low < high:
            middle = (low + high) >> 1
            if self.skipped[middle] == row:
                return True
            low, high = (middle + 1, high) if self.skipped[middle] < row else (low, middle)
        return False

    cdef void offer(self, Py_ssize_t q, int64_t row, float score) noexcept nogil:
        cdef Hit* heap = self.heaps + q * self.topn
        if score > heap[0].score and self.is_allowed(row) and not self.is_skipped(q, row):
            replace_worst(heap, self.topn, Hit(row, score))
            self.bars[q] = heap[0].score * self.shares[q] - (0 if self.raw else self.slacks[q])

    cdef void offer_all(self, Py_ssize_t q, int64_t first, const float* scores, Py_ssize_t count) noexcept nogil:
        cdef Py_ssize_t i = 0
        while i < count:
            if i + LANES <= count and not vat_least(vload(scores + i), splat(self.heaps[q * self.topn].score)):
                i += LANES
            else:
                self.offer(q, first + i, scores[i])
                i += 1

    def scan(self, const float[:, :] matrix, int64_t first):
        """Score every row of `matrix`, whose first row has the number `first`."""
        cdef Matrix rows = matrix_of(matrix)
        cdef float scores[64]
        cdef Py_ssize_t start = 0, count, q
        with nogil:
            while start < rows.count:
                count = min(64, rows.count - start)
                for q in range(self.count):
                    many_cosines(&rows, start, count, &self.queries[q, 0], self.raw, scores)
                    self.offer_all(q, first + start, scores, count)
                start += count

    def shortlist(
        self, const float[:, :] matrix, int64_t first, const uint8_t[:, ::1] bands, const float[:, ::1] lengths
    ):
        """As `scan`, but rule out most rows by their bytes.

        `bands` and `lengths` are what `fill_bands` made of the whole matrix. Without them, it makes its own.
        """
        cdef Matrix rows = matrix_of(matrix)
        cdef uint8_t[::1] own = np.empty(BAND // PANEL * panel_bytes(rows.size) + 4 * LINE, np.uint8)
        cdef int32_t[::1] scratch = np.empty(rows.size // 4 + LANES, np.int32)
        cdef float own_lengths[BAND]
        cdef const uint8_t* band = <uint8_t*>next_line(&own[0])
        cdef const float* band_lengths = own_lengths
        cdef Py_ssize_t start = 0 if bands is None else -(first % BAND), at, i
        with nogil:
            while start < rows.count:
                if bands is None:
                    fill_band(&rows, start, <uint8_t*>band, own_lengths, &scratch[0])
                else:
                    band, band_lengths = &bands[(first + start) // BAND, 0], &lengths[(first + start) // BAND, 0]
                for i in range(BAND // SWEEP):
                    at = i * SWEEP
                    self.sweep(
                        lanes_at(band, at, rows.size), band_lengths + at if self.raw else NULL, &rows, start + at, first
                    )
                start += BAND

    cdef void sweep(
        self, const Panel* panel, const float* lengths, Matrix* rows, Py_ssize_t start, int64_t first
    ) noexcept nogil:
        cdef float bounds[MAX_QUERIES * SWEEP]
        cdef Py_ssize_t q = 0, width = self.width, i
        cdef const int32_t* codes
        cdef int n, reached
        while q < self.count:
            n = MAX_QUERIES if q + MAX_QUERIES <= self.count else 1
            codes = self.codes + q * width
            if n == 1:
                reached = sweep_bounds(
                    panel, rows.size, lengths, codes, 1, width, &self.scales[q], &self.slacks[q], &self.bars[q], bounds
                )
            else:
                reached = sweep_bounds(
                    panel, rows.size, lengths, codes, MAX_QUERIES, width,
                    &self.scales[q], &self.slacks[q], &self.bars[q], bounds,
                )
            while reached:
                i = trailing_zeros(reached)
                reached &= reached - 1
                self.score_exactly(q + i, bounds + i * SWEEP, rows, start, first)
            q += n

    cdef void score_exactly(
        self, Py_ssize_t q, const float* bounds, Matrix* rows, Py_ssize_t start, int64_t first
    ) noexcept nogil:
        cdef uint64_t listed = 0
        cdef float score, bar = self.bars[q]
        cdef Py_ssize_t i
        for i in range(GROUPS):
            listed |= <uint64_t>vat_least(vload(bounds + i * LANES), splat(bar)) << (i * LANES)
        while listed:
            i = start + trailing_zeros(listed)
            listed &= listed - 1
            if 0 <= i < rows.count and self.is_allowed(first + i):
                cosines(rows, i, 1, &self.queries[q, 0], self.raw, &score)
                self.offer(q, first + i, score)

    def scan_products(self, const float[:, ::1] terms, const int64_t[:, ::1] picks, int64_t first, Py_ssize_t count):
        """3CosMul for analogies: query q scores terms[b] * terms[c] / terms[a], where a, b, c = picks[q].

        The rows of `terms` are padded to whole vectors.
        """
        cdef float[::1] scores = np.empty(terms.shape[1], np.float32)
        cdef Py_ssize_t q, v
        cdef const float* a
        cdef const float* b
        cdef const float* c
        with nogil:
            for q in range(self.count):
                a, b, c = &terms[picks[q, 0], 0], &terms[picks[q, 1], 0], &terms[picks[q, 2], 0]
                for v in range(terms.shape[1] // LANES):
                    vstore(
                        &scores[v * LANES],
                        vdiv(vmul(vload(b + v * LANES), vload(c + v * LANES)), vadd(vload(a + v * LANES), splat(1e-6))),
                    )
                self.offer_all(q, first, &scores[0], count)

    def results(self):
        """The rows and scores for each query, best first. Unfilled places hold -1 and minus infinity."""
        rows, scores = np.empty((self.count, self.topn), np.int64), np.empty((self.count, self.topn), np.float32)
        cdef int64_t[:, ::1] row_view = rows
        cdef float[:, ::1] score_view = scores
        cdef Py_ssize_t q, size
        cdef Hit* heap
        with nogil:
            for q in range(self.count):
                heap = self.heaps + q * self.topn
                for size in range(self.topn - 1, -1, -1):
                    row_view[q, size], score_view[q, size] = heap[0].row, heap[0].score
                    replace_worst(heap, size, heap[size])
        return rows, scores
