"""DeepWalk's and node2vec's walks, drawn exactly, with no table for each pair of edges.

A walk that came from `before` to `node` goes on along an edge with a chance in proportion to its weight, times
1 / p if it leads back, 1 if it leads to a neighbour of `before` (it is "near"), and 1 / q otherwise (it is "far").

A step first tries rejection sampling, in which the way back has a share of its own, so that p causes no rejections.
If a few tries fail under an extreme q, it chooses between back, near and far by their exact weights, and then an
edge of that kind. Each try that succeeds has the right distribution, and so has what follows the last one.
"""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from ..shared.rng cimport random_at
from ..text.lexicon cimport END

cdef extern from *:
    """
    #define LOAD_WHOLE(at) (*(volatile uint64_t*)(at))
    #define STORE_WHOLE(at, value) (*(volatile uint64_t*)(at) = (value))
    """
    uint64_t LOAD_WHOLE(uint64_t* at) noexcept nogil
    void STORE_WHOLE(uint64_t* at, uint64_t value) noexcept nogil

cdef enum:
    MILD_BIAS = 12  # While q and 1 / q are at most this, so is the mean number of tries, and a step only tries.
    TRIES = 4  # Otherwise it gives up after this many.
    SEARCH_COST = 12  # Marking this many nodes takes about as long as one search among a node's edges.
    NO_EDGE = -1

cdef struct Graph:
    const int64_t* starts  # The edges of node i are starts[i] to starts[i + 1], in the order of their targets.
    const int32_t* targets
    const double* weights  # It is NULL if every weight is 1, and so are the next two.
    int64_t* heaviest  # This has each node's heaviest edge.
    double* sums  # These are running sums over each node's other edges.
    uint64_t* shares  # Under an extreme q, this has each edge's Shares once a step has needed them, and 0 until then.
    double back, far  # These are 1 / p and 1 / q.

cdef struct Shares:  # These are parts of the weight of the edges that do not lead back.
    float near, far

cdef struct Step:
    int32_t before, node
    int64_t way_back  # This is the edge from `node` to `before`, or NO_EDGE.
    double onward  # This is the weight of all other edges of `node`.
    uint8_t* marks  # This thread has a byte for each node, which is 0 except during a scan.

cdef struct Random:
    uint64_t seed, used


cdef inline double uniform(Random* random) noexcept nogil:
    random.used += 1
    return <int64_t>(random_at(random.seed, random.used) >> 11) * (1.0 / 9007199254740992.0)


cdef inline int64_t degree(const Graph* graph, int32_t node) noexcept nogil:
    return graph.starts[node + 1] - graph.starts[node]


cdef inline double weight(const Graph* graph, int64_t edge) noexcept nogil:
    return graph.weights[edge] if graph.weights else 1.0


cdef inline int64_t find_edge(const Graph* graph, int32_t source, int32_t target) noexcept nogil:
    """The edge from a node that has some, or NO_EDGE. The search has no branch that could be mispredicted."""
    cdef int64_t at = graph.starts[source], count = degree(graph, source), half
    while count > 1:
        half = count >> 1
        at += half & -<int64_t>(graph.targets[at + half] <= target)
        count -= half
    return at if graph.targets[at] == target else NO_EDGE


cdef inline bint is_near(const Graph* graph, const Step* step, int64_t edge) noexcept nogil:
    return find_edge(graph, step.before, graph.targets[edge]) != NO_EDGE


cdef inline double weight_without(const Graph* graph, int32_t node, int64_t edge) noexcept nogil:
    """The weight of a node's edges but one. The heaviest is kept apart, since subtracting it could leave only noise."""
    if not graph.weights:
        return degree(graph, node) - (edge != NO_EDGE)
    cdef double others = graph.sums[graph.starts[node + 1] - 1]
    if edge == graph.heaviest[node]:
        return others
    return graph.weights[graph.heaviest[node]] + (others - (0 if edge == NO_EDGE else graph.weights[edge]))


cdef inline int64_t draw_edge(const Graph* graph, int32_t node, int64_t avoided, Random* random) noexcept nogil:
    """Draw an edge by weight, but not the avoided one. That is skipped if it is the heaviest, so half the tries hit."""
    cdef int64_t first = graph.starts[node], edge, count, half, heaviest
    cdef double others, point
    if not graph.weights:
        edge = first + <int64_t>(uniform(random) * (degree(graph, node) - (avoided != NO_EDGE)))
        return edge + (avoided != NO_EDGE and edge >= avoided)
    heaviest, others = graph.heaviest[node], graph.sums[graph.starts[node + 1] - 1]
    while True:
        point = uniform(random) * (others if avoided == heaviest else others + graph.weights[heaviest])
        edge, count = first, degree(graph, node)
        if point >= others:
            edge, count = heaviest, 1
        while count > 1:  # This finds the first running sum above the point.
            half = count >> 1
            edge += half & -<int64_t>(graph.sums[edge + half - 1] <= point)
            count -= half
        if edge != avoided:
            return edge


