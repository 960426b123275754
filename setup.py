"""Builds the native modules. FASTW2V_DEBUG=1 turns on bounds checks."""

import os
import sys
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

NATIVE = Path("fastw2v/_native")
DEBUG = bool(os.environ.get("FASTW2V_DEBUG"))
X86 = any(name in os.environ.get("ARCHFLAGS", sysconfig.get_platform()) for name in ("x86_64", "amd64"))

if sys.platform == "win32":
    COMMON = ["/O2"]
    BUILDS = {"avx2": ["/arch:AVX2"], "avx512": ["/arch:AVX512"]}
    FORCE_INLINE = "__forceinline"
else:
    # No -ffast-math: loading such a library changes the arithmetic of the whole process.
    # The loops that matter are vectorised by hand. The others are too short to gain.
    COMMON = ["-O3", "-g" if DEBUG else "-g0", "-fno-math-errno", "-fno-tree-vectorize"]
    if sys.platform == "linux" and "clang" not in os.environ.get("CC", sysconfig.get_config_var("CC")):
        # GCC would clear the step's sums with memset, which keeps them out of registers.
        COMMON += ["-fno-tree-loop-distribute-patterns", "-fschedule-insns", "-fsched-pressure"]
    AVX2 = ["-mavx2", "-mfma", "-mprfchw"]
    AVX512 = [f"-mavx512{part}" for part in ("f", "dq", "bw", "vl", "vnni")]
    BUILDS = {"avx2": AVX2, "avx512": AVX2 + AVX512}
    FORCE_INLINE = "inline __attribute__((always_inline))"


def extension(source: Path) -> Extension:
    return Extension(
        ".".join(source.with_suffix("").parts),
        [source.as_posix()],
        include_dirs=[(NATIVE / "shared").as_posix()],
        depends=[header.as_posix() for header in (NATIVE / "shared").glob("*.h")],
        # The kernel relies on inlining to turn row counts into constants.
        define_macros=[("CYTHON_INLINE", FORCE_INLINE)] if source.stem in ("baseline", *BUILDS) else [],
        extra_compile_args=COMMON + BUILDS.get(source.stem, []),
    )


setup(
    ext_modules=cythonize(
        [extension(source) for source in sorted(NATIVE.rglob("*.pyx")) if X86 or source.stem not in BUILDS],
        build_dir="build/debug" if DEBUG else "build/release",
        compiler_directives={
            "language_level": 3,
            "boundscheck": DEBUG,
            "initializedcheck": DEBUG,
            "wraparound": False,
            "cdivision": True,
            "auto_pickle": False,
        },
    ),
    options={"build_ext": {"parallel": os.cpu_count(), "force": DEBUG}},
)
