# The constants and structs that the training code shares.

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from ..shared.simd cimport LANES

cdef enum:
    MAX_INPUTS = 16  # One step takes at most this many input rows.
    MAX_OUTPUTS = 6  # The values and the changes of this many output rows fit in sixteen registers.
    SLOTS = 8  # This many floats are set aside for the scores of one input row.
    MAX_RING = 511  # At most this many noise words wait to be used.
    NOISE_BATCH = 64  # This many noise words are drawn at once, so that their cache misses overlap.

ctypedef float* Row

cdef struct Width:  # A row consists of some whole vectors, and then `rest` floats that do not fill another.
    Py_ssize_t vectors
    int rest

cdef struct Weights:  # This is a matrix as one thread sees it. See copies.pxi.
    float* bases[2]  # Row 0 would be here among the shared rows, and here among the copies.
    float* copies  # The copied rows are followed by the values that they had when they were copied.
    Py_ssize_t stride  # Rows are this many floats apart.
    size_t first_copied, copied
    const float* locks  # Unless it is NULL, it holds a factor on the changes of each row.
    bint frozen

cdef struct RowList:
    const int32_t* rows
    Py_ssize_t count

cdef struct RowLists:  # List i is rows[starts[i]:starts[i + 1]]. Both are NULL if there are no lists.
    const int64_t* starts
    const int32_t* rows

cdef struct Tally:  # The summed loss is the log of a product, so a logarithm is needed only now and then.
    float mantissa[LANES]
    float exponent[LANES]
    float squares[LANES]  # The squared scores show when training diverges, also to NaN.

cdef struct Noise:
    const uint32_t* table  # For each word, it holds the threshold under which the word is taken, and its alias.
    uint32_t words, reuse, uses, length, at, left
    uint64_t seed, drawn
    uint32_t batch[NOISE_BATCH]
    uint32_t ring[MAX_RING]

cdef struct Predictor:  # This is the output side of one thread's work. See Objective in records.py.
    Width width
    float alpha
    int negative
    Weights outputs, nodes
    const int64_t* links  # It is NULL without hierarchical softmax.
    Py_ssize_t words
    float* logits  # It is NULL without the full softmax.
    double loss, squares
    int64_t scores
    Tally tally
    Noise noise

cdef struct Job:  # This is all that one thread needs to train on a chunk. Most of it is explained in records.py.
    Weights inputs, documents
    RowLists bags, tags
    Py_ssize_t left, right, exchange_every, sentence
    bint shrink, skipgram, mean
    int tile  # One step takes at most this many pairs.
    float share
    int32_t* context
    float* scratch  # It has room for MAX_INPUTS rows.
    Py_ssize_t scratch_stride
    int64_t examples
    Predictor predictor
