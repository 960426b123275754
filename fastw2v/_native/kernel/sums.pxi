# Weighted sums of listed rows: word vectors from subwords, texts from words, and sparse times dense matrices.

def fill_sums(
    const float[:, :] matrix, const int64_t[::1] starts, const int32_t[::1] rows, const float[::1] weights,
    bint mean, float[:, ::1] out,
):
    """out[i] = the sum of weights[k] * matrix[rows[k]] for k in starts[i]:starts[i + 1]. `weights` may be None."""
    cdef Matrix m = matrix_of(matrix)
    cdef Py_ssize_t vectors = m.size // LANES, last = starts[starts.shape[0] - 1], i, k, j
    cdef bint weighted = weights is not None
    cdef const float* row
    cdef float* total
    cdef float factor, share
    with nogil:
        for i in range(out.shape[0]):
            total = &out[i, 0]
            memset(total, 0, m.size * sizeof(float))
            share = 1 / <float>max(starts[i + 1] - starts[i], 1) if mean else 1
            for k in range(starts[i], starts[i + 1]):
                row = m.data + rows[min(k + 6, last - 1)] * m.stride
                for j in range(min(m.size // LINE + 1, 32)):
                    prefetch(row + LINE * j)
                row, factor = m.data + rows[k] * m.stride, share * weights[k] if weighted else share
                add_row(total, row, factor, Width(vectors, 0))
                for j in range(vectors * LANES, m.size):  # A partial vector is slower here: `total` is reread at once.
                    total[j] += factor * row[j]
