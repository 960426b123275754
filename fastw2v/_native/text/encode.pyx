"""Text, token lists and integer arrays to ids. Each call returns its own lexicon, so calls run in parallel."""

import operator
from collections.abc import Mapping

import numpy as np

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.unicode cimport PyUnicode_AsEncodedString
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memchr, memcpy

from ..shared.bits cimport trailing_zeros
from ..shared.buffer cimport Buffer, reserve
from .lexicon cimport END, SIGNED, UNSIGNED, Lexicon, Queue, Table, enqueue, flush, intern_key

cdef extern from "Python.h":
    bint PyUnicode_IS_COMPACT_ASCII(object)
    void* PyUnicode_DATA(object)
    Py_ssize_t PyUnicode_GET_LENGTH(object)

cdef tuple BOOLEANS = (bool, np.bool_)  # As tokens, they would silently become the items 1 and 0.
cdef tuple FLOATS = (float, np.floating)


cdef inline int32_t intern_near_end(Table* table, const uint8_t* key, Py_ssize_t length) except -1 nogil:
    """`intern_key` for a key that may be the last thing in its buffer."""
    cdef uint64_t padded = 0
    cdef Py_ssize_t i
    if length >= 8:
        return intern_key(table, key, length)
    for i in range(length):
        padded |= <uint64_t>key[i] << (8 * i)
    return intern_key(table, <uint8_t*>&padded, length)


cdef inline int32_t intern_inside_object(Table* table, const uint8_t* key, Py_ssize_t length) except -1 nogil:
    """`intern_key` for a key that follows its object's header, so that the bytes before it can be read."""
    cdef uint64_t padded
    cdef Py_ssize_t missing = 8 - min(length, 8)
    memcpy(&padded, key - missing, 8)
    padded = padded >> 4 * missing >> 4 * missing
    return intern_key(table, <const uint8_t*>&padded if missing else key, length)


cdef inline int32_t intern_integer(Table* table, uint64_t value, bint signed) except -1 nogil:
    cdef uint64_t words[2]
    words[0] = value << 8 | (SIGNED if signed or value >> 63 == 0 else UNSIGNED)
    words[1] = value >> 56
    return intern_key(table, <uint8_t*>words, 9)


cdef inline int space_length(const uint8_t* at, Py_ssize_t room) noexcept nogil:
    """The bytes of the white space at `at`, as str.split() knows it, or 0."""
    cdef int code
    if at[0] <= 32:
        return 9 <= at[0] <= 13 or at[0] >= 28
    if at[0] == 0xC2:
        return 2 if room >= 2 and (at[1] == 0x85 or at[1] == 0xA0) else 0
    if 0xE1 <= at[0] <= 0xE3 and room >= 3 and at[1] >> 6 == 2 and at[2] >> 6 == 2:
        code = (at[0] & 15) << 12 | (at[1] & 63) << 6 | (at[2] & 63)
        if 0x2000 <= code <= 0x200A or code in (0x1680, 0x2028, 0x2029, 0x202F, 0x205F, 0x3000):
            return 3
    return 0


cdef inline uint64_t bytes_under(uint64_t eight, uint64_t limit) noexcept nogil:
    """The top bit of each of eight bytes that is under `limit`, which is 128 at most."""
    return ~((eight | 0x8080808080808080ULL) - limit * 0x0101010101010101ULL) & ~eight & 0x8080808080808080ULL


cdef inline uint64_t possible_spaces(const uint8_t* at) noexcept nogil:
    """One bit for each of 64 bytes that could start white space."""
    cdef uint64_t eight, flags, found = 0
    cdef int i
    for i in range(8):
        memcpy(&eight, at + 8 * i, 8)
        flags = bytes_under(eight, 33) | bytes_under(eight ^ 0xC2C2C2C2C2C2C2C2ULL, 1)
        flags |= bytes_under(eight ^ 0xE0E0E0E0E0E0E0E0ULL, 4)
        found |= ((flags * 0x0002040810204081ULL) >> 56) << (8 * i)
    return found


