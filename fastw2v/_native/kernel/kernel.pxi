# All vector code. Each kernel_*.pyx compiles it for one instruction set.

import numpy as np

from libc.math cimport INFINITY, expf, log, sqrt, sqrtf
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memset

from ..shared.bits cimport trailing_zeros
from ..counts.glove_tiles cimport Cell
from ..shared.rng cimport below, random_at
from ..shared.simd cimport *

include "rows.pxi"
include "step.pxi"
include "copies.pxi"
include "noise.pxi"
include "objectives.pxi"
include "subsampling.pxi"
include "windows.pxi"
include "trainer.pxi"
include "../search/cosines.pxi"
include "../search/compact.pxi"
include "../search/search.pxi"
include "sums.pxi"
include "../counts/glove.pxi"
