"""Workers on a Dask cluster that shares this machine's file system."""

import logging
import math
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from functools import partial
from importlib.metadata import version
from typing import Any, TypeVar

from ost_transcribe.errors import InputError

try:
    import distributed
except ImportError:
    raise InputError("--scheduler needs Dask: install the extra, ost-transcribe[cluster]") from None

T = TypeVar("T")

_DISTRIBUTION = "ost-transcribe"
_CONNECT_S = 8
_POLL_S = 0.5
_WAIT_FOR_WORKERS_S = 60
_TASKS_PER_THREAD = 2  # one running, and one on its way


class ClusterWorkers(Executor):
    """Only connects out: nothing listens on this machine.

    Each task is tied to one worker, and fails with it. Left to itself, Dask would pass a file that
    kills workers from one to the next.
    """

    def __init__(self, address: str) -> None:
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        self._address = address
        try:
            self._client = distributed.Client(address, timeout=_CONNECT_S, set_as_default=False)
        except (OSError, ValueError):
            raise InputError(f"cannot reach a Dask scheduler at {address}") from None
        self._threads_by_worker: dict[str, int] = {}
        self._tasks_by_worker: defaultdict[str, list[distributed.Future[Any]]] = defaultdict(list)
        self._polled_s, self._last_worker_s = -math.inf, time.monotonic()
        self._check_versions()

    def _check_versions(self) -> None:
        """Refuse at once. Each task also checks the models, and any worker that joins later."""
        ours = version(_DISTRIBUTION)
        for worker, theirs in self._client.run(version, _DISTRIBUTION, on_error="return").items():
            if theirs != ours and not isinstance(theirs, OSError):  # one may just have left
                self._client.close()
                found = f"version {theirs}" if isinstance(theirs, str) else "no version"
                raise InputError(f"the worker {worker} has {found} of {_DISTRIBUTION}, not {ours}")

    def slots(self) -> int:
        """Return how many tasks to keep under way. Workers may come and go."""
        if time.monotonic() > self._polled_s + _POLL_S:
            self._poll()
        return _TASKS_PER_THREAD * max(sum(self._threads_by_worker.values()), 1)

    def _poll(self) -> None:
        try:
            self._threads_by_worker = self._client.nthreads()
        except Exception:  # Dask reports a lost connection in many ways
            raise InputError(
                f"lost the Dask scheduler at {self._address}; run again to resume"
            ) from None
        for gone in self._tasks_by_worker.keys() - self._threads_by_worker.keys():
            self._client.cancel(self._tasks_by_worker.pop(gone))
        self._polled_s = time.monotonic()
        if self._threads_by_worker:
            self._last_worker_s = self._polled_s
        elif self._polled_s > self._last_worker_s + _WAIT_FOR_WORKERS_S:
            raise InputError(f"the scheduler at {self._address} has had no workers for a minute")

    def _least_busy_worker(self) -> str:
        while not self._threads_by_worker:
            time.sleep(_POLL_S)
            self._poll()
        for tasks in self._tasks_by_worker.values():
            tasks[:] = [task for task in tasks if not task.done()]
        threads = self._threads_by_worker
        return min(threads, key=lambda each: len(self._tasks_by_worker[each]) / threads[each])

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        worker = self._least_busy_worker()
        # As one opaque call, so that Dask does not search the arguments for tasks of its own.
        remote = self._client.submit(partial(fn, *args, **kwargs), pure=False, workers=[worker])
        self._tasks_by_worker[worker].append(remote)
        local: Future[T] = Future()

        def settle(_: object) -> None:
            try:
                local.set_result(remote.result())
            except (distributed.KilledWorker, CancelledError):
                local.set_exception(BrokenExecutor())
            except BaseException as error:  # a cancellation is not an Exception
                local.set_exception(error if isinstance(error, Exception) else BrokenExecutor())

        remote.add_done_callback(settle)
        return local

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Leave the cluster running. Closing the client cancels its tasks."""
        self._client.close()
