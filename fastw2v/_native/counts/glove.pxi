# GloVe's step: AdaGrad on weight * (w . c + b + b' - log count) ** 2 / 2.

cdef inline void adagrad(float* row, float* squares, vec gradient) noexcept nogil:
    cdef vec seen = vload(squares)
    vstore(row, vfma(gradient, vrsqrt(seen), vload(row)))
    vstore(squares, vfma(gradient, gradient, seen))


cdef inline float row_dot(const float* a, const float* b, Py_ssize_t vectors) noexcept nogil:
    cdef float lanes[LANES]
    cdef vec total = splat(0)
    cdef Py_ssize_t v
    for v in range(vectors):
        total = vfma(vload(a + v * LANES), vload(b + v * LANES), total)
    for v in range(2):
        total = vfold(total, total)
    for v in range(LANES // 8):
        total = vfold_blocks(total, total)
    vstore(lanes, total)
    return lanes[0]


def fit_tiles(
    float[:, :, :, ::1] weights, float[:, :, ::1] biases, Py_ssize_t size, const uint8_t[::1] cells,
    const int64_t[:, ::1] tiles, Py_ssize_t blocks, float alpha,
):
    """Train on tiles, each given as (first cell, end, block of rows, block of columns). Returns the summed loss.

    weights[side, word] holds a vector and its summed squared steps, and biases[side, word] likewise.
    """
    cdef Py_ssize_t vectors = (size + LANES - 1) // LANES, width = weights.shape[3], tile, k, v, i, j
    cdef const Cell* cell = <const Cell*>&cells[0]
    cdef float* word
    cdef float* context
    cdef float* bias
    cdef float error, slope
    cdef vec rate, w, c
    cdef double loss = 0
    with nogil:
        for tile in range(tiles.shape[0]):
            for k in range(tiles[tile, 0], tiles[tile, 1]):
                v = min(k + 3, tiles[tile, 1] - 1)
                fetch_row(&weights[0, cell[v].row * blocks + tiles[tile, 2], 0, 0], width_of(2 * width))
                fetch_row(&weights[1, cell[v].column * blocks + tiles[tile, 3], 0, 0], width_of(2 * width))
                i, j = cell[k].row * blocks + tiles[tile, 2], cell[k].column * blocks + tiles[tile, 3]
                word, context = &weights[0, i, 0, 0], &weights[1, j, 0, 0]
                error = row_dot(word, context, vectors) + biases[0, i, 0] + biases[1, j, 0] - cell[k].log_count
                slope = cell[k].weight * error
                loss += 0.5 * slope * error
                rate = splat(-alpha * slope)
                for v in range(vectors):
                    w, c = vload(word + v * LANES), vload(context + v * LANES)
                    adagrad(word + v * LANES, word + width + v * LANES, vmul(rate, c))
                    adagrad(context + v * LANES, context + width + v * LANES, vmul(rate, w))
                for v in range(2):  # As in Stanford's code, the learning rate of the biases is 1.
                    bias = &biases[v, j if v else i, 0]
                    bias[0] -= slope / sqrtf(bias[1])
                    bias[1] += slope * slope
    return loss
