# All vector code. baseline.pyx, avx2.pyx and avx512.pyx each compile it for one instruction set.

import numpy as np

from .records import Order, Sharing

from libc.math cimport INFINITY, expf, log, sqrt, sqrtf
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memset

from ..counts.glove_tiles cimport Cell
from ..search.structs cimport *
from ..shared.bits cimport trailing_zeros
from ..shared.rng cimport below, golden_step, random_at, spread_at
from ..shared.simd cimport *
from ..text.lexicon cimport END
from .structs cimport *
from .subsampling cimport Span, Text, fetch_lookups, span_of, subsample, text_of

include "../counts/glove.pxi"
include "../search/compact.pxi"
include "../search/cosines.pxi"
include "../search/search.pxi"
include "architectures.pxi"
include "copies.pxi"
include "gathering.pxi"
include "noise.pxi"
include "objectives.pxi"
include "rows.pxi"
include "shuffling.pxi"
include "step.pxi"
include "sums.pxi"
include "trainer.pxi"
include "variance.pxi"
include "windows.pxi"
