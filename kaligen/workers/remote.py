"""The worker's side of a cluster."""

import hashlib
import pickle
from functools import cache
from pathlib import Path

from kaligen.version import __version__


@cache
def fingerprint() -> str:
    """The version and a hash of the source, since two checkouts can differ under one version."""
    package = Path(__file__).resolve().parent.parent
    digest = hashlib.sha256()
    for name in sorted(path.relative_to(package).as_posix() for path in package.rglob("*.py")):
        digest.update(name.encode() + (package / name).read_bytes().replace(b"\r\n", b"\n"))
    return f"kaligen {__version__} (source {digest.hexdigest()[:10]})"


def run_pickled(call: bytes) -> bytes:
    function, task = pickle.loads(call)
    return pickle.dumps(function(task), pickle.HIGHEST_PROTOCOL)