cdef inline int64_t near_edge_at(const Graph* graph, const Step* step, int32_t side, int64_t place) noexcept nogil:
    """The near edge that leads to the same node as an edge of `side`, which is either end of the last step."""
    if graph.targets[place] == step.before:
        return NO_EDGE
    if side == step.node:
        return place if is_near(graph, step, place) else NO_EDGE
    return find_edge(graph, step.node, graph.targets[place])


cdef inline int32_t shorter_side(const Graph* graph, const Step* step) noexcept nogil:
    return step.before if degree(graph, step.before) < degree(graph, step.node) else step.node


cdef inline void mark_neighbours(const Graph* graph, const Step* step, uint8_t mark) noexcept nogil:
    cdef const int32_t* targets = graph.targets
    cdef uint8_t* marks = step.marks
    cdef int64_t edge
    for edge in range(graph.starts[step.before], graph.starts[step.before + 1]):
        marks[targets[edge]] = mark


cdef double scan(const Graph* graph, const Step* step, bint near, double enough, int64_t* last) noexcept nogil:
    """Add up the weights of the near or the far edges until they exceed `enough`. `last` is the last one added."""
    cdef int32_t side = shorter_side(graph, step) if near else step.node
    cdef int64_t place, edge, searches = degree(graph, side)
    cdef double total = 0
    cdef bint marked = searches > SEARCH_COST and (
        degree(graph, step.before) + degree(graph, step.node) < SEARCH_COST * searches
    )
    if marked:
        mark_neighbours(graph, step, 1)
        side = step.node
    for place in range(graph.starts[side], graph.starts[side + 1]):
        if marked:
            edge = place if step.marks[graph.targets[place]] == near and place != step.way_back else NO_EDGE
        elif near:
            edge = near_edge_at(graph, step, side, place)
        else:
            edge = NO_EDGE if place == step.way_back or is_near(graph, step, place) else place
        if edge != NO_EDGE:
            total += weight(graph, edge)
            last[0] = edge
            if total > enough:
                break
    if marked:
        mark_neighbours(graph, step, 0)
    return total


cdef Shares shares_after(const Graph* graph, const Step* step, int64_t came_by) noexcept nogil:
    """Threads that race here store the same eight bytes, so a walk does not depend on who came first."""
    cdef uint64_t bits = LOAD_WHOLE(graph.shares + came_by)
    cdef Shares shares
    cdef double near, far
    cdef int64_t last
    if bits:
        memcpy(&shares, &bits, 8)
        return shares
    near = scan(graph, step, True, 2 * step.onward, &last)
    far = step.onward - near
    if graph.weights and far < 1e-4 * step.onward:  # So small a difference may be mostly rounding.
        far = scan(graph, step, False, 2 * step.onward, &last)
    shares.near, shares.far = <float>(near / step.onward), <float>(far / step.onward)
    memcpy(&bits, &shares, 8)
    STORE_WHOLE(graph.shares + came_by, bits)
    return shares


cdef int64_t draw_of_kind(const Graph* graph, const Step* step, bint near, double share, Random* random) noexcept nogil:
    """Draw a near or a far edge by weight, in whichever of three ways is expected to look at the fewest."""
    cdef int64_t edge = NO_EDGE, count = degree(graph, step.before)
    cdef double scanned = degree(graph, shorter_side(graph, step) if near else step.node) / 2.0
    cdef double total = share * step.onward
    cdef double top = graph.weights[graph.heaviest[step.node]] if graph.weights else 1.0
    if near and count * top < step.onward and count * top < total * scanned:
        while True:  # At a hub, the neighbours of the node before it are the better candidates.
            edge = graph.starts[step.before] + <int64_t>(uniform(random) * count)
            edge = near_edge_at(graph, step, step.before, edge)
            if edge != NO_EDGE and uniform(random) * top < weight(graph, edge):
                return edge
    if share * scanned > 1:
        while True:
            edge = draw_edge(graph, step.node, step.way_back, random)
            if is_near(graph, step, edge) == near:
                return edge
    scan(graph, step, near, uniform(random) * total, &edge)
    return edge


