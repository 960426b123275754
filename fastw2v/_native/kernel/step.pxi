# The one gradient step: score some input rows against some output rows, then move both.
#
# For a score s = x . o with sign y (+1 for a true pair, -1 for noise), the loss is log(1 + e)
# with e = exp(-y s). Its slope gives g = alpha y e / (1 + e), then x += g o and o += g x.
#
# Threads write to the same rows without locks (Hogwild). A rare lost update is noise that SGD
# absorbs. Rows are zero-padded to whole vectors, and no update makes the padding non-zero.

cdef enum:
    MAX_INPUTS = 16
    MAX_OUTPUTS = 6  # their values and their changes then fit in sixteen registers
    SLOTS = 8  # floats set aside for one input row's scores

ctypedef float* Row

cdef struct Tally:
    # The summed loss is the log of a product, so a logarithm is needed only now and then.
    float mantissa[LANES]
    float exponent[LANES]
    float squares[LANES]  # of the scores; they expose divergence, NaN included

# Indexed by (1 << outputs) | labels: the signs for two input rows, then zeros for an absent row.
cdef float SIGNS[2 << MAX_OUTPUTS][3 * SLOTS]


cdef void fill_signs() noexcept:
    cdef int m, labels, j
    for m in range(1, MAX_OUTPUTS + 1):
        for labels in range(1 << m):
            for j in range(m):
                SIGNS[(1 << m) | labels][j] = 1 if labels >> j & 1 else -1
                SIGNS[(1 << m) | labels][SLOTS + j] = SIGNS[(1 << m) | labels][j]


fill_signs()


cdef inline void clear(Tally* tally) noexcept nogil:
    vstore(tally.mantissa, splat(1))
    vstore(tally.exponent, splat(0))
    vstore(tally.squares, splat(0))


cdef inline double drain(Tally* tally, double* squares) noexcept nogil:
    """Return the tallied loss, and start again before float32 runs out of digits."""
    cdef double loss = 0
    cdef int lane
    for lane in range(LANES):
        loss += log(tally.mantissa[lane]) + tally.exponent[lane] * 0.6931471805599453
        squares[0] += tally.squares[lane]
    clear(tally)
    return loss


cdef inline vec vexp2(vec t) noexcept nogil:
    """2 ** t to five digits, for t within 40 of zero."""
    cdef vec shift = splat(12582912 + 127)  # adding it leaves round(t) + 127 in the low bits
    cdef vec whole = vadd(t, shift)
    cdef vec f = vsub(t, vsub(whole, shift))
    cdef vec p = vfma(f, splat(0.00958285), splat(0.05590642))
    cdef vec f2 = vmul(f, f)
    p = vfma(f2, vfma(f, p, splat(0.24024099)), vfma(f, splat(0.69312420), splat(1)))
    return vmul(p, vto_exponent(whole))


cdef inline vec logistic(vec scores, vec signs, float alpha, Tally* tally) noexcept nogil:
    """The gradient factors g of some scores. A lane whose sign is zero counts for nothing."""
    cdef vec t = vmul(scores, vmul(signs, splat(-1.44269504)))
    cdef vec e = vexp2(vmin(vmax(t, splat(-40)), splat(40)))
    cdef vec total = vfma(e, vmul(signs, signs), splat(1))
    cdef vec product = vmul(vload(tally.mantissa), total)
    vstore(tally.exponent, vadd(vload(tally.exponent), vsub(vfrom_exponent(product), splat(127))))
    vstore(tally.mantissa, vor(vand(product, splat(1.99999988)), splat(1)))
    vstore(tally.squares, vfma(scores, scores, vload(tally.squares)))
    return vdiv(vmul(e, vmul(signs, splat(alpha))), total)


cdef inline void score(Row* x, int n, Row* o, int m, Py_ssize_t vectors, float* scores) noexcept nogil:
    """Dot products of one or two input rows with m output rows, SLOTS apart."""
    cdef vec sums[2 * SLOTS]
    cdef vec w
    cdef Py_ssize_t v, i, j
    for j in range(2 * SLOTS):
        sums[j] = splat(0)
    for v in range(vectors):
        for j in range(m):
            w = vload(o[j] + v * LANES)
            for i in range(n):
                sums[i * SLOTS + j] = vfma(vload(x[i] + v * LANES), w, sums[i * SLOTS + j])
    store_sums(sums, scores)


