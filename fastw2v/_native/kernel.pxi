# All vector code. Each kernel_*.pyx compiles it for one instruction set.

from libc.math cimport expf, log, sqrt
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memset

from .rng cimport below, random_at
from .simd cimport *

include "rows.pxi"
include "step.pxi"
include "noise.pxi"
include "objectives.pxi"
include "windows.pxi"
include "trainer.pxi"
