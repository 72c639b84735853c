"""A real `dask scheduler` and `dask worker` processes on 127.0.0.1, for benchmarks and tests."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def wait_until(found, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := found()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {found}")
        time.sleep(0.02)
    return value


def timed(function, task):
    """A task's reply, and the CPU time that it took."""
    began = time.thread_time()
    return function(task), time.thread_time() - began


class Cluster:
    def __init__(self, folder):
        self._folder = folder
        self._processes = []
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", "address.json")

    def __enter__(self):
        try:
            self.address = wait_until(self._read_address)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for process in self._processes:
            process.kill()
            process.wait()

    def add_workers(self, count, python_path=ROOT):
        """Start workers of one thread each, and wait until they have joined."""
        options = ["--nthreads", "1", "--no-nanny", "--local-directory", "."]
        workers = [
            self._start("worker", self.address, *options, python_path=python_path)
            for _ in range(count)
        ]
        wait_until(lambda: all(b"Registered to" in each.log.read_bytes() for each in workers))
        return workers

    def _read_address(self):
        with suppress(OSError, ValueError):
            return json.loads((self._folder / "address.json").read_bytes())["address"]

    def _start(self, *arguments, python_path=ROOT):
        log = self._folder / f"{arguments[0]}-{len(self._processes)}.log"
        with log.open("wb") as output:
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *arguments, *_LOOPBACK],
                cwd=self._folder,
                env={**os.environ, "PYTHONPATH": str(python_path)},
                stdout=output,
                stderr=output,
            )
        process.log = log
        self._processes.append(process)
        return process
