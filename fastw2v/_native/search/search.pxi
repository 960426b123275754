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

    `skipped` lists rows for each query to leave out, and `banned` marks rows that all leave out.
    """

    cdef const float[:, ::1] queries
    cdef const int64_t[:, ::1] skipped
    cdef const uint8_t[::1] banned
    cdef Py_ssize_t count, topn
    cdef Hit* heaps
    # `codes` holds the queries as bytes. A row is scored exactly only if its bound reaches the query's bar.
    cdef Py_ssize_t width
    cdef int32_t* codes
    cdef float* scales
    cdef float* errors
    cdef float* bars

    def __init__(self, const float[:, ::1] queries, Py_ssize_t topn, const int64_t[:, ::1] skipped, banned):
        cdef Py_ssize_t q, size = queries.shape[1]
        cdef Rounded rounded
        self.queries, self.skipped, self.banned = queries, skipped, banned
        self.count, self.topn = queries.shape[0], topn
        self.width = size // 4 + LANES
        self.heaps = <Hit*>malloc(self.count * (topn * sizeof(Hit) + 4 * (self.width + 3)))
        if not self.heaps:
            raise MemoryError
        self.codes = <int32_t*>(self.heaps + self.count * topn)
        self.scales = <float*>(self.codes + self.count * self.width)
        self.errors, self.bars = self.scales + self.count, self.scales + 2 * self.count
        with nogil:
            for q in range(self.count * topn):
                self.heaps[q] = Hit(-1, -INFINITY)
            for q in range(self.count):
                rounded = round_row(&queries[q, 0], size, 63, QUERY_OFFSET, <int8_t*>(self.codes + q * self.width))
                self.bars[q] = -INFINITY
                self.errors[q] = rounded.error + 1e-4 + 1e-7 * size  # The extra covers float32's rounding.
                self.scales[q] = rounded.scale / (1 + self.errors[q])

    def __dealloc__(self):
        free(self.heaps)

    cdef void offer(self, Py_ssize_t q, int64_t row, float score) noexcept nogil:
        cdef Hit* heap = self.heaps + q * self.topn
        cdef Py_ssize_t i
        if not score > heap[0].score or (self.banned is not None and self.banned[row]):
            return
        for i in range(self.skipped.shape[1]):
            if self.skipped[q, i] == row:
                return
        replace_worst(heap, self.topn, Hit(row, score))
        self.bars[q] = (heap[0].score - self.errors[q]) / (1 + self.errors[q])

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
                    many_cosines(&rows, start, count, &self.queries[q, 0], scores)
                    self.offer_all(q, first + start, scores, count)
                start += count

    def shortlist(self, const float[:, :] matrix, int64_t first, const uint8_t[:, ::1] panels):
        """As `scan`, but rule out most rows by their bytes. Without the whole matrix's `panels`, it makes its own."""
        cdef Matrix rows = matrix_of(matrix)
        cdef uint8_t[::1] own = np.empty(panel_bytes(rows.size) + 4 * LINE, np.uint8)
        cdef int32_t[::1] scratch = np.empty(rows.size // 4 + LANES, np.int32)
        cdef Panel* panel = <Panel*>next_line(&own[0])
        cdef Py_ssize_t start = 0 if panels is None else -(first % PANEL)
        with nogil:
            while start < rows.count:
                if panels is None:
                    fill_panel(&rows, start, panel, &scratch[0])
                else:
                    panel = <Panel*>&panels[(first + start) // PANEL, 0]
                self.scan_panel(panel, &rows, start, first)
                start += PANEL

    cdef void scan_panel(self, const Panel* panel, Matrix* rows, Py_ssize_t start, int64_t first) noexcept nogil:
        cdef float bounds[MAX_QUERIES * PANEL]
        cdef Py_ssize_t q = 0, width = self.width, steps = (rows.size + 3) // 4, i
        cdef const int32_t* codes
        cdef int n, reached
        while q < self.count:
            n = MAX_QUERIES if q + MAX_QUERIES <= self.count else 1
            codes = self.codes + q * width
            if n == 1:
                reached = panel_bounds(panel, codes, 1, width, steps, &self.scales[q], &self.bars[q], bounds)
            else:
                reached = panel_bounds(
                    panel, codes, MAX_QUERIES, width, steps, &self.scales[q], &self.bars[q], bounds
                )
            while reached:
                i = trailing_zeros(reached)
                reached &= reached - 1
                self.score_exactly(q + i, bounds + i * PANEL, rows, start, first)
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
            if 0 <= i < rows.count:
                cosines(rows, i, 1, &self.queries[q, 0], &score)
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
