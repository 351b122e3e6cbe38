"""The query API of the switchblas that `switchblas run` has preloaded into this process."""

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager

_PROCESS = ctypes.CDLL(None)
_FATES = ("served", "forwarded", "refused")


class _Statistics(ctypes.Structure):
    _fields_ = [("size", ctypes.c_size_t)] + [
        (name, ctypes.c_uint64)
        for name in (*_FATES, "by_user_table", "agreed", "differed", "unchecked")
    ]


def is_loaded() -> bool:
    return hasattr(_PROCESS, "switchblasGetStatistics")


def _calls_so_far() -> dict[str, int]:
    statistics = _Statistics(ctypes.sizeof(_Statistics))
    if is_loaded() and _PROCESS.switchblasGetStatistics(ctypes.byref(statistics)) != 0:
        raise RuntimeError("switchblasGetStatistics failed")
    return {fate: getattr(statistics, fate) for fate in _FATES}


@contextmanager
def counting_calls() -> Iterator[dict[str, int]]:
    """Yields a dictionary that afterwards holds the block's calls by their fate."""
    calls: dict[str, int] = {}
    before = _calls_so_far()
    yield calls
    calls.update({fate: count - before[fate] for fate, count in _calls_so_far().items()})


@contextmanager
def own_kernels_only() -> Iterator[None]:
    """Runs the block as under SWITCHBLAS_FALLBACK=never."""
    _PROCESS.switchblasSetFallback(1)
    try:
        yield
    finally:
        _PROCESS.switchblasSetFallback(os.environ.get("SWITCHBLAS_FALLBACK", "").lower() == "never")