cdef inline int64_t biased_edge(
    const Graph* graph, int32_t before, int32_t node, int64_t came_by, uint8_t* marks, Random* random
) noexcept nogil:
    cdef Step step
    cdef Shares shares
    cdef int64_t edge, tries = 0
    cdef double highest = max(1.0, graph.far), lowest = min(1.0, graph.far), back, height, near, far
    step.before, step.node, step.way_back = before, node, find_edge(graph, node, before)
    step.onward, step.marks = weight_without(graph, node, step.way_back), marks
    if step.onward == 0:
        return step.way_back
    back = 0 if step.way_back == NO_EDGE else graph.back * weight(graph, step.way_back)
    while graph.shares == NULL or tries < TRIES:
        tries += 1
        if uniform(random) * (back + highest * step.onward) < back:
            return step.way_back
        edge, height = draw_edge(graph, node, step.way_back, random), uniform(random) * highest
        if height < lowest or is_near(graph, &step, edge) == (graph.far < 1):
            return edge
    shares = shares_after(graph, &step, came_by)
    near, far = shares.near * step.onward, shares.far * step.onward * graph.far
    height = uniform(random) * (back + near + far)
    if height < back:
        return step.way_back
    if height < back + near or shares.far == 0:
        return draw_of_kind(graph, &step, True, shares.near, random)
    return draw_of_kind(graph, &step, False, shares.far, random)


cdef class Walker:
    """Walks on a graph in CSR form, whose targets are sorted and distinct, and whose weights are positive or None."""

    cdef Graph graph
    cdef Py_ssize_t nodes
    cdef list arrays  # This keeps alive what `graph` points into.

    def __init__(
        self, const int64_t[::1] starts, const int32_t[::1] targets, const double[::1] weights, double p, double q
    ):
        cdef Py_ssize_t nodes = starts.shape[0] - 1, edges = targets.shape[0], node, edge
        cdef bint weighted = weights is not None and edges > 0, extreme = max(q, 1 / q) > MILD_BIAS
        # Pages that no step writes to take no memory.
        cdef uint64_t[::1] shares = np.zeros(edges * extreme + 1, np.uint64)
        cdef int64_t[::1] heaviest = np.empty(nodes * weighted + 1, np.int64)
        cdef double[::1] sums = np.empty(edges * weighted + 1)
        cdef double total
        self.arrays = [starts, targets, weights, shares, heaviest, sums]
        self.nodes, self.graph.starts, self.graph.back, self.graph.far = nodes, &starts[0], 1 / p, 1 / q
        if extreme:
            self.graph.shares = &shares[0]
        if edges:
            self.graph.targets = &targets[0]
        if not weighted:
            return
        self.graph.weights, self.graph.heaviest, self.graph.sums = &weights[0], &heaviest[0], &sums[0]
        with nogil:
            for node in range(nodes):
                heaviest[node], total = starts[node], 0
                for edge in range(starts[node], starts[node + 1]):
                    if weights[edge] > weights[heaviest[node]]:
                        heaviest[node] = edge
                for edge in range(starts[node], starts[node + 1]):
                    total += 0 if edge == heaviest[node] else weights[edge]
                    sums[edge] = total

    def walk(self, const int32_t[::1] origins, Py_ssize_t length, uint64_t seed, uint64_t first):
        """Walk from each origin over at most `length` nodes, and put END after each walk.

        The walks have the numbers from `first` on. One depends only on its origin, its number and the seed.
        """
        result = np.empty(origins.shape[0] * (length + 1), np.int32)
        cdef int32_t[::1] ids = result
        cdef const Graph* graph = &self.graph
        cdef uint8_t[::1] marks = np.zeros(self.nodes if graph.shares else 1, np.uint8)
        cdef bint biased = graph.back != 1 or graph.far != 1
        cdef Py_ssize_t walk, count = 0, done
        cdef int64_t edge = NO_EDGE
        cdef int32_t node
        cdef Random random
        with nogil:
            for walk in range(origins.shape[0]):
                random.seed, random.used = random_at(seed, first + walk), 0
                ids[count] = node = origins[walk]
                done = 1
                while done < length and degree(graph, node):
                    if biased and done > 1:
                        edge = biased_edge(graph, ids[count + done - 2], node, edge, &marks[0], &random)
                    else:
                        edge = draw_edge(graph, node, NO_EDGE, &random)
                    ids[count + done] = node = graph.targets[edge]
                    done += 1
                ids[count + done] = END
                count += done + 1
        return result[:count]
