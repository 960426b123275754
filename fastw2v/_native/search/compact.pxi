# Rows as bytes: a quarter of the memory, and four times the products in one instruction.
#
# Bytes only pick the rows to score exactly.
# If a unit row r is stored with error e and a unit query q with error d, the
# stored pair's product is within d + (1 + d) e of q . r, so a row that could matter is never missed.
# That bound times the lengths of the row and the query bounds their dot product.
#
# A panel holds PANEL rows, interleaved four bytes at a time so that each lane sums one row.

cdef inline Py_ssize_t panel_bytes(Py_ssize_t size) noexcept nogil:
    return sizeof(Panel) + (size + 3) // 4 * 4 * PANEL


cdef inline vec vround(vec x) noexcept nogil:
    return vsub(vadd(x, splat(ROUNDER)), splat(ROUNDER))


cdef inline Rounded round_row(const float* row, Py_ssize_t size, int levels, int offset, int8_t* out) noexcept nogil:
    """Scale a row to whole numbers within `levels` of zero. `out` is written up to the next whole vector."""
    cdef float sums[16]
    cdef vec parts[16]
    cdef vec x, whole, factor, top = splat(0)
    cdef float largest = 0, length
    cdef Py_ssize_t full = size // LANES, i
    for i in range((size + LANES - 1) // LANES):
        x = load(row + i * LANES, 0 if i < full else size % LANES)
        top = vmax(vmax(x, vsub(splat(0), x)), top)
    vstore(sums, top)
    for i in range(LANES):
        largest = max(largest, sums[i])
    for i in range(16):
        parts[i] = splat(0)
    factor = splat(levels / largest if 1e-30 < largest < 1e30 else 0)
    for i in range((size + LANES - 1) // LANES):
        x = vmul(load(row + i * LANES, 0 if i < full else size % LANES), factor)
        whole = vround(x)
        vstore_bytes(out + i * LANES, vadd(whole, splat(offset)))
        parts[0] = vfma(x, x, parts[0])
        parts[1] = vfma(vsub(x, whole), vsub(x, whole), parts[1])
        parts[2] = vadd(whole, parts[2])
    store_sums(parts, sums)
    if not sums[0] > 0:  # An extreme or NaN row gets an error so large that it is always scored exactly.
        return Rounded(0, 0 if largest == 0 and sums[0] == 0 else 2, 0, largest * size)
    length = sqrtf(sums[0])
    return Rounded(1 / length, sqrtf(sums[1]) / length, sums[2], length / levels * largest)


cdef void fill_band(Matrix* rows, Py_ssize_t first, uint8_t* band, float* lengths, int32_t* scratch) noexcept nogil:
    """Round BAND rows into the panels at `band`, and write their lengths."""
    cdef Panel* panel
    cdef Rounded rounded
    cdef const float* row
    cdef Py_ssize_t i, lane, k
    for i in range(BAND):  # The last row fills up the last band.
        panel, lane = <Panel*>(band + i // PANEL * panel_bytes(rows.size)), i % PANEL
        row = rows.data + min(first + i, rows.count - 1) * rows.stride
        rounded = round_row(row, rows.size, 127, 0, <int8_t*>scratch)
        panel.scale[lane], panel.error[lane], lengths[i] = rounded.scale, rounded.error, rounded.length
        panel.start[lane] = -QUERY_OFFSET * <int32_t>rounded.total
        for k in range((rows.size + 3) // 4):
            memcpy(<int32_t*>(panel + 1) + k * PANEL + lane, scratch + k, 4)


cdef inline const Panel* lanes_at(const void* start, Py_ssize_t row, Py_ssize_t size) noexcept nogil:
    """The panel of a row, moved along so that each of its arrays starts at that row."""
    return <const Panel*>(<const char*>start + row // PANEL * panel_bytes(size) + row % PANEL * 4)


cdef inline int sweep_bounds(
    const Panel* first, Py_ssize_t size, const float* lengths, const int32_t* queries, int n, Py_ssize_t width,
    const float* scales, const float* slacks, const float* bars, float* bounds,
) noexcept nogil:
    """Bound the scores of a sweep's rows for n queries. Returns a bit for each query whose bar is reached.

    With `lengths` the scores are dot products, and without them cosines.
    """
    cdef const Panel* panels[GROUPS]
    cdef const char* ahead = <const char*>first + (SWEEP - 1) // PANEL * panel_bytes(size) + READ_AHEAD
    cdef ivec sums[MAX_QUERIES][GROUPS]
    cdef ivec query
    cdef vec bound, top
    cdef Py_ssize_t k, i, g
    cdef int reached = 0
    for g in range(GROUPS):
        panels[g] = lanes_at(first, g * LANES, size)
    for i in range(n):
        for g in range(GROUPS):
            sums[i][g] = iload(panels[g].start)
    for k in range((size + 3) // 4):
        if n == 1:
            for g in range((SWEEP + PANEL - 1) // PANEL):
                prefetch(ahead + g * panel_bytes(size) + sizeof(Panel) + k * PANEL * 4)
        for i in range(n):
            query = isplat(queries[i * width + k])
            for g in range(GROUPS):
                sums[i][g] = idot4(query, iload(<const int32_t*>(panels[g] + 1) + k * PANEL), sums[i][g])
    for i in range(n):
        top = splat(-INFINITY)
        for g in range(GROUPS):
            bound = vmul(ito_float(sums[i][g]), vload(panels[g].scale))
            bound = vfma(bound, splat(scales[i]), vload(panels[g].error))
            if lengths:
                bound = vmul(vadd(bound, splat(slacks[i])), vload(lengths + g * LANES))
            vstore(bounds + i * SWEEP + g * LANES, bound)
            top = vmax(bound, top)
        reached |= <int>(vat_least(top, splat(bars[i])) != 0) << i
    return reached


def band_shape(Py_ssize_t size):
    """The rows in a band, and the bytes of its panels."""
    return BAND, BAND // PANEL * panel_bytes(size)


def fill_bands(const float[:, :] matrix, uint8_t[:, ::1] bands, float[:, ::1] lengths):
    """Round the rows of `matrix`. `bands` and `lengths` have a line for each band."""
    cdef Matrix rows = matrix_of(matrix)
    cdef int32_t[::1] scratch = np.empty(rows.size // 4 + LANES, np.int32)
    cdef Py_ssize_t i
    with nogil:
        for i in range(bands.shape[0]):
            fill_band(&rows, i * BAND, &bands[i, 0], &lengths[i, 0], &scratch[0])
