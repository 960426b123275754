"""The processors and memory that this process may use, inside a container too."""

import math
import os
from pathlib import Path

CGROUP = Path("/sys/fs/cgroup")


def _cgroup_numbers(*names: str) -> list[int]:
    words = [
        word for name in names if os.access(CGROUP / name, os.R_OK) for word in (CGROUP / name).read_text().split()
    ]
    return [int(word) for word in words] if all(word.isdigit() for word in words) else []  # "max" or -1 is no limit.


def usable_cpus() -> int:
    """Count the processors that this process may use.

    Returns
    -------
    int
        The lesser of its affinity and its container's quota.
    """
    # loky counts in the same way, but importing it patches multiprocessing for the whole process.
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quota = _cgroup_numbers("cpu.max", "cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us")
    return min(cpus, math.ceil(quota[0] / quota[1])) if quota else cpus


def memory_limit() -> float:
    """Find how much memory this process may use.

    Returns
    -------
    float
        The bytes of the machine or of the container, whichever has fewer. It is infinite if neither is known.
    """
    # Windows has no sysconf, but it refuses an allocation that it cannot back.
    physical = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") if hasattr(os, "sysconf") else math.inf
    return min([physical, *_cgroup_numbers("memory.max", "memory/memory.limit_in_bytes")])


def require_memory(size: int, what: str, advice: str) -> None:
    """Refuse now what the kernel would otherwise answer later by killing the process.

    Parameters
    ----------
    size
        The bytes that are about to be allocated.
    what
        What they are for, as the start of a sentence.
    advice
        A sentence on how to need less.

    Raises
    ------
    MemoryError
        If they exceed `memory_limit`.
    """
    if size > 1 << 24 and size > (limit := memory_limit()):
        raise MemoryError(f"{what} would take {size / 1e9:,.1f} GB, but there is {limit / 1e9:,.1f} GB. {advice}")
