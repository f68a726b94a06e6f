"""Worker processes on this machine, such that one's death costs only the file that it held."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")

_DESCRIPTORS_PER_WORKER = 10
_OTHER_DESCRIPTORS = 32
_MACOS_MOST_DESCRIPTORS = 10_240  # though it states no limit
# Left alone, glibc gives a worker's arrays back after each file, and faults them in for the next.
_KEEPING_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(8 << 20), "MALLOC_TRIM_THRESHOLD_": str(64 << 20)}


class LocalWorkers(Executor):
    """Takes at most `count` tasks at a time.

    A ProcessPoolExecutor fails all its tasks when one process dies, so each has a pool to itself.
    """

    def __init__(self, count: int) -> None:
        self._count = min(count, _most_workers())
        self._last_tasks: dict[ProcessPoolExecutor, Future[Any]] = {}

    def slots(self) -> int:
        return self._count

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        """Give the task to an idle worker, and start one only if there is none."""
        for pool in [pool for pool, task in self._last_tasks.items() if task.done()]:
            try:
                self._last_tasks[pool] = task = pool.submit(fn, *args, **kwargs)
                return task
            except BrokenProcessPool:
                del self._last_tasks[pool]
        pool = _start_pool()
        self._last_tasks[pool] = task = pool.submit(fn, *args, **kwargs)
        return task

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Stop at once. Workers write no files, so nothing is left half done."""
        for pool in self._last_tasks:
            for process in list((pool._processes or {}).values()):
                process.terminate()
            pool.shutdown(wait)


def _most_workers() -> int:
    """Return how many the limit on open files allows, once it is raised as far as it goes."""
    if sys.platform == "win32":
        return sys.maxsize
    import resource

    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        highest = _MACOS_MOST_DESCRIPTORS if hard == resource.RLIM_INFINITY else hard
        resource.setrlimit(resource.RLIMIT_NOFILE, (highest, hard))
    soft, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return max((soft - _OTHER_DESCRIPTORS) // _DESCRIPTORS_PER_WORKER, 1)


def _start_pool() -> ProcessPoolExecutor:
    for name, value in _KEEPING_MEMORY.items():
        os.environ.setdefault(name, value)
    # Forking is unsafe beside threads, and Windows cannot fork.
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _become_worker)


def _become_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
