"""The worker's side of a cluster, and how a call travels there."""

import io
import pickle
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from kaligen.version import PACKAGE, __version__, package_hash

_LARGE_BYTES = 1 << 20


def fingerprint() -> str:
    """The version and a hash of the source, since two checkouts can differ under one version."""
    return f"kaligen {__version__} (source {package_hash(PACKAGE)[:10]})"


def packed_call(call: object | None) -> bytes:
    """Bytes that `pickle.loads` turns into the worker's fingerprint and its packed reply.

    `call` is a function and its task, or None to ask only for the fingerprint. Nothing travels as
    bytecode, which would crash another version of Python, and the scheduler needs no kaligen.
    """
    return _packed(_Call(fingerprint(), None if call is None else _packed(call)))


def unpacked_reply(reply: tuple[bytes, list[Any]]) -> Any:
    return pickle.loads(reply[0], buffers=reply[1])


@dataclass(frozen=True)
class _Call:
    wanted: str
    call: bytes | None

    def __reduce__(self) -> tuple[Any, ...]:
        return _answer, (self.wanted, self.call)


def _answer(wanted: str, call: bytes | None) -> tuple[str, tuple[bytes, list[Any]] | None]:
    # Every task checks, because workers may join at any time.
    if call is None or fingerprint() != wanted:
        return fingerprint(), None
    function, task = pickle.loads(call)
    large = []

    def is_small(buffer: pickle.PickleBuffer) -> bool:
        """A large array travels beside the pickle, so that the client need not copy it."""
        if buffer.raw().nbytes < _LARGE_BYTES:
            return True
        large.append(np.frombuffer(buffer.raw(), np.uint8))
        return False

    return wanted, (_packed(function(task), is_small), large)


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """A path's own pickle names a class that another Python or system may lack."""
        return (_path, (value.as_posix(),)) if isinstance(value, Path) else NotImplemented


def _path(text: str) -> Path:
    return Path(text)


def _packed(
    value: object, goes_inside: Callable[[pickle.PickleBuffer], bool] | None = None
) -> bytes:
    stream = io.BytesIO()
    _Pickler(stream, protocol=5, buffer_callback=goes_inside).dump(value)
    return stream.getvalue()
