"""Handing freed memory back to the system, for other processes to use."""

import ctypes
import gc
import sys


def release_memory() -> None:
    """Allocators keep what was freed, in case this process wants it again."""
    gc.collect()
    if arrow := sys.modules.get("pyarrow"):
        arrow.default_memory_pool().release_unused()
    # Only glibc has this call.
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