cdef inline void update_strip(
    Row* x, Row* dx, int n, Row* o, int m, Py_ssize_t at, int width, const float* g
) noexcept nogil:
    cdef vec w[2][MAX_OUTPUTS]
    cdef vec dw[2][MAX_OUTPUTS]
    cdef vec a[2]
    cdef vec da[2]
    cdef vec factor
    cdef float* change
    cdef Py_ssize_t i, j, k
    for j in range(m):
        for k in range(width):
            w[k][j] = vload(o[j] + at + k * LANES)
            dw[k][j] = splat(0)
    for i in range(n):
        change = dx[i] + at
        for k in range(width):
            a[k] = vload(x[i] + at + k * LANES)
            da[k] = vload(change + k * LANES)
        for j in range(m):
            factor = splat(g[i * SLOTS + j])
            for k in range(width):
                da[k] = vfma(factor, w[k][j], da[k])
                dw[k][j] = vfma(factor, a[k], dw[k][j])
        for k in range(width):
            vstore(change + k * LANES, da[k])
    for j in range(m):
        for k in range(width):
            vstore(o[j] + at + k * LANES, vadd(vload(o[j] + at + k * LANES), dw[k][j]))


cdef inline void update(Row* x, Row* dx, int n, Row* o, int m, Py_ssize_t vectors, const float* g) noexcept nogil:
    """Changes are added to the rows in memory, so a row that is listed twice gets both."""
    cdef Py_ssize_t v, pairs = vectors >> 1 if REGISTERS >= 32 and n > 1 else 0
    for v in range(pairs):
        update_strip(x, dx, n, o, m, 2 * v * LANES, 2, g)
    for v in range(2 * pairs, vectors):
        update_strip(x, dx, n, o, m, v * LANES, 1, g)


cdef inline void sized_step(
    Row* x, Row* dx, int n, Row* outputs, int m, int labels, Py_ssize_t vectors, float alpha, Tally* tally
) noexcept nogil:
    cdef float g[MAX_INPUTS * SLOTS]
    cdef Row o[MAX_OUTPUTS]
    cdef const float* signs = SIGNS[(1 << m) | labels]
    cdef Py_ssize_t i, j, at
    for j in range(m):
        o[j] = outputs[j]  # a local copy stays in registers
    for i in range(n >> 1):
        score(x + 2 * i, 2, o, m, vectors, g + 2 * i * SLOTS)
    if n & 1:
        score(x + n - 1, 1, o, m, vectors, g + (n - 1) * SLOTS)
    for i in range(n >> 1):
        for j in range(2 * SLOTS // LANES):
            at = 2 * i * SLOTS + j * LANES
            vstore(g + at, logistic(vload(g + at), vload(signs + j * LANES), alpha, tally))
    if n & 1:
        for j in range((m + LANES - 1) // LANES):
            at = (n - 1) * SLOTS + j * LANES
            vstore(g + at, logistic(vload(g + at), vload(signs + SLOTS + j * LANES), alpha, tally))
    update(x, dx, n, o, m, vectors, g)


cdef inline void step_by_outputs(
    Row* x, Row* dx, int n, Row* o, int m, int labels, Py_ssize_t vectors, float alpha, Tally* tally
) noexcept nogil:
    # With m a constant, the compiler unrolls each copy into registers.
    if m == 6:
        sized_step(x, dx, n, o, 6, labels, vectors, alpha, tally)
    elif m == 5:
        sized_step(x, dx, n, o, 5, labels, vectors, alpha, tally)
    elif m == 4:
        sized_step(x, dx, n, o, 4, labels, vectors, alpha, tally)
    elif m == 3:
        sized_step(x, dx, n, o, 3, labels, vectors, alpha, tally)
    elif m == 2:
        sized_step(x, dx, n, o, 2, labels, vectors, alpha, tally)
    elif m == 1:
        sized_step(x, dx, n, o, 1, labels, vectors, alpha, tally)


cdef void step(
    Row* x, Row* dx, int n, Row* o, int m, int labels, Py_ssize_t vectors, float alpha, Tally* tally
) noexcept nogil:
    """One step of n input rows against m output rows. Bit j of `labels` marks o[j] as true.

    The inputs' changes go to dx, which may be x itself.
    """
    if n == 1:
        step_by_outputs(x, dx, 1, o, m, labels, vectors, alpha, tally)
    else:
        step_by_outputs(x, dx, n, o, m, labels, vectors, alpha, tally)
