# float32 to and from decimal text, without the locale and nearly always without the GIL.

from libc.math cimport fabs, isfinite
from libc.stdint cimport uint64_t

from ..shared.bits cimport trailing_zeros

cdef enum:
    RANGE = 70  # Powers of ten up to this one cover every float32, with nineteen digits to spare.

cdef double TENS[2 * RANGE + 1]  # Entry i is 10 ** (i - RANGE).
cdef uint64_t WHOLE_TENS[19]
TENS[:] = [float(f"1e{power}") for power in range(-RANGE, RANGE + 1)]
WHOLE_TENS[:] = [int("1" + "0" * power) for power in range(19)]


cdef inline const uint8_t* read_digits(const uint8_t* at, const uint8_t* end, uint64_t* value) noexcept nogil:
    """Append a run of digits to `value`, eight at a time. It wraps past 19 digits."""
    cdef uint64_t eight, others
    cdef int count
    while end - at >= 8:
        memcpy(&eight, at, 8)
        eight ^= 0x3030303030303030ULL
        others = ((eight + 0x7676767676767676ULL) | eight) & 0x8080808080808080ULL
        count = trailing_zeros(others) >> 3 if others else 8
        eight = (eight << (32 - 4 * count)) << (32 - 4 * count)
        eight = (eight * 10 + (eight >> 8)) & 0x00FF00FF00FF00FFULL
        eight = (eight * 100 + (eight >> 16)) & 0x0000FFFF0000FFFFULL
        value[0] = value[0] * WHOLE_TENS[count] + <uint32_t>(eight * 10000 + (eight >> 32))
        at += count
        if count < 8:
            return at
    while at < end and 48 <= at[0] <= 57:
        value[0] = value[0] * 10 + at[0] - 48
        at += 1
    return at


cdef double slow_parse(const uint8_t* start, const uint8_t* end) noexcept with gil:
    return float(start[:end - start])


cdef inline const uint8_t* parse_float(const uint8_t* at, const uint8_t* end, float* out) noexcept nogil:
    """Returns the end of the number, or NULL if there is none or it is not finite."""
    cdef const uint8_t* start
    cdef const uint8_t* point
    cdef const uint8_t* mark
    cdef uint64_t digits = 0, exponent = 0, bits
    cdef Py_ssize_t power = 0, count
    cdef int negative
    cdef double value
    if at == end:
        return NULL
    negative = at[0] == 45
    at = start = at + (negative | (at[0] == 43))
    while at < end and 48 <= at[0] <= 57:
        digits = digits * 10 + at[0] - 48
        at += 1
    count = at - start
    if at < end and at[0] == 46:
        point = at + 1
        at = read_digits(point, end, &digits)
        power = point - at
        count -= power
    if not count:
        return NULL
    mark = start
    while count > 19 and mark[0] in (46, 48):  # Leading zeros cannot overflow, so they do not count.
        count -= mark[0] == 48
        mark += 1
    if at < end and at[0] | 32 == 101:
        mark = at + 1 + (at + 1 < end and at[1] in (43, 45))
        point = read_digits(mark, end, &exponent)
        if point == mark or point - mark > 9:
            return NULL
        power += -<Py_ssize_t>exponent if at[1] == 45 else <Py_ssize_t>exponent
        at = point
    value = <double>digits * TENS[RANGE + max(-RANGE, min(power, RANGE))]
    memcpy(&bits, &value, 8)
    # The product is a few double ulps off. That matters only next to a tie between two floats.
    if count > 19 or power < -RANGE or ((bits - 0x0FFFFFF8) & 0x1FFFFFFF) < 16 or (digits and value < 1.2e-38):
        value = slow_parse(start, at)
    out[0] = <float>(value * (1 - 2 * negative))
    return at if isfinite(out[0]) else NULL


cdef inline uint64_t eight_digits(uint64_t value) noexcept nogil:
    """A number under 10 ** 8 as text, with leading zeros."""
    cdef uint64_t high
    value = value // 10000 | (value % 10000) << 32
    high = (value * 10486 >> 20) & 0x0000007F0000007FULL
    value = high | (value - 100 * high) << 16
    high = (value * 103 >> 10) & 0x000F000F000F000FULL
    return (high | (value - 10 * high) << 8) + 0x3030303030303030ULL


cdef inline char* print_digits(uint64_t value, int count, char* out) noexcept nogil:
    """The last `count` of sixteen digits. It writes sixteen bytes."""
    cdef uint64_t text[4]
    text[0], text[1], text[2], text[3] = eight_digits(value // 100000000), eight_digits(value % 100000000), 0, 0
    memcpy(out, <char*>text + 16 - count, 16)
    return out + count


cdef inline char* print_float(float number, char* out) noexcept nogil:
    """The fewest digits that lie safely inside the number's rounding interval. Returns the end."""
    cdef uint32_t bits
    cdef float before
    cdef double value = fabs(number), half, scale
    cdef uint64_t low, high, digits
    cdef int power, count, point
    memcpy(&bits, &number, 4)
    out[0] = 45
    out += bits >> 31
    bits &= 0x7FFFFFFFU
    if not bits:
        memcpy(out, b"0.0", 3)
        return out + 3
    # Scale to ten or eleven digits; 1233 / 4096 is log10(2).
    power = ((max(<int>(bits >> 23), 1) - 127) * 1233 >> 12) - 9 - 7 * (bits < 0x800000)
    scale = TENS[RANGE - power]
    bits -= 1
    memcpy(&before, &bits, 4)
    half = (value - before) * 0.4999999  # The gap to the float below is never wider than that above.
    low, high = <uint64_t><int64_t>((value - half) * scale), <uint64_t><int64_t>((value + half) * scale)
    while low // 10 < high // 10:
        low, high, power = low // 10, high // 10, power + 1
    digits = max(low + 1, min(high, <uint64_t><int64_t>(value * TENS[RANGE - power] + 0.5)))
    count = 1 if digits < 1000000 else 7
    while digits >= WHOLE_TENS[count]:
        count += 1
    point = count + power
    if -4 < point <= 0:
        memcpy(out, b"0.", 2)
        return print_digits(digits, -power, out + 2)
    if 0 < point <= 16:
        if power >= 0:
            out = print_digits(digits * WHOLE_TENS[power], point, out)
            memcpy(out, b".0", 2)
            return out + 2
        return print_with_point(digits, count, point, out)
    out = print_with_point(digits, count, 1, out) if count > 1 else print_digits(digits, 1, out)
    out[0], out[1] = 101, 45 if point < 1 else 43
    return print_digits(abs(point - 1), 2, out + 2)


cdef inline char* print_with_point(uint64_t digits, int count, int point, char* out) noexcept nogil:
    out = print_digits(digits // WHOLE_TENS[count - point], point, out)
    out[0] = 46
    return print_digits(digits, count - point, out + 1)
