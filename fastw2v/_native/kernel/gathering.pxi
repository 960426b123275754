# Summing listed input rows into hidden rows, and adding the hidden rows' changes back to them.

cdef enum:
    STRIP = 8  # This many vectors of a row are held in registers at once.

cdef float IN_WINDOW[1 << MAX_CENTRES][MAX_CENTRES]  # The bits of each mask, as factors.
for _mask in range(1 << MAX_CENTRES):
    for _bit in range(MAX_CENTRES):
        IN_WINDOW[_mask][_bit] = _mask >> _bit & 1


cdef inline void gather_strip(
    Weights* matrix, RowList listed, float factor, Row total, Py_ssize_t at, Py_ssize_t vectors, int part
) noexcept nogil:
    cdef vec sums[STRIP]
    cdef const float* row
    cdef Py_ssize_t i, j
    for j in range(STRIP):
        sums[j] = splat(0)
    for i in range(listed.count):
        row = row_of(matrix, listed.rows[i]) + at
        for j in range(STRIP):
            if j < vectors:
                sums[j] = vadd(sums[j], load(row + j * LANES, part))
    for j in range(STRIP):
        if j < vectors:
            vstore(total + at + j * LANES, vmul(sums[j], splat(factor)))


cdef inline void gather(Weights* matrix, RowList listed, float factor, Row total, Width width) noexcept nogil:
    """Write the sum of the listed rows, times `factor`, to the scratch row `total`."""
    cdef Py_ssize_t strips = width.vectors // STRIP, s
    for s in range(strips):
        gather_strip(matrix, listed, factor, total, s * STRIP * LANES, STRIP, 0)
    if width.vectors % STRIP:
        gather_strip(matrix, listed, factor, total, strips * STRIP * LANES, width.vectors % STRIP, 0)
    if width.rest:
        gather_strip(matrix, listed, factor, total, width.vectors * LANES, 1, width.rest)


cdef inline void scatter_strip(
    Weights* matrix, RowList listed, float factor, Row change, Py_ssize_t at, Py_ssize_t vectors, int part
) noexcept nogil:
    cdef vec changes[STRIP]
    cdef vec scale
    cdef Row row
    cdef Py_ssize_t i, j
    for j in range(STRIP):
        changes[j] = vload(change + at + j * LANES) if j < vectors else splat(0)
    for i in range(listed.count):
        if matrix.locks and matrix.locks[listed.rows[i]] == 0:
            continue
        row = row_of(matrix, listed.rows[i]) + at
        scale = splat(factor * matrix.locks[listed.rows[i]] if matrix.locks else factor)
        for j in range(STRIP):
            if j < vectors:
                store(row + j * LANES, vfma(changes[j], scale, load(row + j * LANES, part)), part)


cdef inline void scatter(Weights* matrix, RowList listed, float factor, Row change, Width width) noexcept nogil:
    """Add the scratch row `change`, times `factor` and each row's lock, to the listed rows."""
    cdef Weights local = matrix[0]  # No store can change a local copy, so it stays in registers.
    cdef Py_ssize_t strips = width.vectors // STRIP, s
    if not local.frozen:
        for s in range(strips):
            scatter_strip(&local, listed, factor, change, s * STRIP * LANES, STRIP, 0)
        if width.vectors % STRIP:
            scatter_strip(&local, listed, factor, change, strips * STRIP * LANES, width.vectors % STRIP, 0)
        if width.rest:
            scatter_strip(&local, listed, factor, change, width.vectors * LANES, 1, width.rest)


cdef inline void mix_strip(
    Job* job, RowList listed, Row* hidden, int m, const float* factors, bint back, Py_ssize_t at, int most,
    Py_ssize_t vectors, int part,
) noexcept nogil:
    """`most` is a constant that is no less than `vectors`, so that the sums stay in registers."""
    cdef vec sums[MAX_CENTRES][STRIP]
    cdef vec bits[MAX_CENTRES]
    cdef vec value
    cdef Weights matrix = job.inputs
    cdef const Mask* masks = job.masks
    cdef Row row
    cdef Py_ssize_t i, p, k
    for p in range(m):
        for k in range(most):
            sums[p][k] = splat(0)
            if back and k < vectors:
                sums[p][k] = vmul(vload(hidden[p] + at + k * LANES), splat(factors[p]))
    for i in range(listed.count):
        row = row_of(&matrix, listed.rows[i]) + at
        for p in range(m):
            bits[p] = splat(IN_WINDOW[masks[i]][p])
        for k in range(most):
            if k < vectors:
                value = load(row + k * LANES, part)
                for p in range(m):
                    if back:
                        value = vfma(bits[p], sums[p][k], value)
                    else:
                        sums[p][k] = vfma(bits[p], value, sums[p][k])
                if back:
                    store(row + k * LANES, value, part)
    for p in range(0 if back else m):
        row = hidden[p] + at
        for k in range(most):
            if k < vectors:
                vstore(row + k * LANES, vmul(sums[p][k], splat(factors[p])))


cdef inline void sized_mix(
    Job* job, RowList listed, Row* hidden, int m, const float* factors, bint back
) noexcept nogil:
    """Finding a row costs as much as several of its vectors, so the strips are as wide as the registers allow."""
    cdef Width width = job.predictor.width
    cdef int most = min((REGISTERS - 1) // m - 1, <int>STRIP)
    cdef Py_ssize_t v = 0
    while v + most <= width.vectors:
        mix_strip(job, listed, hidden, m, factors, back, v * LANES, most, most, 0)
        v += most
    if v < width.vectors:
        mix_strip(job, listed, hidden, m, factors, back, v * LANES, most - 1, width.vectors - v, 0)
    if width.rest:
        mix_strip(job, listed, hidden, m, factors, back, width.vectors * LANES, 1, 1, width.rest)


cdef inline void mix(Job* job, RowList listed, Row* hidden, const float* factors, bint back) noexcept nogil:
    """`gather` for several overlapping windows, or with `back`, `scatter`. Each listed row is visited once for all.

    The job's masks say which windows a row is in, and each window has its own factor.
    """
    if job.predictor.centres == 2:
        sized_mix(job, listed, hidden, 2, factors, back)
    elif job.predictor.centres == 3:
        sized_mix(job, listed, hidden, 3, factors, back)
    else:
        sized_mix(job, listed, hidden, 4, factors, back)
