"""Batches on a Dask cluster. Tasks carry all their inputs, so workers need no shared disk."""

import logging
import math
import multiprocessing
import pickle
import time
import uuid
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from multiprocessing.pool import ThreadPool
from typing import Any

import distributed

from kaligen.caller import argument
from kaligen.errors import KaligenError
from kaligen.workers.local import TASKS_PER_CORE, Reply, Task, Workers
from kaligen.workers.remote import fingerprint, packed_call, unpacked_reply

CONNECT_SECONDS = 5
FIRST_WORKER_SECONDS = 10
LOST_WORKERS_SECONDS = 30
ANSWER_SECONDS = 30
POLL_SECONDS = 0.5
# How often the workers are counted while they have work.
COUNT_SECONDS = 10
# The client and the scheduler each spend less than this on a task, and take tasks one at a time.
HANDOVER_SECONDS = 0.01

_NO_KALIGEN = "no kaligen, or an older one"


class ClusterError(KaligenError):
    """The cluster cannot do the work."""


def task_seconds_for(cores: int) -> float:
    """Within limits, so long that handing out tasks takes under a quarter of the client's time."""
    return min(max(4 * HANDOVER_SECONDS * cores, 0.75), 30)


class ClusterWorkers(Workers):
    task_seconds = task_seconds_for(1)
    task_rows = 1 << 18

    def __init__(self, address: str, jobs: int | None = None) -> None:
        self._address = address
        self._jobs = jobs
        self._client = _connect(address)
        try:
            self._wait_for_workers(FIRST_WORKER_SECONDS, "has no workers")
            self._refuse_other_dask()
            for worker, answer in self._ask(self._survey).items():
                if _lacks_kaligen(answer):
                    self._refuse_other(_NO_KALIGEN, f"the worker {worker}")
                elif not isinstance(answer, BaseException):  # one that dies is no reason to stop
                    self._refuse_other(answer[0], f"the worker {worker}")
        except BaseException:
            self.close()
            raise

    def shortest_task(self, seconds: float) -> float:
        # A job of n tasks takes about n * handover + seconds / n, which is least at this length.
        best = math.sqrt(seconds * HANDOVER_SECONDS)
        return max(min(best, HANDOVER_SECONDS * self.cores), 4 * HANDOVER_SECONDS)

    def map(
        self,
        function: Callable[[Task], Reply],
        tasks: Iterable[Task],
        per_core: int = TASKS_PER_CORE,
    ) -> Iterator[Reply]:
        pending: deque[Any] = deque()
        for task in tasks:
            pending.append(self._submit(packed_call((function, task))))
            while len(pending) >= (self._jobs or per_core * self.cores):
                yield self._result(pending.popleft())
        while pending:
            yield self._result(pending.popleft())

    def close(self) -> None:
        with suppress(OSError):
            self._client.close(timeout=1)

    def _submit(self, call: bytes) -> Any:
        # A key of its own keeps Dask from merging equal calls, and from hashing them.
        key = f"kaligen-{uuid.uuid4().hex}"
        if self._client.status != "running":
            raise self._lost()
        return self._client.submit(pickle.loads, call, key=key)

    def _result(self, future: Any) -> Any:
        while True:
            if time.monotonic() > self._counted + COUNT_SECONDS:
                self._wait_for_workers(LOST_WORKERS_SECONDS, "has lost all its workers")
            try:
                if not future.done():
                    future.exception(timeout=COUNT_SECONDS)
                # A result can die with its worker, and Dask would then wait for ever for another.
                found, result = self._call(partial(self._client.gather, future))
            except TimeoutError:
                continue
            except KaligenError as error:
                error.add_note(
                    "This happened on a worker of the cluster. Each worker needs its own copy of "
                    "a player that you wrote."
                )
                raise
            except distributed.KilledWorker:
                raise ClusterError(
                    f"workers of {self._address} keep dying on one batch; see their logs"
                ) from None
            except (CancelledError, distributed.comm.CommClosedError):
                raise self._lost() from None
            except (ImportError, AttributeError) as error:
                if _lacks_kaligen(error):
                    self._refuse_other(_NO_KALIGEN, "a worker that joined")
                raise
            else:
                self._refuse_other(found, "a worker that joined")
                return unpacked_reply(result)

    def _wait_for_workers(self, seconds: float, complaint: str) -> None:
        deadline = time.monotonic() + seconds
        while not (cores := sum(self._ask(self._client.nthreads).values())):
            if time.monotonic() > deadline:
                raise ClusterError(
                    f"the Dask scheduler at {self._address} {complaint}. "
                    f"Start one with: dask worker {self._address}"
                )
            time.sleep(POLL_SECONDS)
        self._counted = time.monotonic()
        if (cores := min(cores, self._jobs or cores)) != self.cores:
            self.cores, self.task_seconds = cores, task_seconds_for(cores)

    def _survey(self, **options: Any) -> Any:
        return self._client.run(pickle.loads, packed_call(None), on_error="return", **options)

    def _refuse_other_dask(self) -> None:
        """Different releases of Dask cannot be relied on to understand each other."""
        versions = self._ask(self._versions)
        workers = {f"the worker {name}": each for name, each in versions["workers"].items()}
        for who, each in {"the scheduler": versions["scheduler"], **workers}.items():
            ours = versions["client"]["packages"]["distributed"]
            if (theirs := each.get("packages", {}).get("distributed", ours)) != ours:
                raise ClusterError(
                    f"{who} has Dask {theirs}, and this machine has {ours}. Install the same "
                    "dask[distributed] everywhere, and restart them"
                )

    def _versions(self, asynchronous: bool) -> Any:
        return self._client.get_versions()

    def _ask(self, question: Callable[..., Any]) -> Any:
        if self._client.status != "running":
            raise self._lost()
        try:
            return self._call(question)
        except (OSError, CancelledError, RuntimeError):
            raise self._lost() from None

    def _call(self, method: Callable[..., Any]) -> Any:
        """Call a method of the client, with a time limit."""

        async def answer() -> Any:
            return await method(asynchronous=True)

        return self._client.sync(answer, callback_timeout=ANSWER_SECONDS)

    def _refuse_other(self, found: str, worker: str) -> None:
        if found != fingerprint():
            raise ClusterError(
                f"{worker} has {found}, and this machine has {fingerprint()}, so their results "
                "could differ. Install the same kaligen on every worker, and restart them"
            )

    def _lost(self) -> ClusterError:
        return ClusterError(f"the Dask scheduler at {self._address} has stopped answering")


