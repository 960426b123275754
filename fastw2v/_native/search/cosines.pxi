# Exact cosines and dot products. One pass over a row gives its dot product and its length, so no length is ever cached.

# Loaded at the right offset, it zeroes the lanes that a row's last vector shares with the one before.
cdef float TAIL[2 * LANES]
memset(TAIL + LANES, 0xFF, LANES * sizeof(float))


cdef Matrix matrix_of(const float[:, :] rows) except *:
    if rows.shape[0] == 0 or rows.shape[1] == 0 or (rows.shape[1] > 1 and rows.strides[1] != 4):
        raise ValueError("each row must be contiguous, and not empty")
    return Matrix(&rows[0, 0], rows.shape[0], rows.shape[1], rows.strides[0] // 4)


cdef float score_in_doubles(const float* row, const float* query, Py_ssize_t size, bint raw) noexcept nogil:
    cdef double dot = 0, squares = 0
    cdef Py_ssize_t i
    for i in range(size):
        dot += <double>row[i] * query[i]
        squares += <double>row[i] * row[i]
    return <float>(dot if raw or squares == 0 else dot / sqrt(squares))


cdef inline void cosines(
    Matrix* rows, Py_ssize_t first, int n, const float* query, bint raw, float* out
) noexcept nogil:
    """The cosines of up to eight rows with a query of length 1, or if `raw` their dot products with any query.

    A row's result does not depend on n.
    """
    cdef vec parts[16]
    cdef float sums[16]
    cdef vec x, dot, squares
    cdef const float* row
    cdef Py_ssize_t size = rows.size, i, v
    for i in range(16):
        parts[i] = splat(0)
    for i in range(n if size >= LANES else 0):
        row = rows.data + (first + i) * rows.stride
        dot = squares = splat(0)
        for v in range(size // LANES):
            if n > 1:
                prefetch(<const char*>(row + v * LANES) + READ_AHEAD)
            x = vload(row + v * LANES)
            dot = vfma(x, vload(query + v * LANES), dot)
            squares = vfma(x, x, squares)
        if n > 1:
            prefetch(<const char*>(row + size - 1) + READ_AHEAD)
        x = vand(vload(row + size - LANES), vload(TAIL + size % LANES))
        parts[i] = vfma(x, vload(query + size - LANES), dot)
        parts[8 + i] = vfma(x, x, squares)
    store_sums(parts, sums)
    for i in range(n):
        if 1e-25 < sums[8 + i] < 1e35:
            out[i] = sums[i] if raw else sums[i] / sqrtf(sums[8 + i])
        else:  # The row is shorter than a vector, or is zero, or its squares are outside float32's range.
            out[i] = score_in_doubles(rows.data + (first + i) * rows.stride, query, size, raw)


cdef void many_cosines(
    Matrix* rows, Py_ssize_t first, Py_ssize_t count, const float* query, bint raw, float* out
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count // 8):
        cosines(rows, first + 8 * i, 8, query, raw, out + 8 * i)
    for i in range(count // 8 * 8, count):
        cosines(rows, first + i, 1, query, raw, out + i)


def fill_cosines(const float[:, :] matrix, const float[::1] query, float[::1] out, bint raw=False):
    """Write the cosine of each row with `query`, whose length is 1, to `out`. With `raw`, write the dot product."""
    cdef Matrix rows = matrix_of(matrix)
    with nogil:
        many_cosines(&rows, 0, rows.count, &query[0], raw, &out[0])
