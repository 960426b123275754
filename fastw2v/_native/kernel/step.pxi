# The one gradient step: score some input rows against some output rows, then move both.
#
# For a score s = x . o with sign y (+1 for a true pair, -1 for noise), the loss is log(1 + e)
# with e = exp(-y s). Its slope gives g = alpha y e / (1 + e), then x += g o and o += g x.
#
# Threads write to the same rows without locks (Hogwild). A rare lost update is noise that SGD
# absorbs. Where rows are zero-padded to whole vectors, no update makes the padding non-zero.
#
# Throughout, x lists n input rows, dx the rows that their changes are added to, and o lists m output rows.

# Entry (1 << m) | labels holds the signs y for two input rows, and then zeros for a row that is absent.
cdef float SIGNS[2 << MAX_OUTPUTS][3 * SLOTS]


cdef void fill_signs() noexcept:
    cdef int m, labels, j
    for m in range(1, MAX_OUTPUTS + 1):
        for labels in range(1 << m):
            for j in range(m):
                SIGNS[(1 << m) | labels][j] = 1 if labels >> j & 1 else -1
                SIGNS[(1 << m) | labels][SLOTS + j] = SIGNS[(1 << m) | labels][j]


fill_signs()


cdef inline void clear_tally(Tally* tally) noexcept nogil:
    vstore(tally.mantissa, splat(1))
    vstore(tally.exponent, splat(0))
    vstore(tally.squares, splat(0))


cdef inline void drain_tally(Predictor* predictor) noexcept nogil:
    """Move the tally into the predictor's totals, which are doubles."""
    cdef Tally* tally = &predictor.tally
    cdef double loss = 0
    cdef int lane
    for lane in range(LANES):
        loss += log(tally.mantissa[lane]) + tally.exponent[lane] * 0.6931471805599453
        predictor.squares += tally.squares[lane]
    predictor.loss += loss
    clear_tally(tally)


cdef inline vec vexp2(vec t) noexcept nogil:
    """2 ** t to five digits, for t within 40 of zero."""
    cdef vec shift = splat(ROUNDER + 127)  # Adding it leaves round(t) + 127 in the low bits.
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


cdef inline void score_vector(Row* x, int n, Row* o, int m, Py_ssize_t at, int part, vec* sums) noexcept nogil:
    cdef vec w
    cdef Py_ssize_t i, j
    for j in range(m):
        w = load(o[j] + at, part)
        for i in range(n):
            sums[i * SLOTS + j] = vfma(load(x[i] + at, part), w, sums[i * SLOTS + j])


cdef inline void score(Row* x, int n, Row* o, int m, Width width, float* scores) noexcept nogil:
    """Write the dot products of one or two input rows with m output rows. Those of the second start at SLOTS."""
    cdef vec sums[2 * SLOTS]
    cdef Py_ssize_t i
    for i in range(2 * SLOTS):
        sums[i] = splat(0)
    for i in range(width.vectors):
        score_vector(x, n, o, m, i * LANES, 0, sums)
    if width.rest:
        score_vector(x, n, o, m, width.vectors * LANES, width.rest, sums)
    store_sums(sums, scores)


cdef inline void update_strip(
    Row* x, Row* dx, int n, Row* o, int m, const float* g, bint frozen, Py_ssize_t at, int vectors, int part
) noexcept nogil:
    """Update one or two vectors of every row, starting at the float `at`. Frozen output rows stay as they are."""
    cdef vec w[2][MAX_OUTPUTS]
    cdef vec dw[2][MAX_OUTPUTS]
    cdef vec a[2]
    cdef vec da[2]
    cdef vec factor
    cdef float* change
    cdef Py_ssize_t i, j, k
    for j in range(m):
        for k in range(vectors):
            w[k][j] = load(o[j] + at + k * LANES, part)
            dw[k][j] = splat(0)
    for i in range(n):
        change = dx[i] + at
        for k in range(vectors):
            a[k] = load(x[i] + at + k * LANES, part)
            da[k] = load(change + k * LANES, part)
        for j in range(m):
            factor = splat(g[i * SLOTS + j])
            for k in range(vectors):
                da[k] = vfma(factor, w[k][j], da[k])
                dw[k][j] = vfma(factor, a[k], dw[k][j])
        for k in range(vectors):
            store(change + k * LANES, da[k], part)
    for j in range(0 if frozen else m):
        for k in range(vectors):
            store(o[j] + at + k * LANES, vadd(load(o[j] + at + k * LANES, part), dw[k][j]), part)