def _lacks_kaligen(error: object) -> bool:
    """Whether a worker could not even find the function that checks its kaligen."""
    missing = ("No module named 'kaligen", "'_answer'")
    is_lookup = isinstance(error, ImportError | AttributeError)
    return is_lookup and any(text in str(error) for text in missing)


def _connect(address: str) -> Any:
    if not address.strip():
        # Dask would take this as a wish for a new cluster on this machine.
        raise ClusterError(
            f"{argument('scheduler')} is empty; give an address such as tcp://10.0.0.5:8786"
        )
    # Dask's log of retries and tracebacks would bury kaligen's own error message.
    logging.getLogger("distributed").setLevel(logging.CRITICAL + 1)
    warnings.filterwarnings("ignore", "Sending large graph", UserWarning)
    warnings.filterwarnings("ignore", category=distributed.versions.VersionMismatchWarning)
    options = {"timeout": CONNECT_SECONDS, "set_as_default": False}
    try:
        # Dask's own timeout misses a port that accepts the call and then says nothing.
        with ThreadPool(1) as thread:
            return thread.apply_async(distributed.Client, [address], options).get(
                2 * CONNECT_SECONDS
            )
    except (ValueError, TypeError) as error:
        raise ClusterError(
            f"cannot use {address!r} as a Dask scheduler's address, such as tcp://10.0.0.5:8786: "
            f"{error}"
        ) from None
    except (OSError, RuntimeError, multiprocessing.TimeoutError):
        raise ClusterError(
            f"cannot reach a Dask scheduler at {address}. "
            "Check the address, and that `dask scheduler` runs there"
        ) from None
