# All threads write to a matrix's busiest rows all the time, and would spend their time taking those rows from each
# other's caches. So each thread trains its own copy of them, and adds its changes to the shared rows now and then.

cdef inline Row row_of(Weights* matrix, size_t index) noexcept nogil:
    """This thread's copy of a row if it has one, and otherwise the shared row."""
    return matrix.bases[index - matrix.first_copied < matrix.copied] + index * matrix.stride


cdef inline void fetch_row_of(Weights* matrix, size_t index, Width width) noexcept nogil:
    """Prefetch a row. A frozen one is fetched only to be read, so that other cores keep their copies of it."""
    cdef const float* row = row_of(matrix, index)
    cdef Py_ssize_t line
    if not matrix.frozen:
        fetch_row(row, width)
        return
    for line in range(min((width.vectors * LANES + width.rest + LINE - 1) // LINE + (width.rest != 0), 128)):
        prefetch(row + LINE * line)


cdef inline float lock_of(Weights* matrix, size_t index) noexcept nogil:
    """The factor on a row's changes. Where it is 0, the row must not be stored to."""
    return 0 if matrix.frozen else matrix.locks[index] if matrix.locks else 1


cdef inline Py_ssize_t copy_floats(Weights* matrix) noexcept nogil:
    return 2 * matrix.copied * matrix.stride


cdef float* place_copies(Weights* matrix, float* room) noexcept nogil:
    """Keep the matrix's copies at the start of `room`, and return what is left of it."""
    matrix.copies = room
    matrix.bases[1] = <float*>(<size_t>room - matrix.first_copied * matrix.stride * sizeof(float))
    return room + copy_floats(matrix)


cdef inline void exchange_vector(float* shared, float* copy, float* old, float share, int part) noexcept nogil:
    cdef vec value = load(shared, part)
    prefetch_write(shared + 1024)
    if share:
        value = vfma(vsub(load(copy, part), load(old, part)), splat(share), value)
        store(shared, value, part)
    store(copy, value, part)
    store(old, value, part)


cdef void exchange(Weights* matrix, Width width, float share) noexcept nogil:
    """Add a share of the copies' changes to the shared rows, and copy those rows again."""
    cdef Py_ssize_t i, v
    cdef Row shared, copy, old
    cdef float factor
    for i in range(<Py_ssize_t>matrix.copied):
        shared = matrix.bases[0] + (matrix.first_copied + i) * matrix.stride
        copy, old = matrix.copies + i * matrix.stride, matrix.copies + (matrix.copied + i) * matrix.stride
        factor = share if lock_of(matrix, matrix.first_copied + i) else 0
        for v in range(width.vectors):
            exchange_vector(shared + v * LANES, copy + v * LANES, old + v * LANES, factor, 0)
        if width.rest:
            v = width.vectors * LANES
            exchange_vector(shared + v, copy + v, old + v, factor, width.rest)
