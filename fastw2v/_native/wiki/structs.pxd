from libc.stdint cimport uint8_t

from ..shared.buffer cimport Buffer
from ..text.lexicon cimport Table

ctypedef const uint8_t* Text

cdef enum:
    SEAM = 1  # This byte stands where something was dropped. It becomes a space only between two words.
    ARGUMENT = 2  # In an inline template that is still open, this byte stands for the | before an argument.
    VALUE = 3  # This one stands for the = after an argument's name.
    GROWTH = 2  # A template's text may be this many times as long as its markup, as "XXe siècle" is for {{s|XX}}.
    MOST_ARGUMENTS = 32  # No inline template needs more. Later ones are dropped.

cdef enum Kind:  # Those from LINK on end with their paragraph.
    # A PREFIXED link leads to another namespace or wiki, and a HIDDEN one shows no text.
    NOTHING, TEMPLATE, TABLE, HTML_TABLE, LINK, PREFIXED, HIDDEN, FILE, EXTERNAL, VARIANTS, KINDS

cdef struct Open:  # This is a construct whose end has not been seen yet.
    Kind kind
    int pipes
    uint8_t* start  # Its text starts here in the output.
    uint8_t* part  # The text after its latest pipe starts here.
    const char* pattern  # Only an inline template has one.
    Text source  # An inline template starts here in the input.

cdef struct Span:
    Text start
    Py_ssize_t size

cdef struct Arguments:
    Span numbered[<int>MOST_ARGUMENTS]  # They count from 1, and `count` is the last that is not empty.
    Span names[<int>MOST_ARGUMENTS]
    Span values[<int>MOST_ARGUMENTS]
    int count, named

cdef struct Draft:  # This is a template's text while it is being written.
    uint8_t* text
    Py_ssize_t size, room

cdef struct Scanner:
    Text end
    uint8_t* first  # The output starts here, and `out` is its end.
    uint8_t* out
    uint8_t* spare  # It has as much room as the output.
    Buffer stack
    Py_ssize_t depth[<int>KINDS]  # It counts the open constructs of each kind.
    const char* file_names
    const char* category_names
    Table* templates  # It holds the names of inline templates, and their ids index `patterns`.
    const char** patterns
