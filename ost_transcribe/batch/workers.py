"""Worker processes on this machine, such that one's death costs only the file that it held."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

T = TypeVar("T")


class LocalWorkers(Executor):
    """Takes at most `count` tasks at a time.

    A ProcessPoolExecutor fails all its tasks when one process dies, so each has a pool to itself.
    """

    def __init__(self, count: int) -> None:
        self._pools = [_start_pool() for _ in range(count)]
        self._tasks: list[Future[Any] | None] = [None] * count

    def slots(self) -> int:
        return len(self._pools)

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        idle = next(index for index, task in enumerate(self._tasks) if task is None or task.done())
        try:
            task = self._pools[idle].submit(fn, *args, **kwargs)
        except BrokenProcessPool:
            self._pools[idle] = _start_pool()
            task = self._pools[idle].submit(fn, *args, **kwargs)
        self._tasks[idle] = task
        return task

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Stop at once. Workers write no files, so nothing is left half done."""
        for pool in self._pools:
            for process in list((pool._processes or {}).values()):
                process.terminate()
            pool.shutdown(wait)


def _start_pool() -> ProcessPoolExecutor:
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
