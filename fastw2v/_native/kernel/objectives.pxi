# An objective chooses the output rows that go with some target words, and the weight of each score.

cdef inline int bit_count(Mask mask) noexcept nogil:
    return 0x4332322132212110ULL >> 4 * mask & 15


cdef void fill_patterns(Predictor* predictor) noexcept nogil:
    """Weigh a centre by whether the input row predicts it, and a noise word by how many centres the row predicts.

    So the expected gradient is that of a fresh set of noise words for each pair, however few a step has.
    """
    cdef int slots = predictor.centres + predictor.noise_words, first_step = min(slots, MAX_OUTPUTS), mask, j
    cdef float noise
    predictor.noise_weight = predictor.negative / <float>max(predictor.noise_words, 1)
    for mask in range(1 << predictor.centres):
        noise = -bit_count(mask) * predictor.noise_weight
        for j in range(SLOTS):
            predictor.patterns[0][mask][j] = mask >> j & 1 if j < predictor.centres else noise * (j < first_step)
            predictor.patterns[1][mask][j] = noise * (j < MAX_OUTPUTS)
            predictor.patterns[2][mask][j] = noise * (j < slots % MAX_OUTPUTS)


cdef void spare_targets(Predictor* predictor, Targets targets, int32_t word, int n, float* weights) noexcept nogil:
    """A noise word counts for nothing against the pairs whose target it is."""
    cdef int i, p
    predictor.layout = 0
    for p in range(targets.count):
        for i in range(n if targets.words[p] == word else 0):
            weights[i * SLOTS] += (targets.masks[i] >> p & 1) * predictor.noise_weight


cdef void set_weights(Predictor* predictor, const Mask* masks, int n, int kind) noexcept nogil:
    cdef int i
    predictor.all_pairs = 0
    for i in range(n):
        memcpy(predictor.weights + i * SLOTS, predictor.patterns[kind][masks[i]], SLOTS * sizeof(float))
        predictor.pairs[i] = bit_count(masks[i])
        predictor.all_pairs += bit_count(masks[i])
    memset(predictor.weights + n * SLOTS, 0, SLOTS * sizeof(float))


cdef inline void sample_negatives(
    Predictor* predictor, Row* x, Row* dx, int n, Targets targets, int slots
) noexcept nogil:
    """Negative sampling: each target makes true pairs, and each noise word makes false ones.

    `slots` is a constant that is no less than the predictor's centres.
    """
    cdef Row o[MAX_OUTPUTS]
    cdef Weights outputs = predictor.outputs  # No store can change a local copy, so it stays in registers.
    cdef int32_t words[MAX_CENTRES]
    cdef int32_t word
    cdef int i, m, kind = 0, first = predictor.centres if slots > 1 else 1, left = first + predictor.noise_words
    cdef uint64_t layout
    for i in range(slots):  # The last target fills the spare slots, where its weight is zero.
        words[i] = targets.words[min(i, targets.count - 1)]
        o[i] = row_of(&outputs, words[i])
    while left:
        m, layout = min(left, <int>MAX_OUTPUTS), (targets.layout * 32 + n) * 4 + kind
        if layout != predictor.layout:  # Inside a sentence, one step after another has the same weights.
            set_weights(predictor, targets.masks, n, kind)
            predictor.layout = layout
        for i in range(first, m):
            word = <int32_t>next_noise(&predictor.noise, &outputs, predictor.width)
            o[i] = row_of(&outputs, word)
            if (word == words[0]) | (slots > 1 and (word == words[1]) | (word == words[2]) | (word == words[3])):
                spare_targets(predictor, targets, word, n, predictor.weights + i)
        if predictor.pulled:
            sum_excess(predictor, o + first, m - first)
        step(predictor, x, dx, n, o, m, predictor.weights)
        left -= m
        first, kind = 0, 1 + (left < MAX_OUTPUTS)


