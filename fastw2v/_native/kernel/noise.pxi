# Noise words from an alias table, drawn ahead so that their rows are in cache when they are needed.
# The draws are spread evenly, so each word comes up about as often as it should even in a short time.
#
# They wait in a ring. Each use moves on one place, and every `reuse`-th use replaces the word that
# it took. The ring's length is odd and `reuse` is a power of two, so each word serves `reuse` times.

cdef void draw_batch(Noise* noise) noexcept nogil:
    cdef uint64_t draw
    cdef uint32_t word, keep
    cdef int i
    for i in range(NOISE_BATCH):
        draw = spread_at(noise.seed, 0, noise.drawn + i)
        # The whole part of draw * words / 2 ** 64 is the word, and its fraction is compared with the threshold.
        draw = (draw >> 32) * noise.words + ((draw & 0xFFFFFFFFU) * noise.words >> 32)
        word = draw >> 32
        prefetch(noise.table + 2 * <size_t>below(spread_at(noise.seed, 0, noise.drawn + NOISE_BATCH + i), noise.words))
        keep = -<uint32_t>(<uint32_t>draw < noise.table[2 * <size_t>word])
        noise.batch[i] = (word & keep) | (noise.table[2 * <size_t>word + 1] & ~keep)
    noise.drawn += NOISE_BATCH
    noise.left = NOISE_BATCH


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


cdef inline uint32_t next_noise(Noise* noise, Weights* outputs, Width width) noexcept nogil:
    cdef uint32_t at = noise.at
    cdef uint32_t word = noise.ring[at]
    noise.uses += 1
    if noise.uses & (noise.reuse - 1) == 0:
        noise.ring[at] = fresh_word(noise)
        fetch_row(row_of(outputs, noise.ring[at]), width)
    noise.at = 0 if at + 1 == noise.length else at + 1
    return word
