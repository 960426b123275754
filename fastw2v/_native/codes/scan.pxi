# Decoding and searching rows of codes. vectors/codes.py describes their layout.
#
# A search estimates a whole band's products in integers, and knows how far off those can be.
# Only the rows that could still be among the best are then scored exactly, so none is ever missed.

import numpy as np

from libc.math cimport INFINITY, fabsf
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t

from ..shared.simd cimport *


cdef extern from "lookup.h" nogil:
    void istore(void*, ivec)
    ivec iand(ivec, ivec)
    ivec iadd(ivec, ivec)
    ivec isub(ivec, ivec)
    ivec ishift_up(ivec, int)
    ivec ishift_down(ivec, int)  # It shifts zeros in.
    ivec ihigh_bytes(ivec)  # It moves the high byte of each 16 bits down, and clears its place.
    ivec ilookup(const uint8_t* table, ivec places)  # It replaces each byte, which is under 16, by that table entry.
    vec vload_quads(const uint8_t*, int apart)  # It converts groups of four unsigned bytes, so many bytes apart.

cdef enum:
    BAND = 32
    CENTROIDS = 16
    SUMMED_COLUMNS = 128  # The two table entries of this many columns still sum within 16 bits.
    GROUP = 8  # Rows that are decoded side by side.


cdef struct Query:
    const float* values
    float* table  # For product codes, the query's product with each centroid of each subspace.
    uint8_t* rounded  # That table as bytes, or for byte codes the query as bytes.
    float step  # A row's product is at most step * (its sum of integers) + start.
    float start
    float noise  # float32's rounding moves a product by less than this.


cdef inline Py_ssize_t place_of(Py_ssize_t row) noexcept nogil:
    """Where a row's byte lies among the 32 of a column. In this order, the scan's sums come out sorted by row."""
    return row % 8 * 4 + row % BAND // 8


