from libc.stdint cimport uint8_t

from ..shared.buffer cimport Buffer

ctypedef const uint8_t* Text

cdef enum:
    SEAM = 1  # This byte stands where something was dropped. It becomes a space only between two words.

cdef enum Kind:  # Links come last. A PREFIXED link leads to another namespace or wiki, and a HIDDEN one shows no text.
    NOTHING, TEMPLATE, TABLE, HTML_TABLE, LINK, PREFIXED, HIDDEN, FILE, EXTERNAL, KINDS

cdef struct Open:  # This is a construct whose end has not been seen yet.
    Kind kind
    int pipes
    uint8_t* start  # Its text starts here in the output.
    uint8_t* part  # The text after its latest pipe starts here.

cdef struct Scanner:
    Text end, leave, rejoin  # On reaching `leave`, the scanner jumps to `rejoin`.
    uint8_t* first  # The output starts here, and `out` is its end.
    uint8_t* out
    Buffer stack
    Py_ssize_t depth[<int>KINDS]  # It counts the open constructs of each kind.
    const char* file_names
    const char* category_names
