# A matrix as one thread sees it. All threads write to its busiest rows all the time, and would spend their time
# taking those from each other's caches. So each works on its own copy of them, and hands in its changes now and then.

cdef struct Weights:
    float* bases[2]  # where row 0 would be: of the shared rows, and of the copies
    float* own  # the copies, then their values when they were copied
    Py_ssize_t stride  # floats from one row to the next
    size_t first, count  # the rows that are copied


cdef inline Row row_of(Weights* matrix, size_t index) noexcept nogil:
    return matrix.bases[index - matrix.first < matrix.count] + index * matrix.stride


cdef float* place_copies(Weights* matrix, float* room) noexcept nogil:
    """Returns what is left of the room."""
    matrix.own = room
    matrix.bases[1] = <float*>(<size_t>room - matrix.first * matrix.stride * sizeof(float))
    return room + 2 * matrix.count * matrix.stride


cdef void exchange(Weights* matrix, float share) noexcept nogil:
    """Add a share of the copies' changes to the shared rows, and copy those anew."""
    cdef Py_ssize_t floats = matrix.count * matrix.stride, v
    cdef float* shared = matrix.bases[0] + matrix.first * matrix.stride
    cdef float* own = matrix.own
    cdef vec value
    for v in range(floats // LANES):
        prefetch_write(shared + v * LANES + 1024)
        value = vload(shared + v * LANES)
        if share:
            value = vfma(vsub(vload(own + v * LANES), vload(own + floats + v * LANES)), splat(share), value)
            vstore(shared + v * LANES, value)
        vstore(own + v * LANES, value)
        vstore(own + floats + v * LANES, value)
