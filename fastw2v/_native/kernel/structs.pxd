# The constants and structs that the training code shares.

from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t, uint64_t

from ..shared.simd cimport LANES, REGISTERS

cdef enum:
    MAX_INPUTS = 16  # One step takes at most this many input rows.
    MAX_OUTPUTS = 4 + REGISTERS // 8  # The values and the changes of 6 rows fit in 16 registers, and of 8 in 32.
    MAX_CENTRES = 4  # One step serves at most this many windows.
    SLOTS = 8  # This many floats are set aside for the scores of one input row.
    MAX_RING = 511  # At most this many noise words wait to be used.
    NOISE_BATCH = 64  # This many noise words are drawn at once, so that their cache misses overlap.

cdef enum Variant:  # The step is compiled once for each, so that the usual cases pay nothing for the others.
    PLAIN  # Rows are whole vectors, and the outputs are not frozen.
    PULLED  # The same, with a baseline.
    GENERAL

ctypedef float* Row
ctypedef uint16_t Mask  # Bit p says that an input row predicts the p-th centre of its step.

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

cdef struct Targets:  # These are the words that some input rows predict.
    const int32_t* words
    int count
    const Mask* masks  # Each input row has one.
    uint64_t layout  # While this and the number of rows stay the same, so do the masks.

cdef struct Shuffle:  # See Order in records.py.
    Py_ssize_t cell, block, group_cells
    const int64_t* blocks

cdef struct Tally:
    float loss[LANES]  # It is counted in bits.
    float squares[LANES]  # The squared scores show when training diverges, also to NaN.
    float noise_slopes[LANES]
    float noise_weights[LANES]

cdef struct Noise:
    const uint32_t* table  # For each word, it holds the threshold under which the word is taken, and its alias.
    uint32_t words, reuse, uses, length, at, left
    uint64_t seed, drawn
    uint64_t draws[NOISE_BATCH]
    uint32_t batch[NOISE_BATCH]
    uint32_t ring[MAX_RING]

cdef struct Predictor:  # This is the output side of one thread's work. See Objective in records.py.
    Width width
    float alpha
    int negative, centres, noise_words  # A prediction has this many slots for centres, and this many noise words.
    float pulled  # Unless it is 0, the baseline is this share of the usual slope. See variance.pxi for the next four.
    float baseline
    Row mean_noise, noise_excess
    int noise_seen
    float noise_weight  # Each noise word counts this much for each true pair.
    float patterns[3][1 << MAX_CENTRES][SLOTS]  # Each mask's weights in the first, a middle and the last step.
    uint64_t layout  # The next three were made for this layout, or for none if it is 0.
    float weights[(MAX_INPUTS + 1) * SLOTS]
    float pairs[MAX_INPUTS]  # Each input row predicts this many centres.
    int all_pairs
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
    Width width  # This is the width of an input row. The predictor's is the same, unless rows are concatenated.
    Py_ssize_t size, padding  # Concatenation lays rows `size` floats apart. Without it, `padding` is -1.
    RowLists bags, tags
    const int64_t* sentence_starts
    Py_ssize_t left, right, exchange_every, sentences
    bint shrink, skipgram, mean
    int tile  # One step takes at most this many input rows.
    float share
    int32_t* kept  # It has room for the rows that subsampling leaves.
    int32_t* context
    Py_ssize_t layout[5]  # The radii, the ends and the centres of the last windows, which the next four describe.
    Py_ssize_t context_size
    int32_t* offsets  # Each word of the context lies this far from the first centre.
    Mask* masks
    uint64_t layouts  # It counts how often they have changed.
    float* scratch  # It has room for MAX_INPUTS rows.
    Py_ssize_t scratch_stride
    int64_t examples
    Predictor predictor