cdef inline void estimate_products(const uint8_t* band, Py_ssize_t columns, Query* query, float* sums) noexcept nogil:
    cdef ivec nibble = isplat(0x0F0F0F0F), half = isplat(0xFFFF), codes, low, high, mixed, odd, even
    cdef vec totals[4]
    cdef Py_ssize_t part, first, column, k
    for part in range(8 // LANES):
        for k in range(4):
            totals[k] = splat(0)
        for first in range((columns + SUMMED_COLUMNS - 1) // SUMMED_COLUMNS):
            mixed = odd = isplat(0)
            for column in range(first * SUMMED_COLUMNS, min((first + 1) * SUMMED_COLUMNS, columns)):
                prefetch(band + (columns + column) * BAND)
                codes = iload(band + column * BAND + part * 4 * LANES)
                low = ilookup(query.rounded + 2 * column * CENTROIDS, iand(codes, nibble))
                high = ilookup(query.rounded + (2 * column + 1) * CENTROIDS, iand(ishift_down(codes, 4), nibble))
                mixed, odd = iadd(mixed, iadd(low, high)), iadd(odd, iadd(ihigh_bytes(low), ihigh_bytes(high)))
            even = isub(mixed, ishift_up(odd, 8))  # Taking the odd bytes out once is cheaper than masking each time.
            totals[0] = vadd(totals[0], ito_float(iand(even, half)))
            totals[1] = vadd(totals[1], ito_float(iand(odd, half)))
            totals[2] = vadd(totals[2], ito_float(ishift_down(even, 16)))
            totals[3] = vadd(totals[3], ito_float(ishift_down(odd, 16)))
        for k in range(4):
            vstore(sums + 8 * k + part * LANES, totals[k])


cdef inline void estimate_bytes(
    const uint8_t* band, Py_ssize_t quads, Py_ssize_t columns, Query* query, float* sums
) noexcept nogil:
    """Of codes with two bytes for each value, only the high ones are read."""
    cdef ivec totals[8]
    cdef ivec four, seven_bits = isplat(0x7F7F7F7F)
    cdef const uint8_t* at
    cdef Py_ssize_t quad, k
    for k in range(BAND // LANES):
        totals[k] = isplat(0)
    for quad in range(quads):
        four, at = isplat((<const int32_t*>query.rounded)[quad]), band + quad * 4 * BAND
        prefetch(at + columns * BAND)  # The processor's own prefetching would stop at the end of each page.
        prefetch(at + columns * BAND + 64)
        for k in range(BAND // LANES):
            totals[k] = idot4(iand(ishift_down(iload(at + k * 4 * LANES), 1), seven_bits), four, totals[k])
    for k in range(BAND // LANES):
        vstore(sums + k * LANES, ito_float(totals[k]))


cdef inline void replace_least(float* heap, Py_ssize_t size, float value) noexcept nogil:
    cdef Py_ssize_t at = 0, child
    while 2 * at + 1 < size:
        child = 2 * at + 1
        child += child + 1 < size and heap[child + 1] < heap[child]
        if heap[child] >= value:
            break
        heap[at] = heap[child]
        at = child
    heap[at] = value


cdef class Codes:
    """Rows of `size` values. Without `books` they are byte codes. It trusts its arrays and its rows' numbers."""

    cdef const uint8_t[:, ::1] codes
    cdef const float[:, ::1] books  # For each stage and dimension, its value in each of the centroids.
    cdef const int32_t[::1] owners  # For each stage and dimension, its subspace.
    cdef Py_ssize_t size, columns, quads
    cdef bint products, fine
    cdef tuple tables

    def __init__(self, codes, Py_ssize_t size, books, owners):
        self.codes, self.size, self.books, self.owners = codes, size, books, owners
        self.columns, self.quads, self.products = codes.shape[1] // BAND, (size + 3) // 4, books is not None
        self.fine = not self.products and self.columns > 4 * self.quads

    cdef inline void decode_bytes(self, int64_t row, float scale, float* out) noexcept nogil:
        cdef const uint8_t* high = &self.codes[row // BAND, row % BAND * 4]
        cdef const uint8_t* low = high + self.quads * 4 * BAND
        cdef Py_ssize_t j, at, size = self.size
        cdef bint fine = self.fine
        cdef vec values
        for j in range(size // LANES):
            values = vsub(vload_quads(high + j * LANES * BAND, 4 * BAND), splat(128))
            if fine:
                values = vfma(vload_quads(low + j * LANES * BAND, 4 * BAND), splat(1 / 256.0), values)
            vstore(out + j * LANES, vmul(values, splat(scale)))
        for j in range(size // LANES * LANES, size):
            at = j // 4 * 4 * BAND + j % 4
            out[j] = (high[at] - 128 + (low[at] if fine else 0) * <float>(1 / 256.0)) * scale

    cdef inline void decode_products(self, int64_t row, float scale, float* out, uint8_t* picks) noexcept nogil:
        cdef const uint8_t* codes = &self.codes[row // BAND, place_of(row)]
        cdef const float* books = &self.books[0, 0]
        cdef const int32_t* owners = &self.owners[0]
        cdef Py_ssize_t j, size = self.size, columns = self.columns
        cdef uint8_t code
        for j in range(columns):
            code = codes[j * BAND]
            picks[2 * j], picks[2 * j + 1] = code & 15, code >> 4
        if self.books.shape[0] == size:
            for j in range(size):
                out[j] = books[j * CENTROIDS + picks[owners[j]]] * scale
        else:
            for j in range(size):
                out[j] = scale * (
                    books[j * CENTROIDS + picks[owners[j]]] + books[(size + j) * CENTROIDS + picks[owners[size + j]]]
                )

    cdef tuple vector_tables(self):
        """For each vector of a row, the subspaces that bear on it, and what each of their centroids adds to it."""
        if self.tables is None:
            count, dimensions = 2 * self.columns, np.arange(len(self.owners)) % self.size
            pairs, entries = np.unique(dimensions // LANES * count + np.asarray(self.owners), return_inverse=True)
            memory = np.zeros((len(pairs) * CENTROIDS + 1) * LANES, np.float32)
            skip = -memory.ctypes.data % (4 * LANES) // 4  # A load that straddles two cache lines counts twice.
            values = memory[skip : len(memory) + skip - LANES].reshape(-1, CENTROIDS, LANES)
            values[entries, :, dimensions % LANES] = np.asarray(self.books)
            starts = np.searchsorted(pairs // count, np.arange((self.size + LANES - 1) // LANES + 1))
            self.tables = starts.astype(np.int64), (pairs % count).astype(np.int64), values
        return self.tables

    cdef int decode_bands(self, int64_t first, const float[::1] scales, float[:, ::1] out) except -1:
        """Decode the consecutive rows from `first` on. A band's codes are first turned into places in the tables."""
        cdef const int64_t[::1] starts, subspaces
        cdef const float[:, :, ::1] values
        cdef int32_t[:, ::1] places = np.empty((2 * self.columns, BAND), np.int32)
        cdef ivec codes, mask = isplat(15 * LANES)
        cdef const float* table
        cdef const int32_t* at
        cdef vec sums[GROUP]
        cdef Py_ssize_t band, part, group, entry, i, left, row, count = out.shape[0]
        starts, subspaces, values = self.vector_tables()
        with nogil:
            for band in range(first // BAND, (first + count + BAND - 1) // BAND):
                for entry in range(self.columns):
                    for part in range(8 // LANES):
                        codes = iload(&self.codes[band, entry * BAND + part * 4 * LANES])
                        for i in range(8):  # Each byte of a lane is another row's, and each half another subspace's.
                            at = &places[2 * entry + i % 2, i // 2 * 8 + part * LANES]
                            istore(<void*>at, iand(ishift_up(codes, 2 + LANES // 8), mask))
                            codes = ishift_down(codes, 4)
                for part in range(starts.shape[0] - 1):
                    left = self.size - part * LANES
                    for group in range(BAND // GROUP):
                        for i in range(GROUP):
                            sums[i] = splat(0)
                        for entry in range(starts[part], starts[part + 1]):
                            table, at = &values[entry, 0, 0], &places[subspaces[entry], group * GROUP]
                            for i in range(GROUP):
                                sums[i] = vadd(sums[i], vload(table + at[i]))
                        for i in range(GROUP):
                            row = band * BAND + group * GROUP + i - first
                            if not 0 <= row < count:
                                continue
                            if left < LANES:
                                vstore_part(&out[row, part * LANES], vmul(sums[i], splat(scales[row])), <int>left)
                            else:
                                vstore(&out[row, part * LANES], vmul(sums[i], splat(scales[row])))
        return 0

    def decode(self, const int64_t[::1] rows, const float[::1] scales, float[:, ::1] out):
        """Write these rows, each times its scale, to `out`."""
        cdef uint8_t[::1] picks = np.empty(2 * self.columns, np.uint8)
        cdef Py_ssize_t i
        if self.products and rows.shape[0] >= 4 * BAND and (np.diff(rows) == 1).all():
            self.decode_bands(rows[0], scales, out)
            return
        with nogil:
            for i in range(rows.shape[0]):
                if self.products:
                    self.decode_products(rows[i], scales[i], &out[i, 0], &picks[0])
                else:
                    self.decode_bytes(rows[i], scales[i], &out[i, 0])

    cdef void prepare_products(self, Query* query) noexcept nogil:
        cdef Py_ssize_t j, k
        cdef float widest = 0, low, high, error
        cdef float* entries
        for j in range(self.books.shape[0]):
            for k in range(CENTROIDS):
                query.table[self.owners[j] * CENTROIDS + k] += query.values[j % self.size] * self.books[j, k]
        for j in range(2 * self.columns):
            entries, low, high = query.table + j * CENTROIDS, INFINITY, -INFINITY
            for k in range(CENTROIDS):
                low, high = min(low, entries[k]), max(high, entries[k])
            widest = max(widest, high - low)
            query.noise += <float>1e-5 * max(high, -low)
        query.step = max(widest / 255, <float>1e-30)
        for j in range(2 * self.columns):
            entries, low, error = query.table + j * CENTROIDS, INFINITY, -INFINITY
            for k in range(CENTROIDS):
                low = min(low, entries[k])
            for k in range(CENTROIDS):
                query.rounded[j * CENTROIDS + k] = <uint8_t>((entries[k] - low) / query.step + <float>0.5)
                error = max(error, entries[k] - query.step * query.rounded[j * CENTROIDS + k])
            query.start += error

    cdef void prepare_bytes(self, Query* query) noexcept nogil:
        """A row's value is 2 * (its top seven bits) - 127, give or take 1. The rounded query is off by a little."""
        cdef Py_ssize_t j
        cdef float largest = 1e-30, value
        cdef int8_t whole
        for j in range(self.size):
            largest = max(largest, fabsf(query.values[j]))
        query.step = 2 * largest / 127
        for j in range(self.size):
            value = query.values[j]
            whole = <int8_t>(<int>(value / largest * 127 + <float>127.5) - 127)
            query.rounded[j] = <uint8_t>whole
            query.start += 127 * fabsf(value - whole * largest / 127) + fabsf(value) - whole * largest
            query.noise += <float>(128 * 1e-5) * fabsf(value)

    cdef inline float product(self, int64_t row, Query* query) noexcept nogil:
        """The exact product with one row. For byte codes, the table is scratch space."""
        cdef const uint8_t* codes = &self.codes[row // BAND, place_of(row)]
        cdef float first = 0, second = 0
        cdef Py_ssize_t j
        if self.products:
            for j in range(self.columns):
                first += query.table[2 * j * CENTROIDS + (codes[j * BAND] & 15)]
                second += query.table[(2 * j + 1) * CENTROIDS + (codes[j * BAND] >> 4)]
        else:
            self.decode_bytes(row, 1, query.table)
            for j in range(self.size):
                first, second = second, first + query.table[j] * query.values[j]
        return first + second

    def shortlist(
        self, const float[::1] values, const float[::1] factors, Py_ssize_t start, Py_ssize_t stop,
        const uint8_t[::1] allowed, Py_ssize_t keep,
    ):
        """The `keep` rows from `start` to `stop` with the highest product times factor, and any that nearly tie.

        The query has length 1 at most. `factors` fills whole bands. `allowed` is None, or has a bit for each row.
        """
        cdef float[::1] table = np.zeros(2 * CENTROIDS * self.columns, np.float32)
        cdef uint8_t[::1] rounded = np.zeros(2 * CENTROIDS * self.columns, np.uint8)
        cdef float[::1] heap = np.full(keep, -np.inf, np.float32), scores = np.empty(stop - start, np.float32)
        found = np.empty(stop - start, np.int32)
        cdef int32_t[::1] rows = found
        cdef Query query = Query(&values[0], &table[0], &rounded[0], 0, 0, 0)
        cdef float bounds[BAND]
        cdef float exact
        cdef vec bound
        cdef unsigned reached
        cdef bint filtered = allowed is not None
        cdef Py_ssize_t band, row, i, count = 0, kept = 0
        with nogil:
            if self.products:
                self.prepare_products(&query)
            else:
                self.prepare_bytes(&query)
            query.start += 2 * query.noise
            for band in range(start // BAND, (stop + BAND - 1) // BAND):
                if self.products:
                    estimate_products(&self.codes[band, 0], self.columns, &query, bounds)
                else:
                    estimate_bytes(&self.codes[band, 0], self.quads, self.columns, &query, bounds)
                reached = 0
                for i in range(BAND // LANES):
                    bound = vfma(vload(bounds + i * LANES), splat(query.step), splat(query.start))
                    bound = vmul(bound, vload(&factors[band * BAND + i * LANES]))
                    reached |= vat_least(bound, splat(heap[0])) << i * LANES
                row = band * BAND
                while reached:
                    if reached & 1 and start <= row < stop and (not filtered or allowed[row >> 3] >> (row & 7) & 1):
                        exact = self.product(row, &query)
                        rows[count], scores[count] = <int32_t>row, (exact + query.noise) * factors[row]
                        count += scores[count] >= heap[0]
                        if (exact - query.noise) * factors[row] > heap[0]:
                            replace_least(&heap[0], keep, (exact - query.noise) * factors[row])
                    reached, row = reached >> 1, row + 1
            for i in range(count):
                rows[kept] = rows[i]
                kept += scores[i] >= heap[0]
        return found[:kept].copy()
