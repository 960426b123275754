# A baseline for noise words, which takes back the variance that sharing them among windows adds.
#
# Noise words move an input row by -sum(slope * o). Much of the scatter in that sum comes from which rows o were drawn,
# and not from their slopes. So the row also gets b * sum(o - mean), where the mean is that of all noise rows. This
# adds nothing on average, and it cancels that scatter best where the baseline b is near the usual slope.
#
# The output rows get no such term. With one on both sides, the lag of the running means would feed back and grow.

cdef enum:
    MEAN_WORDS = 4096  # The running mean covers about this many noise words. A shorter one adds a scatter of its own.


cdef inline void excess_vector(
    Predictor* predictor, Row* noise, int count, float rate, float unit, Py_ssize_t at, int part
) noexcept nogil:
    cdef vec mean = vload(predictor.mean_noise + at), excess = vmul(mean, splat(-count))
    cdef int j
    for j in range(count):
        excess = vadd(excess, load(noise[j] + at, part))
    vstore(predictor.noise_excess + at, vmul(excess, splat(unit)))
    vstore(predictor.mean_noise + at, vfma(excess, splat(rate), mean))


cdef inline void sized_excess(Predictor* predictor, Row* noise, int count) noexcept nogil:
    cdef float rate = 1 / <float>predictor.noise_seen
    cdef float unit = predictor.alpha * predictor.baseline * predictor.noise_weight
    cdef Py_ssize_t v
    for v in range(predictor.width.vectors):
        excess_vector(predictor, noise, count, rate, unit, v * LANES, 0)
    if predictor.width.rest:
        excess_vector(predictor, noise, count, rate, unit, predictor.width.vectors * LANES, predictor.width.rest)


cdef inline void sum_excess(Predictor* predictor, Row* noise, int count) noexcept nogil:
    """Write what an input row gets for each of its pairs from a step's noise rows, and move the mean towards them."""
    predictor.noise_seen = min(predictor.noise_seen + count, <int>MEAN_WORDS)
    if count == MAX_OUTPUTS * 2 // 3:  # This is the usual count, and as a constant it unrolls the loop.
        sized_excess(predictor, noise, MAX_OUTPUTS * 2 // 3)
    else:
        sized_excess(predictor, noise, count)


cdef inline void follow_slopes(Predictor* predictor) noexcept nogil:
    """Move the baseline towards its share of the tallied noise words' mean slope. It starts at 0 in each chunk."""
    cdef float slopes = 0, weights = 0
    cdef int lane
    for lane in range(LANES):
        slopes += predictor.tally.noise_slopes[lane]
        weights += predictor.tally.noise_weights[lane]
    if weights and predictor.pulled:
        predictor.baseline += (predictor.pulled * slopes / weights - predictor.baseline) / 4
