"""How much of the machine to use."""

import math
import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path

from threadpoolctl import ThreadpoolController


def usable_cores() -> int:
    """Return the cores that this process may run on, or fewer if a container's quota is less."""
    if not hasattr(os, "sched_getaffinity"):
        return os.cpu_count() or 1
    quotas = cgroup_quotas(Path("/sys/fs/cgroup"), Path("/proc/self/cgroup"))
    return min([len(os.sched_getaffinity(0)), *map(math.ceil, quotas)])


def cgroup_quotas(mount: Path, membership: Path) -> Iterator[float]:
    """Yield the quota in cores of each control group that the process lies in, or below."""
    for controllers, group in re.findall(r"^\d+:(.*?):(.*)", _text(membership), re.MULTILINE):
        if controllers and "cpu" not in controllers.split(","):
            continue
        own = Path(group.lstrip("/"))
        for folder in (mount / controllers / each for each in (own, *own.parents)):
            names = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
            match [word for name in names for word in _text(folder / name).split()]:
                case [quota_us, period_us] if quota_us.isdecimal():
                    yield int(quota_us) / int(period_us)


def _text(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes())
    except OSError:
        return ""


def single_threaded_blas() -> AbstractContextManager[object]:
    """Keep the matrix products on one thread: they are small, and idle BLAS threads spin."""
    return _controller().limit(limits=1, user_api="blas")


_controller = cache(ThreadpoolController)
