# Small operations on whole rows, shared by training and search.

cdef inline vec load(const float* at, int part) noexcept nogil:
    """The vector at `at`. Unless `part` is 0, only that many floats are read."""
    return vload_part(at, part) if part else vload(at)


cdef inline void store(float* at, vec value, int part) noexcept nogil:
    """Write a vector. Unless `part` is 0, only that many floats are written."""
    if part:
        vstore_part(at, value, part)
    else:
        vstore(at, value)


cdef inline Width width_of(Py_ssize_t floats) noexcept nogil:
    return Width(floats // LANES, floats % LANES)


cdef inline Width whole_vectors(Width width) noexcept nogil:
    """The width rounded up, for rows that are known to be padded."""
    return Width(width.vectors + (width.rest != 0), 0)


cdef inline void* next_line(void* memory) noexcept nogil:
    """The first address from `memory` on at which a cache line starts."""
    return <void*>((<size_t>memory + 4 * LINE - 1) // (4 * LINE) * (4 * LINE))


cdef inline void store_sums(vec* parts, float* sums) noexcept nogil:
    """Sum the lanes of each of sixteen vectors into `sums`. This overwrites `parts`."""
    cdef int j
    for j in range(8):
        parts[j] = vfold(parts[2 * j], parts[2 * j + 1])
    for j in range(4):
        parts[j] = vfold(parts[2 * j], parts[2 * j + 1])
    if LANES >= 8:
        for j in range(2):
            parts[j] = vfold_blocks(parts[2 * j], parts[2 * j + 1])
    if LANES == 16:
        parts[0] = vfold_blocks(parts[0], parts[1])
    for j in range(16 // LANES):
        vstore(sums + j * LANES, parts[j])


cdef inline void fetch_row(const float* row, Width width) noexcept nogil:
    """Prefetch a row that is about to be changed. An unpadded row may reach into one more cache line."""
    cdef Py_ssize_t line
    for line in range(min((width.vectors * LANES + LINE - 1) // LINE, 128)):
        prefetch_write(row + LINE * line)
    if width.rest:
        prefetch_write(row + width.vectors * LANES)
        prefetch_write(row + width.vectors * LANES + width.rest - 1)


cdef inline void add_row(float* row, const float* change, float factor, Width width) noexcept nogil:
    cdef Py_ssize_t v
    for v in range(width.vectors):
        vstore(row + v * LANES, vfma(vload(change + v * LANES), splat(factor), vload(row + v * LANES)))
    if width.rest:
        v = width.vectors * LANES
        store(row + v, vfma(load(change + v, width.rest), splat(factor), load(row + v, width.rest)), width.rest)
