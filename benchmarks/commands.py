"""Run a kaligen command as a user would, and take its time and memory."""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

ROOT = Path(__file__).resolve().parent.parent


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def cost_of(*arguments, cwd, code=ROOT, cache=None):
    """Start-up is included. Memory is the most that was resident, looked at 50 times a second.

    `code` is the folder that holds the package, and `cache` one for its compiled kernels.
    """
    chosen = {"PYTHONPATH": str(code)} | ({"KALIGEN_CACHE_DIR": str(cache)} if cache else {})
    began, cpu, memory = time.perf_counter(), 0, 0
    process = subprocess.Popen(
        [sys.executable, "-m", "kaligen", *map(str, arguments)],
        cwd=cwd,
        env={**os.environ, **chosen},
        stdout=subprocess.DEVNULL,
    )
    watched = psutil.Process(process.pid)
    # A thread waits for the end, so that the time is not rounded up to the next look.
    waiting = threading.Thread(target=process.wait)
    waiting.start()
    while waiting.is_alive():
        with suppress(psutil.NoSuchProcess):
            cpu, memory = sum(watched.cpu_times()[:2]), max(memory, watched.memory_info().rss)
        waiting.join(0.02)
    if process.returncode:
        sys.exit(f"kaligen {arguments[0]} failed")
    return Cost(time.perf_counter() - began, cpu, memory / 1e6)
