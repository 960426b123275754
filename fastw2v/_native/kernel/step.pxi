# The one gradient step: score some input rows against some output rows, then move both.
#
# Each score s = x . o has a weight w, which is positive for a true pair and negative for noise. With y as its sign,
# the loss is |w| log(1 + e), where e = exp(-y s). Its slope gives g = alpha w e / (1 + e), then x += g o and o += g x.
#
# Threads write to the same rows without locks (Hogwild). A rare lost update is noise that SGD
# absorbs. Where rows are zero-padded to whole vectors, no update makes the padding non-zero.
#
# With a baseline, the input rows get one term more, which variance.pxi explains.
#
# Throughout, x lists n input rows, dx the rows that their changes are added to, and o lists m output rows.

cdef inline void drain_tally(Predictor* predictor) noexcept nogil:
    """Move the tally into the predictor's totals, which are doubles."""
    cdef int lane
    for lane in range(LANES):
        predictor.loss += predictor.tally.loss[lane] * 0.6931471805599453
        predictor.squares += predictor.tally.squares[lane]
    follow_slopes(predictor)
    memset(&predictor.tally, 0, sizeof(Tally))


cdef inline vec vexp2(vec t) noexcept nogil:
    """2 ** t to five digits, for t within 40 of zero."""
    cdef vec shift = splat(ROUNDER + 127)  # Adding it leaves round(t) + 127 in the low bits.
    cdef vec whole = vadd(t, shift)
    cdef vec f = vsub(t, vsub(whole, shift))
    cdef vec p = vfma(f, splat(0.00958285), splat(0.05590642))
    cdef vec f2 = vmul(f, f)
    p = vfma(f2, vfma(f, p, splat(0.24024099)), vfma(f, splat(0.69312420), splat(1)))
    return vmul(p, vto_exponent(whole))


cdef inline vec vlog2(vec t) noexcept nogil:
    """The logarithm to five decimals, for t of 1 or more."""
    cdef vec f = vsub(vor(vand(t, splat(1.99999988)), splat(1)), splat(1))
    cdef vec p = vfma(f, vfma(f, splat(-0.03459297), splat(0.14642968)), splat(-0.30338795))
    p = vfma(f, vfma(f, vfma(f, p, splat(0.46930191)), splat(-0.72044258)), splat(1.44268327))
    return vfma(f, p, vsub(vfrom_exponent(t), splat(127)))


cdef inline vec logistic(vec scores, vec weights, vec* loss) noexcept nogil:
    """The slope e / (1 + e) of some scores. A lane whose weight is zero adds nothing to the loss."""
    cdef vec signs = vor(vand(weights, splat(-0.0)), splat(1))
    cdef vec t = vmul(scores, vmul(signs, splat(-1.44269504)))
    cdef vec e = vexp2(vmin(vmax(t, splat(-40)), splat(40)))
    cdef vec total = vadd(e, splat(1))
    loss[0] = vfma(vlog2(total), vmul(weights, signs), loss[0])
    return vdiv(e, total)


cdef inline void find_factors(
    Predictor* predictor, float* g, const float* weights, size_t count, Variant variant
) noexcept nogil:
    """Turn `count` scores into their gradient factors g, and tally them."""
    cdef Tally* tally = &predictor.tally
    cdef vec loss = vload(tally.loss), squares = vload(tally.squares), slopes = splat(0), noise = splat(0)
    cdef vec alpha = splat(predictor.alpha), scores, w, slope
    cdef size_t i
    for i in range((count + LANES - 1) // LANES):
        scores, w = vload(g + i * LANES), vload(weights + i * LANES)
        squares, slope = vfma(scores, scores, squares), logistic(scores, w, &loss)
        vstore(g + i * LANES, vmul(slope, vmul(w, alpha)))
        if variant != PLAIN:
            slopes, noise = vfma(vmin(w, splat(0)), slope, slopes), vadd(vmin(w, splat(0)), noise)
    vstore(tally.loss, loss)
    vstore(tally.squares, squares)
    if variant != PLAIN:
        vstore(tally.noise_slopes, vadd(slopes, vload(tally.noise_slopes)))
        vstore(tally.noise_weights, vadd(noise, vload(tally.noise_weights)))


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
    Predictor* predictor, Row* x, Row* dx, int n, Row* o, int m, const float* g, Variant variant,
    Py_ssize_t at, int vectors, int part,
) noexcept nogil:
    """Update one or two vectors of every row, starting at the float `at`."""
    cdef bint pulled = variant == PULLED or (variant == GENERAL and predictor.pulled)
    cdef vec w[2][MAX_OUTPUTS]
    cdef vec dw[2][MAX_OUTPUTS]
    cdef vec a[2]
    cdef vec da[2]
    cdef vec factor
    cdef float* change
    cdef const float* excess = predictor.noise_excess + at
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
            if pulled:
                da[k] = vfma(splat(predictor.pairs[i]), vload(excess + k * LANES), da[k])
        for j in range(m):
            factor = splat(g[i * SLOTS + j])
            for k in range(vectors):
                da[k] = vfma(factor, w[k][j], da[k])
                dw[k][j] = vfma(factor, a[k], dw[k][j])
        for k in range(vectors):
            store(change + k * LANES, da[k], part)
    for j in range(m):
        for k in range(vectors):
            store(o[j] + at + k * LANES, vadd(load(o[j] + at + k * LANES, part), dw[k][j]), part)


