# Noise words from an alias table, drawn ahead so that their rows are in cache when they are needed.
#
# They wait in a ring. Each use moves on one place, and every `reuse`-th use replaces the word that
# it took. The ring's length is odd and `reuse` is a power of two, so each word serves `reuse` times.

cdef enum:
    MAX_RING = 511
    BATCH = 64

cdef struct Noise:
    const uint32_t* table  # for each word: the threshold under which it is taken, and its alias
    uint32_t words, reuse, uses, length, at, left
    uint64_t seed, drawn
    uint32_t batch[BATCH]
    uint32_t ring[MAX_RING]


cdef void draw_batch(Noise* noise) noexcept nogil:
    # Many at once, so that the table's cache misses overlap.
    cdef uint64_t draw
    cdef uint32_t word, keep
    cdef int i
    for i in range(BATCH):
        draw = random_at(noise.seed, noise.drawn + i)
        word = below(draw, noise.words)
        keep = -<uint32_t>(<uint32_t>draw < noise.table[2 * <size_t>word])
        noise.batch[i] = (word & keep) | (noise.table[2 * <size_t>word + 1] & ~keep)
    noise.drawn += BATCH
    noise.left = BATCH


cdef inline uint32_t fresh_word(Noise* noise) noexcept nogil:
    if noise.left == 0:
        draw_batch(noise)
    noise.left -= 1
    return noise.batch[noise.left]


cdef void start_noise(Noise* noise, uint64_t seed) noexcept nogil:
    cdef uint32_t i
    noise.seed = seed
    noise.drawn = noise.uses = noise.at = noise.left = 0
    for i in range(noise.length):
        noise.ring[i] = fresh_word(noise)


cdef inline uint32_t next_noise(Noise* noise, Weights* outputs, Py_ssize_t vectors) noexcept nogil:
    cdef uint32_t at = noise.at
    cdef uint32_t word = noise.ring[at]
    noise.uses += 1
    if noise.uses & (noise.reuse - 1) == 0:
        noise.ring[at] = fresh_word(noise)
        fetch_row(row_of(outputs, noise.ring[at]), vectors)
    noise.at = 0 if at + 1 == noise.length else at + 1
    return word
