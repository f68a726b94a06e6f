"""How much of the machine to use."""

import os
from contextlib import AbstractContextManager
from functools import cache

from threadpoolctl import ThreadpoolController


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def single_threaded_blas() -> AbstractContextManager[object]:
    """Keep the matrix products on one thread: they are small, and idle BLAS threads spin."""
    return _controller().limit(limits=1, user_api="blas")


_controller = cache(ThreadpoolController)
