# Small operations on whole rows, shared by training and search.

cdef inline void store_sums(vec* parts, float* sums) noexcept nogil:
    """Write the lane totals of sixteen vectors, which are used up."""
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


cdef inline void fetch_row(const float* row, Py_ssize_t vectors) noexcept nogil:
    """Ask for a row that is about to be changed."""
    cdef Py_ssize_t line
    for line in range(min((vectors * LANES + 15) // 16, 128)):
        prefetch_write(row + 16 * line)


cdef inline void add_row(float* row, const float* change, float factor, Py_ssize_t vectors) noexcept nogil:
    cdef Py_ssize_t v
    for v in range(vectors):
        vstore(row + v * LANES, vfma(vload(change + v * LANES), splat(factor), vload(row + v * LANES)))


cdef inline void zero_row(float* row, Py_ssize_t vectors) noexcept nogil:
    cdef Py_ssize_t v
    for v in range(vectors):
        vstore(row + v * LANES, splat(0))