cdef inline void follow_tree(Predictor* predictor, Row* x, Row* dx, int n, int32_t target) noexcept nogil:
    """Hierarchical softmax: predict the branch at each node between the target and the root."""
    cdef Row o[MAX_OUTPUTS]
    cdef float weights[(MAX_INPUTS + 1) * SLOTS]
    cdef int m, i
    cdef int64_t link = predictor.links[target]
    memset(weights + n * SLOTS, 0, SLOTS * sizeof(float))
    while link >= 0:
        m = 0
        memset(weights, 0, SLOTS * sizeof(float))
        while link >= 0 and m < MAX_OUTPUTS:
            o[m], weights[m] = row_of(&predictor.nodes, link >> 1), 1 - 2 * <int>(link & 1)
            link = predictor.links[predictor.words + (link >> 1)]
            m += 1
        for i in range(1, n):
            memcpy(weights + i * SLOTS, weights, SLOTS * sizeof(float))
        step(predictor, x, dx, n, o, m, weights)


cdef inline void fetch_target(Predictor* predictor, int32_t target) noexcept nogil:
    """Prefetch the output rows that predicting `target` will need."""
    cdef int64_t link
    cdef int _
    if predictor.negative:
        fetch_row_of(&predictor.outputs, target, predictor.width)
    if predictor.links:
        link = predictor.links[target]
        for _ in range(4):  # Nodes nearer the root are in the cache already.
            if link < 0:
                break
            fetch_row_of(&predictor.nodes, link >> 1, predictor.width)
            link = predictor.links[predictor.words + (link >> 1)]


cdef inline void word_group(Predictor* predictor, Py_ssize_t group, Row* o) noexcept nogil:
    """List the output rows of one group of words. The last word fills up the last group, with no gradient."""
    cdef int j
    for j in range(MAX_OUTPUTS):
        o[j] = row_of(&predictor.outputs, min(group * MAX_OUTPUTS + j, predictor.words - 1))


cdef inline Py_ssize_t logit_index(Py_ssize_t word) noexcept nogil:
    """Where a word's score for the first input row is. Each group of words has the layout of one step."""
    return word // MAX_OUTPUTS * MAX_INPUTS * SLOTS + word % MAX_OUTPUTS


cdef void full_softmax(Predictor* predictor, Row* x, Row* dx, int n, int32_t target) noexcept nogil:
    """Cross-entropy over all words. It needs every score before any update, so dx must not be x."""
    cdef Py_ssize_t groups = (predictor.words + MAX_OUTPUTS - 1) // MAX_OUTPUTS, group, word
    cdef Row o[MAX_OUTPUTS]
    cdef Row pair[2]
    cdef float* g
    cdef float top, value, factor
    cdef double total
    cdef int i
    for group in range(groups):
        word_group(predictor, group, o)
        for i in range((n + 1) // 2):
            pair[0], pair[1] = x[2 * i], x[min(2 * i + 1, n - 1)]
            score(pair, 2, o, MAX_OUTPUTS, predictor.width, predictor.logits + (group * MAX_INPUTS + 2 * i) * SLOTS)
    for i in range(n):
        g = predictor.logits + i * SLOTS
        top, total = g[0], 0
        for word in range(predictor.words):
            value = g[logit_index(word)]
            top = max(top, value)
            predictor.squares += value * value
        predictor.loss += top - g[logit_index(target)]
        for word in range(predictor.words):
            value = expf(max(g[logit_index(word)] - top, -40))  # The floor avoids subnormals, which are slow.
            g[logit_index(word)] = value
            total += value
        predictor.loss += log(total)
        factor = <float>(-predictor.alpha / total)
        for word in range(groups * MAX_OUTPUTS):
            g[logit_index(word)] *= factor if word < predictor.words else 0
        g[logit_index(target)] += predictor.alpha
    for group in range(groups):
        word_group(predictor, group, o)
        g = predictor.logits + group * MAX_INPUTS * SLOTS
        update(predictor, x, dx, n, o, MAX_OUTPUTS, g, GENERAL)
    predictor.scores += n * predictor.words


cdef inline void predict(Predictor* predictor, Row* x, Row* dx, int n, Targets targets) noexcept nogil:
    """Train n input rows to predict their targets. Only negative sampling alone can have more than one."""
    if predictor.logits:
        full_softmax(predictor, x, dx, n, targets.words[0])
    if predictor.links:
        follow_tree(predictor, x, dx, n, targets.words[0])
    if predictor.centres > 1:
        sample_negatives(predictor, x, dx, n, targets, MAX_CENTRES)
    elif predictor.negative:
        sample_negatives(predictor, x, dx, n, targets, 1)
