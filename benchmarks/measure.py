"""Runs a command, and prints its wall seconds, CPU seconds and peak megabytes. For POSIX systems.

It is a small process of its own, since a child's peak memory starts from that of its parent.
"""

import resource
import subprocess
import sys
import time

if __name__ == "__main__":
    started_s = time.perf_counter()
    subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(time.perf_counter() - started_s, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6)
