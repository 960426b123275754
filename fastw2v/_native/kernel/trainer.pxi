# Python's way into training. The caller checks shapes and ranges.

cdef Weights weights_of(float[:, ::1] rows, copied):
    cdef Weights matrix
    memset(&matrix, 0, sizeof(Weights))
    if rows is not None:
        matrix.bases[0], matrix.stride = &rows[0, 0], rows.shape[1]
        matrix.first, matrix.count = copied.start, len(copied)
    return matrix


cdef inline uint64_t noise_seed(uint64_t seed, Py_ssize_t start) noexcept nogil:
    return random_at(~seed, 2 * start + 1)


cdef class Trainer:
    """The arrays and settings of one epoch. Any number of threads may call `train` at once."""

    cdef Job job
    cdef object arrays
    cdef bint softmax
    cdef uint8_t halted

    def __init__(
        self, *, float[:, ::1] inputs, float[:, ::1] outputs, float[:, ::1] nodes, const float[::1] locks,
        const uint32_t[:, ::1] noise, const int64_t[::1] links, Py_ssize_t size, Py_ssize_t left, Py_ssize_t right,
        bint shrink, bint skipgram, bint mean, bint softmax, int negative, uint32_t ring, uint32_t reuse,
        const int64_t[::1] bag_starts=None, const int32_t[::1] bags=None,
        copied=(range(0), range(0), range(0)), float share=1, Py_ssize_t exchange_every=1 << 30,
    ):
        cdef Objectives* objectives = &self.job.objectives
        self.arrays = inputs, outputs, nodes, locks, noise, links, bag_starts, bags
        if bags is not None:
            self.job.bag_starts, self.job.bags = &bag_starts[0], &bags[0]
        self.softmax = softmax
        self.job.inputs = weights_of(inputs, copied[0] if bags is None else range(0))  # with bags, rows are not words
        objectives.outputs = weights_of(outputs, copied[1])
        objectives.nodes = weights_of(nodes, copied[2])
        self.job.share, self.job.exchange_every = share, exchange_every
        if locks is not None:
            self.job.locks = &locks[0]
        self.job.left, self.job.right = left, right
        self.job.shrink, self.job.skipgram, self.job.mean = shrink, skipgram, mean
        objectives.stride = inputs.shape[1]
        objectives.vectors = (size + LANES - 1) // LANES
        objectives.negative = negative
        clear(&objectives.tally)
        objectives.words = (outputs if nodes is None else nodes).shape[0]
        if nodes is not None:
            objectives.links = &links[0]
        if negative:
            objectives.noise.table, objectives.noise.words = &noise[0, 0], noise.shape[0]
            objectives.noise.length, objectives.noise.reuse = min(ring | 1, MAX_RING), reuse

    def halt(self):
        """Make all calls return at their next word."""
        self.halted = True

    def train(
        self, const int32_t[::1] ids, const uint32_t[:, ::1] lookup, Py_ssize_t start, Py_ssize_t stop,
        uint64_t seed, double alpha, double final_alpha, int tile,
    ):
        """Train with each of ids[start:stop] as the centre. Windows reach past both ends of that range.

        Returns the words trained, the examples, their summed loss and the root mean square of the scores.
        """
        cdef Job job = self.job
        cdef Text text = Text(&ids[0], ids.shape[0], &lookup[0, 0] + 2, seed)
        cdef Py_ssize_t before, after, first, last, length
        cdef Py_ssize_t copies = job.inputs.count + job.objectives.outputs.count + job.objectives.nodes.count
        cdef Py_ssize_t scratch = (MAX_INPUTS + 2 * copies) * job.objectives.stride
        cdef Py_ssize_t logits = (job.objectives.words // MAX_OUTPUTS + 1) * MAX_INPUTS * SLOTS * self.softmax
        cdef int32_t* kept
        cdef void* memory
        cdef int64_t words = 0
        job.tile = max(1, min(tile, MAX_INPUTS))
        with nogil:
            before = reach(&text, start - 1, -1, job.left)
            after = reach(&text, stop, 1, job.right)
            length = min(before, job.left) + stop - start + min(after, job.right) + 1
            memory = malloc(64 + 4 * (scratch + logits + length + min(length, job.left + job.right)))
            if memory:
                job.scratch = <float*>((<size_t>memory + 63) // 64 * 64)
                room = place_copies(&job.inputs, job.scratch + MAX_INPUTS * job.objectives.stride)
                place_copies(&job.objectives.nodes, place_copies(&job.objectives.outputs, room))
                job.objectives.logits = job.scratch + scratch if logits else NULL
                kept = <int32_t*>(job.scratch + scratch + logits)
                job.context = kept + length
                first = subsample(&text, start - before, start, kept)
                last = first + subsample(&text, start, stop, kept + first)
                length = last + subsample(&text, stop, stop + after, kept + last)
                seed = random_at(~seed, 2 * start)
                start_noise(&job.objectives.noise, noise_seed(text.seed, start))
                words = slide(&job, kept, length, first, last, seed, alpha, final_alpha, &self.halted)
        if not memory:
            raise MemoryError
        free(memory)
        return words, job.examples, job.objectives.loss, sqrt(job.objectives.squares / max(job.objectives.scores, 1))

    def draw_noise(self, uint32_t[::1] words, uint64_t seed):
        """Fill `words` with the noise words that the first chunk would use."""
        cdef Objectives job = self.job.objectives
        cdef Py_ssize_t i
        start_noise(&job.noise, noise_seed(seed, 0))
        for i in range(words.shape[0]):
            words[i] = next_noise(&job.noise, &job.outputs, job.vectors)

    def step(self, input_rows, output_rows, int labels, float alpha):
        """Take one gradient step on the given rows, and return its loss."""
        cdef Objectives job = self.job.objectives
        cdef Row x[MAX_INPUTS]
        cdef Row o[MAX_OUTPUTS]
        cdef int i, n = len(input_rows), m = len(output_rows)
        if n > MAX_INPUTS or m > MAX_OUTPUTS:
            raise ValueError("too many rows for one step")
        for i in range(n):
            x[i] = row_of(&self.job.inputs, input_rows[i])
        for i in range(m):
            o[i] = row_of(&job.outputs, output_rows[i])
        step(x, x, n, o, m, labels, job.vectors, alpha, &job.tally)
        return drain(&job.tally, &job.squares)
