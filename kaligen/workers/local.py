"""Batches on this machine's threads. The kernels release the GIL."""

import os
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from multiprocessing.pool import AsyncResult, ThreadPool
from typing import Self, TypeVar

Task = TypeVar("Task")
Reply = TypeVar("Reply")

# Tasks queued for each core: enough that one slow task does not leave the other cores idle.
TASKS_PER_CORE = 3


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Workers(ABC):
    cores = 1
    """How many tasks run at once."""
    task_seconds = 0.25
    """How long a task should take, for the cost of handing it over not to matter."""
    task_rows = 1 << 15
    """The most rows of a table that a task may give. They wait for their turn in memory."""

    def shortest_task(self, seconds: float) -> float:
        """In a job of that many seconds on one core, the time below which cutting does not pay."""
        return 0.05 * self.task_seconds

    @abstractmethod
    def map(
        self,
        function: Callable[[Task], Reply],
        tasks: Iterable[Task],
        per_core: int = TASKS_PER_CORE,
    ) -> Iterator[Reply]:
        """Results in the order of the tasks, of which `per_core` for each core are in flight.

        `function` must be importable and the tasks picklable, so that a cluster can run them.
        """

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class LocalWorkers(Workers):
    # The pool's threads are daemons, so Ctrl-C never waits for a kernel to return.
    def __init__(self, jobs: int) -> None:
        self._pool = ThreadPool(jobs)
        self.cores = jobs

    def map(
        self,
        function: Callable[[Task], Reply],
        tasks: Iterable[Task],
        per_core: int = TASKS_PER_CORE,
    ) -> Iterator[Reply]:
        pending: deque[AsyncResult[Reply]] = deque()
        wanted = True

        def run(task: Task) -> Reply:
            if not wanted:
                raise CancelledError
            return function(task)

        try:
            for task in tasks:
                pending.append(self._pool.apply_async(run, (task,)))
                if len(pending) >= per_core * self.cores:
                    yield _wait_for(pending.popleft())
            while pending:
                yield _wait_for(pending.popleft())
        finally:
            # A caller that stops early must not leave its queue in the way of the next.
            wanted = False

    def close(self) -> None:
        self._pool.terminate()


def _wait_for(result: AsyncResult[Reply]) -> Reply:
    # On Windows, Ctrl-C cannot break a wait that has no timeout.
    while not result.ready():
        result.wait(0.2)
    return result.get()
