from libc.stdlib cimport realloc


cdef struct Buffer:
    char* data
    Py_ssize_t size, capacity


cdef inline int reserve(Buffer* buffer, Py_ssize_t more) except -1 nogil:
    """Make room for `more` bytes after those in use."""
    cdef Py_ssize_t capacity
    cdef char* data
    if buffer.size + more <= buffer.capacity:
        return 0
    capacity = max(buffer.size + more, buffer.capacity + buffer.capacity // 2, 256)
    data = <char*>realloc(buffer.data, capacity)
    if not data:
        with gil:
            raise MemoryError
    buffer.data, buffer.capacity = data, capacity
    return 0