def encode_text(const uint8_t[::1] text, bint any_space=True, bint skip_marks=True):
    """Split UTF-8 on white space, with END for each LF, CRLF or CR. The bytes are not validated.

    Without `any_space`, only a space, a tab and LF are white space. `skip_marks` drops byte order marks.
    """
    cdef Py_ssize_t size = text.shape[0], base = 0, start = 0, stop, count = 0
    cdef Lexicon lexicon = Lexicon(size // 48)
    result = np.empty(size // 4 + 2 * 64, np.int32)
    cdef int32_t[::1] ids = result
    cdef const uint8_t* data = &text[0] if size else NULL
    cdef uint64_t found
    cdef int gap
    cdef Queue queue
    queue.size = 0
    with nogil:
        while base <= size:
            if count + 2 * 64 > ids.shape[0]:  # Grow only when needed: room for the worst case costs page faults.
                flush(&lexicon.table, &queue)
                with gil:
                    ids = result = np.concatenate([result, np.empty_like(result)])
            found = possible_spaces(data + base) if base + 64 <= size else <uint64_t>-1 >> (63 - (size - base))
            while found:
                stop = base + trailing_zeros(found)
                found &= found - 1
                gap = 1 if stop == size or data[stop] == 32 else space_length(data + stop, size - stop)
                if not gap or not (any_space or stop == size or data[stop] in (32, 9, 10)):
                    continue
                # Skip byte order marks. They also appear inside a text, where files were joined.
                while stop - start >= 3 and data[start] == 0xEF and data[start + 1] == 0xBB and data[start + 2] == 0xBF:
                    if not skip_marks:
                        break
                    start += 3
                if stop > start:
                    if start + 8 <= size:
                        enqueue(&lexicon.table, &queue, data + start, stop - start, &ids[count])
                    else:
                        flush(&lexicon.table, &queue)
                        ids[count] = intern_near_end(&lexicon.table, data + start, stop - start)
                    count += 1
                start = stop + gap
                if stop < size and data[stop] < 32:
                    if data[stop] == 13 or (data[stop] == 10 and not (stop and data[stop - 1] == 13)):
                        ids[count] = END
                        count += 1
            base += 64
        flush(&lexicon.table, &queue)
    return lexicon, result[:count]


cdef int32_t intern_object(Table* table, object token) except -1:
    cdef bytes utf8
    cdef int overflow
    cdef int64_t value
    if isinstance(token, str):
        if PyUnicode_IS_COMPACT_ASCII(token):
            return intern_inside_object(table, <uint8_t*>PyUnicode_DATA(token), PyUnicode_GET_LENGTH(token))
        # PyUnicode_AsUTF8 would leave a second copy inside each of the caller's strings.
        utf8 = PyUnicode_AsEncodedString(token, "utf-8", "surrogatepass")
        return intern_inside_object(table, utf8, len(utf8))
    try:
        if type(token) is not int and isinstance(token, BOOLEANS):
            raise TypeError
        token = operator.index(token)
    except TypeError:
        raise TypeError(f"a token must be a string or an integer, not {type(token).__name__}: {token!r:.60}") from None
    value = PyLong_AsLongLongAndOverflow(token, &overflow)
    if overflow and not 0 <= token < 1 << 64:
        raise ValueError(f"the integer token {token} does not fit in 64 bits")
    return intern_integer(table, <uint64_t>token if overflow else <uint64_t>value, not overflow)


cpdef bint is_missing(value):
    """Whether a value stands for no value: None, NaN, pandas' NA or NaT, or NumPy's masked."""
    if isinstance(value, FLOATS):
        return value != value
    return value is None or type(value).__name__ in ("NAType", "NaTType", "MaskedConstant")


cdef object tokens_in(sentence):
    """Check a sentence that is not a list, and give something that iterates quickly over its tokens."""
    if isinstance(sentence, (str, bytes)):
        raise TypeError(
            f"each sentence must be a list of tokens, but one is the string {sentence!r:.60}. "
            "Split it first, as in [line.split() for line in lines], or pass TextColumn({'text': texts}). "
            "If it names a file, there is no such file."
        )
    if isinstance(sentence, np.ndarray):
        return (sentence.compressed() if hasattr(sentence, "compressed") else sentence).tolist()
    iterable = hasattr(sentence, "__iter__") or hasattr(sentence, "__getitem__")
    if isinstance(sentence, (Mapping, np.generic)) or hasattr(sentence, "nnz") or not iterable:
        raise TypeError(f"each sentence must be a list of tokens, not {type(sentence).__name__}: {sentence!r:.60}")
    return sentence


def encode_sentences(sentences, Py_ssize_t enough, bint keep_missing=False):
    """Take sentences from an iterator until they hold `enough` ids. Each is followed by END.

    A missing sentence is skipped, or with `keep_missing` is empty.
    """
    cdef Lexicon lexicon = Lexicon()
    result = np.empty(1024, np.int32)
    cdef int32_t[::1] ids = result
    cdef Py_ssize_t count = 0
    for sentence in sentences:
        if type(sentence) is not list and type(sentence) is not tuple:
            if not is_missing(sentence):
                sentence = tokens_in(sentence)
            elif keep_missing:
                sentence = ()
            else:
                continue
        for token in sentence:
            ids[count] = intern_object(&lexicon.table, token)
            count += 1
            if count == ids.shape[0]:
                ids = result = np.concatenate([result, np.empty_like(result)])
        ids[count] = END
        count += 1
        if count >= enough:
            break
        if count == ids.shape[0]:
            ids = result = np.concatenate([result, np.empty_like(result)])
    return lexicon, result[:count]


def encode_integers(const uint64_t[::1] values, bint signed, const int64_t[::1] ends):
    """Number the values, and put END before each of the rising positions in `ends`."""
    cdef Lexicon lexicon = Lexicon(values.shape[0] // 16)
    result = np.empty(values.shape[0] + ends.shape[0], np.int32)
    cdef int32_t[::1] ids = result
    cdef Py_ssize_t i = 0, sentence = 0
    with nogil:
        while i + sentence < ids.shape[0]:
            if sentence < ends.shape[0] and (ends[sentence] <= i or i == values.shape[0]):
                ids[i + sentence] = END
                sentence += 1
            else:
                ids[i + sentence] = intern_integer(&lexicon.table, values[i], signed)
                i += 1
    return lexicon, result


def encode_strings(const uint8_t[::1] data, const int64_t[::1] starts, const int64_t[::1] ends):
    """`encode_integers` for strings, of which number i lies in `data` from `starts[i]` to `starts[i + 1]`."""
    cdef Py_ssize_t count = starts.shape[0] - 1, i = 0, sentence = 0, length
    cdef Lexicon lexicon = Lexicon(count // 8)
    result = np.empty(count + ends.shape[0], np.int32)
    cdef int32_t[::1] ids = result
    cdef const uint8_t* text = &data[0] if data.shape[0] else NULL
    cdef Queue queue
    queue.size = 0
    with nogil:
        while i + sentence < ids.shape[0]:
            if sentence < ends.shape[0] and (ends[sentence] <= i or i == count):
                ids[i + sentence] = END
                sentence += 1
                continue
            length = starts[i + 1] - starts[i]
            if starts[i] + 8 <= data.shape[0]:
                enqueue(&lexicon.table, &queue, text + starts[i], length, &ids[i + sentence])
            else:
                flush(&lexicon.table, &queue)
                ids[i + sentence] = intern_near_end(&lexicon.table, text + starts[i], length)
            i += 1
        flush(&lexicon.table, &queue)
    return lexicon, result


cdef inline void blank_out(char* text, Py_ssize_t size, int byte) noexcept nogil:
    cdef char* at = <char*>memchr(text, byte, size)
    while at:
        at[0] = 32
        at = <char*>memchr(at, byte, text + size - at)


cdef inline void put_line(char* out, const void* text, Py_ssize_t length) noexcept nogil:
    if length:
        memcpy(out, text, length)
        blank_out(out, length, 10)
        blank_out(out, length, 13)
    out[length] = 10


def join_lines(const uint8_t[::1] data, const int64_t[::1] starts):
    """Make one line of each string, as `encode_strings` takes them. Its own line ends become spaces."""
    cdef Py_ssize_t count = starts.shape[0] - 1, size = starts[count] - starts[0] + count, i, length
    cdef bytes result = PyBytes_FromStringAndSize(NULL, size)
    cdef char* out = PyBytes_AS_STRING(result)
    with nogil:
        for i in range(count):
            length = starts[i + 1] - starts[i]
            put_line(out, &data[starts[i]] if length else NULL, length)
            out += length + 1
    return result


def take_lines(texts, Py_ssize_t enough, const char* errors):
    """Take strings from an iterator until they hold `enough` bytes, and make one line of each, as `join_lines` does.

    A missing text is an empty line. Anything else ends the lines, and is returned in a list, which is otherwise empty.
    """
    cdef Buffer lines = Buffer(NULL, 0, 0)
    cdef bytes utf8
    cdef const char* data
    cdef Py_ssize_t length
    cdef list other = []
    try:
        for text in texts:
            if not isinstance(text, str):
                if not is_missing(text):
                    other.append(text)
                    break
                data, length = "", 0
            elif PyUnicode_IS_COMPACT_ASCII(text):
                data, length = <const char*>PyUnicode_DATA(text), PyUnicode_GET_LENGTH(text)
            else:
                utf8 = PyUnicode_AsEncodedString(text, "utf-8", errors)
                data, length = utf8, len(utf8)
            reserve(&lines, length + 1)
            put_line(lines.data + lines.size, data, length)
            lines.size += length + 1
            if lines.size >= enough:
                break
        return lines.data[:lines.size] if lines.size else b"", other
    finally:
        free(lines.data)


def substitute(const int32_t[::1] ids, const int32_t[::1] sentences):
    """Put the words of sentence i in the place of each id i. END stays, and it also ends each of the `sentences`."""
    cdef const int64_t[::1] ends = np.append(-1, np.flatnonzero(np.asarray(sentences) == END)).astype(np.int64)
    cdef Py_ssize_t i, k, count = 0
    for i in range(ids.shape[0]):
        if not END <= ids[i] < ends.shape[0] - 1:
            raise IndexError(ids[i])
        count += 1 if ids[i] == END else ends[ids[i] + 1] - ends[ids[i]] - 1
    result = np.empty(count, np.int32)
    cdef int32_t[::1] out = result
    count = 0
    with nogil:
        for i in range(ids.shape[0]):
            if ids[i] == END:
                out[count] = END
                count += 1
                continue
            for k in range(ends[ids[i]] + 1, ends[ids[i] + 1]):
                out[count] = sentences[k]
                count += 1
    return result


def tidy_lines(const int32_t[::1] ids, Py_ssize_t run, Py_ssize_t longest, bint join):
    """Drop empty lines, and end a sentence after `longest` words. With `join`, nothing else ends one.

    `run` is the length of the sentence that earlier ids left open. Returns the ids and the new `run`.
    """
    result = np.empty(ids.shape[0] + ids.shape[0] // longest + 1, np.int32)
    cdef int32_t[::1] out = result
    cdef Py_ssize_t i, count = 0
    with nogil:
        for i in range(ids.shape[0]):
            if ids[i] != END:
                out[count] = ids[i]
                count += 1
                run += 1
            if run == longest or (ids[i] == END and run and not join):
                out[count] = END
                count += 1
                run = 0
    return result[:count], run


def decode_sentences(list keys, const int32_t[::1] ids, list sentence):
    """Yield lists of keys. `sentence` holds the start of the first, and is left with that of an unfinished last."""
    cdef Py_ssize_t i
    for i in range(ids.shape[0]):
        if ids[i] == END:
            yield sentence[:]
            del sentence[:]
        else:
            sentence.append(keys[ids[i]])
