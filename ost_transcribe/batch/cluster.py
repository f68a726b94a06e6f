"""Workers on a Dask cluster that shares this machine's file system."""

import logging
import math
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future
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
_WAIT_FOR_WORKERS_S = 60
_TASKS_PER_THREAD = 2  # one running, and one on its way


class ClusterWorkers(Executor):
    """Only connects out: nothing listens on this machine. Dask reruns a dead worker's tasks."""

    def __init__(self, address: str) -> None:
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        self._address = address
        try:
            self._client = distributed.Client(address, timeout=_CONNECT_S, set_as_default=False)
        except (OSError, ValueError):
            raise InputError(f"cannot reach a Dask scheduler at {address}") from None
        self._thread_count, self._counted_s, self._last_worker_s = 0, -math.inf, time.monotonic()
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
        now_s = time.monotonic()
        if now_s > self._counted_s + 1:
            try:
                self._thread_count, self._counted_s = sum(self._client.nthreads().values()), now_s
            except Exception:  # Dask reports a lost connection in many ways
                raise InputError(
                    f"lost the Dask scheduler at {self._address}; run again to resume"
                ) from None
            if self._thread_count:
                self._last_worker_s = now_s
            elif now_s > self._last_worker_s + _WAIT_FOR_WORKERS_S:
                raise InputError(
                    f"the scheduler at {self._address} has had no workers for a minute"
                )
        return _TASKS_PER_THREAD * max(self._thread_count, 1)

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        # As one opaque call, so that Dask does not search the arguments for tasks of its own.
        remote = self._client.submit(partial(fn, *args, **kwargs), pure=False)
        local: Future[T] = Future()

        def settle(_: object) -> None:
            try:
                local.set_result(remote.result())
            except distributed.KilledWorker:
                local.set_exception(BrokenExecutor())
            except BaseException as error:  # a cancellation is not an Exception
                local.set_exception(error if isinstance(error, Exception) else BrokenExecutor())

        remote.add_done_callback(settle)
        return local

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Leave the cluster running. Closing the client cancels its tasks."""
        self._client.close()