cdef inline void update_input(Row change, Row* o, int m, const float* g, Width width) noexcept nogil:
    """The half of an update that is left for one input row where the output rows are frozen."""
    cdef vec factors[MAX_OUTPUTS]
    cdef Py_ssize_t j, v
    for j in range(m):
        factors[j] = splat(g[j])
    for v in range(width.vectors):
        add_multiples(change, o, m, factors, v * LANES, 0)
    if width.rest:
        add_multiples(change, o, m, factors, width.vectors * LANES, width.rest)


cdef inline void add_multiples(Row change, Row* o, int m, vec* factors, Py_ssize_t at, int part) noexcept nogil:
    cdef vec total = load(change + at, part)
    cdef Py_ssize_t j
    for j in range(m):
        total = vfma(factors[j], load(o[j] + at, part), total)
    store(change + at, total, part)


cdef inline void update(
    Predictor* predictor, Row* x, Row* dx, int n, Row* o, int m, const float* g, Variant variant
) noexcept nogil:
    """Changes are added to the rows in memory, so a row that is listed twice gets both."""
    cdef Py_ssize_t vectors = predictor.width.vectors, v
    cdef Py_ssize_t pairs = vectors >> 1 if REGISTERS >= 4 * m + 6 and n > 1 and variant != GENERAL else 0
    if variant == GENERAL and predictor.outputs.frozen:
        for v in range(n):
            update_input(dx[v], o, m, g + v * SLOTS, predictor.width)
        return
    for v in range(pairs):
        update_strip(predictor, x, dx, n, o, m, g, variant, 2 * v * LANES, 2, 0)
    for v in range(2 * pairs, vectors):
        update_strip(predictor, x, dx, n, o, m, g, variant, v * LANES, 1, 0)
    if variant == GENERAL and predictor.width.rest:
        update_strip(predictor, x, dx, n, o, m, g, variant, vectors * LANES, 1, predictor.width.rest)


cdef inline void sized_step(
    Predictor* predictor, Row* x, Row* dx, int n, Row* outputs, int m, const float* weights, Variant variant
) noexcept nogil:
    cdef Width width = Width(predictor.width.vectors, predictor.width.rest if variant == GENERAL else 0)
    cdef float g[MAX_INPUTS * SLOTS]
    cdef Row o[MAX_OUTPUTS]
    cdef Py_ssize_t i
    for i in range(m):
        o[i] = outputs[i]  # A local copy stays in registers.
    for i in range(n >> 1):
        score(x + 2 * i, 2, o, m, width, g + 2 * i * SLOTS)
    if n & 1:
        score(x + n - 1, 1, o, m, width, g + (n - 1) * SLOTS)
    find_factors(predictor, g, weights, (n - 1) * SLOTS + m, variant)
    update(predictor, x, dx, n, o, m, g, variant)


cdef inline void step_by_outputs(
    Predictor* predictor, Row* x, Row* dx, int n, Row* o, int m, const float* weights, Variant variant
) noexcept nogil:
    # With m a constant, the compiler unrolls each copy into registers.
    if m == MAX_OUTPUTS:
        sized_step(predictor, x, dx, n, o, MAX_OUTPUTS, weights, variant)
    elif m == MAX_OUTPUTS - 1:
        sized_step(predictor, x, dx, n, o, MAX_OUTPUTS - 1, weights, variant)
    elif m == 6:
        sized_step(predictor, x, dx, n, o, 6, weights, variant)
    elif m == 5:
        sized_step(predictor, x, dx, n, o, 5, weights, variant)
    elif m == 4:
        sized_step(predictor, x, dx, n, o, 4, weights, variant)
    elif m == 3:
        sized_step(predictor, x, dx, n, o, 3, weights, variant)
    elif m == 2:
        sized_step(predictor, x, dx, n, o, 2, weights, variant)
    elif m == 1:
        sized_step(predictor, x, dx, n, o, 1, weights, variant)


cdef void general_step(Predictor* predictor, Row* x, Row* dx, int n, Row* o, int m, const float* w) noexcept nogil:
    step_by_outputs(predictor, x, dx, n, o, m, w, GENERAL)


cdef void pulled_step(Predictor* predictor, Row* x, Row* dx, int n, Row* o, int m, const float* w) noexcept nogil:
    step_by_outputs(predictor, x, dx, n, o, m, w, PULLED)


cdef void step(Predictor* predictor, Row* x, Row* dx, int n, Row* o, int m, const float* weights) noexcept nogil:
    """One step of n input rows against m output rows. The inputs' changes go to dx, which may be x itself.

    `weights` has SLOTS floats for each input row and for one row more, with zeros where there is no score.
    """
    predictor.scores += n * m
    if predictor.width.rest or predictor.outputs.frozen:
        general_step(predictor, x, dx, n, o, m, weights)
    elif predictor.pulled:
        pulled_step(predictor, x, dx, n, o, m, weights)
    elif n == 1:
        step_by_outputs(predictor, x, dx, 1, o, m, weights, PLAIN)
    else:
        step_by_outputs(predictor, x, dx, n, o, m, weights, PLAIN)
