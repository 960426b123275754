# Noise words from an alias table, drawn ahead so that their rows are in cache when they are needed.
#
# They wait in a ring. Each use moves on one place, and every `reuse`-th use replaces the word that
# it took. The ring's length is odd and `reuse` is a power of two, so each word serves `reuse` times.

cdef void draw_batch(Noise* noise) noexcept nogil:
    """Turn the waiting draws into words, and make the next ones, whose entries of the table are prefetched."""
    cdef const uint32_t* table = noise.table
    cdef uint64_t words = noise.words, seed = noise.seed, drawn = noise.drawn, draw
    cdef uint32_t word, keep
    cdef int i
    for i in range(NOISE_BATCH):
        word = noise.draws[i] >> 32
        keep = -<uint32_t>(<uint32_t>noise.draws[i] < table[2 * <size_t>word])
        noise.batch[i] = (word & keep) | (table[2 * <size_t>word + 1] & ~keep)
        # The whole part of draw * words / 2 ** 64 is a word, and the fraction is compared with that word's threshold.
        draw = random_at(seed, drawn + i)
        noise.draws[i] = (draw >> 32) * words + ((draw & 0xFFFFFFFFU) * words >> 32)
        prefetch(table + 2 * (noise.draws[i] >> 32))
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
    memset(noise.draws, 0, sizeof(noise.draws))
    noise.drawn = 0
    draw_batch(noise)  # This only makes the first draws, so its words are not used.
    noise.uses = noise.at = noise.left = 0
    for i in range(noise.length):
        noise.ring[i] = fresh_word(noise)


cdef inline uint32_t next_noise(Noise* noise, Weights* outputs, Width width) noexcept nogil:
    cdef uint32_t at = noise.at
    cdef uint32_t word = noise.ring[at]
    noise.uses += 1
    if noise.uses & (noise.reuse - 1) == 0:
        noise.ring[at] = fresh_word(noise)
        fetch_row_of(outputs, noise.ring[at], width)
    noise.at = 0 if at + 1 == noise.length else at + 1
    return word
