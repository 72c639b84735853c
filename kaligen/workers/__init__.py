"""Where batches of work run. No result may depend on it."""

from kaligen.workers.local import LocalWorkers, Workers, usable_cores

__all__ = ["LocalWorkers", "Workers", "open_workers", "usable_cores"]


def open_workers(jobs: int | None = None, scheduler: str | None = None) -> Workers:
    """The workers that `--jobs` and `--scheduler` ask for. Use them in a `with` block."""
    return LocalWorkers(jobs or usable_cores())
