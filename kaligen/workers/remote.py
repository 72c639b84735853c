"""The worker's side of a cluster."""

import pickle

from kaligen.version import PACKAGE, __version__, package_hash


def fingerprint() -> str:
    """The version and a hash of the source, since two checkouts can differ under one version."""
    return f"kaligen {__version__} (source {package_hash(PACKAGE, '**/*.py')[:10]})"


def run_pickled(call: bytes) -> bytes:
    function, task = pickle.loads(call)
    return pickle.dumps(function(task), pickle.HIGHEST_PROTOCOL)
