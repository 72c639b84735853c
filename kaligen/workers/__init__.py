"""Where batches of work run. No result may depend on it."""

from importlib.util import find_spec

from kaligen.caller import argument
from kaligen.errors import InputError
from kaligen.workers.local import LocalWorkers, Workers, usable_cores

__all__ = ["LocalWorkers", "Workers", "open_workers", "usable_cores"]


def open_workers(jobs: int | None = None, scheduler: str | None = None) -> Workers:
    """Threads, or the Dask cluster at `scheduler`. Use them in a `with` block."""
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs is {jobs}; give 1 or more")
    if scheduler is None:
        return LocalWorkers(jobs or usable_cores())
    if find_spec("distributed") is None:
        raise InputError(
            f"{argument('scheduler')} needs Dask, which is not installed: install kaligen with its "
            "extra, as kaligen[cluster]"
        )
    from kaligen.workers.cluster import ClusterWorkers

    return ClusterWorkers(scheduler, jobs)
