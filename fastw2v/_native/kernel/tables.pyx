"""The sequential parts of building sampling tables and trees."""

from libc.stdint cimport int64_t, uint32_t


def fill_alias_table(double[::1] mass, uint32_t[:, ::1] table):
    """Walker's alias method. `mass` has mean 1, and is overwritten.

    Row i gets a threshold out of 2 ** 32 under which i is drawn, and the word that is drawn otherwise.
    """
    cdef Py_ssize_t n = mass.shape[0], i, light, heavy = 0
    with nogil:
        for i in range(n):
            table[i, 0], table[i, 1] = 0, <uint32_t>i
        for i in range(n):
            light = i
            while mass[light] < 1 and table[light, 1] == light:
                while heavy < n and mass[heavy] < 1:
                    heavy += 1
                if heavy == n:
                    break  # The words that are left fall short of 1 only by rounding.
                table[light, 0], table[light, 1] = <uint32_t>(mass[light] * 4294967296.0), <uint32_t>heavy
                mass[heavy] = (mass[heavy] - 1) + mass[light]
                if heavy > i:
                    break
                light = heavy  # The outer loop has passed this word, which may have become light.


def fill_huffman_links(int64_t[::1] weights, int64_t[::1] links):
    """Join the two lightest trees until one is left.

    Both arrays have 2n - 1 places, and `weights` starts with the n leaves in rising order.
    Each place gets 2 * parent + branch, where parents count from the first inner node.
    """
    cdef Py_ssize_t n = (weights.shape[0] + 1) // 2, leaf = 0, node = n, parent, child
    cdef int branch
    with nogil:
        for parent in range(n, 2 * n - 1):
            weights[parent] = 0
            for branch in range(2):
                if leaf < n and (node == parent or weights[leaf] < weights[node]):
                    child = leaf
                    leaf += 1
                else:
                    child = node
                    node += 1
                weights[parent] += weights[child]
                links[child] = 2 * (parent - n) + branch
        links[2 * n - 2] = -1