cdef inline void update(Row* x, Row* dx, int n, Row* o, int m, const float* g, bint frozen, Width width) noexcept nogil:
    """Changes are added to the rows in memory, so a row that is listed twice gets both."""
    cdef Py_ssize_t v, pairs = width.vectors >> 1 if REGISTERS >= 32 and n > 1 else 0
    for v in range(pairs):
        update_strip(x, dx, n, o, m, g, frozen, 2 * v * LANES, 2, 0)
    for v in range(2 * pairs, width.vectors):
        update_strip(x, dx, n, o, m, g, frozen, v * LANES, 1, 0)
    if width.rest:
        update_strip(x, dx, n, o, m, g, frozen, width.vectors * LANES, 1, width.rest)


cdef inline void sized_step(
    Predictor* predictor, Row* x, Row* dx, int n, Row* outputs, int m, int labels, bint plain
) noexcept nogil:
    cdef Width width = Width(predictor.width.vectors, 0 if plain else predictor.width.rest)
    cdef float alpha = predictor.alpha
    cdef Tally* tally = &predictor.tally
    cdef float g[MAX_INPUTS * SLOTS]
    cdef Row o[MAX_OUTPUTS]
    cdef const float* signs = SIGNS[(1 << m) | labels]
    cdef Py_ssize_t i, j, at
    for j in range(m):
        o[j] = outputs[j]  # A local copy stays in registers.
    for i in range(n >> 1):
        score(x + 2 * i, 2, o, m, width, g + 2 * i * SLOTS)
    if n & 1:
        score(x + n - 1, 1, o, m, width, g + (n - 1) * SLOTS)
    for i in range(n >> 1):
        for j in range(2 * SLOTS // LANES):
            at = 2 * i * SLOTS + j * LANES
            vstore(g + at, logistic(vload(g + at), vload(signs + j * LANES), alpha, tally))
    if n & 1:
        for j in range((m + LANES - 1) // LANES):
            at = (n - 1) * SLOTS + j * LANES
            vstore(g + at, logistic(vload(g + at), vload(signs + SLOTS + j * LANES), alpha, tally))
    update(x, dx, n, o, m, g, not plain and predictor.outputs.frozen, width)


cdef inline void step_by_outputs(
    Predictor* predictor, Row* x, Row* dx, int n, Row* o, int m, int labels, bint plain
) noexcept nogil:
    # With m a constant, the compiler unrolls each copy into registers.
    if m == 6:
        sized_step(predictor, x, dx, n, o, 6, labels, plain)
    elif m == 5:
        sized_step(predictor, x, dx, n, o, 5, labels, plain)
    elif m == 4:
        sized_step(predictor, x, dx, n, o, 4, labels, plain)
    elif m == 3:
        sized_step(predictor, x, dx, n, o, 3, labels, plain)
    elif m == 2:
        sized_step(predictor, x, dx, n, o, 2, labels, plain)
    elif m == 1:
        sized_step(predictor, x, dx, n, o, 1, labels, plain)


cdef void general_step(Predictor* predictor, Row* x, Row* dx, int n, Row* o, int m, int labels) noexcept nogil:
    if n == 1:
        step_by_outputs(predictor, x, dx, 1, o, m, labels, False)
    else:
        step_by_outputs(predictor, x, dx, n, o, m, labels, False)


cdef void step(Predictor* predictor, Row* x, Row* dx, int n, Row* o, int m, int labels) noexcept nogil:
    """One step of n input rows against m output rows. Bit j of `labels` marks o[j] as true.

    The inputs' changes go to dx, which may be x itself. The usual, `plain` case has whole vectors and outputs
    that are not frozen. It is compiled apart, so that it pays nothing for the others.
    """
    if predictor.width.rest or predictor.outputs.frozen:
        general_step(predictor, x, dx, n, o, m, labels)
    elif n == 1:
        step_by_outputs(predictor, x, dx, 1, o, m, labels, True)
    else:
        step_by_outputs(predictor, x, dx, n, o, m, labels, True)
