"""Compiled kernels on disk, filed under a hash of their sources.

It replaces numba's own cache, which misses an edit to a called function in another file, raises
when no folder is writable, and keeps an index that two processes can write at once. It leans on
numba's private parts, so wherever one of them fails, the kernel is compiled without a cache.
"""

import hashlib
import os
import pickle
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np

from kaligen.version import PACKAGE, package_hash

_ENGINE = PACKAGE / "engine"
_DIGEST_BYTES = hashlib.sha256().digest_size


class KernelCache:
    """What a numba dispatcher asks of its cache. One file holds one build of one kernel."""

    def __init__(self, function: Callable[..., Any], fallback: Any) -> None:
        self._fallback = fallback
        self._name = function.__qualname__
        own_package = Path(function.__code__.co_filename).resolve().parent
        self._identity = (function.__module__, package_hash(_ENGINE), package_hash(own_package))

    def load_overload(self, *arguments: Any, **keywords: Any) -> Any:
        with suppress(Exception):
            return self._load(*arguments, **keywords)
        return None

    def save_overload(self, *arguments: Any, **keywords: Any) -> None:
        with suppress(Exception):
            self._save(*arguments, **keywords)

    def __getattr__(self, name: str) -> Any:
        """Anything else that numba asks for is passed on to its own cache, which is empty."""
        return getattr(self._fallback, name)

    def _load(self, signature: Any, context: Any) -> Any:
        name = self._file_name(signature, context.codegen())
        for folder in cache_folders():
            with suppress(OSError):
                stored = (folder / name).read_bytes()
                digest, payload = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
                if hashlib.sha256(payload).digest() == digest:
                    return _rebuilt(context, *pickle.loads(payload))
        return None

    def _save(self, signature: Any, result: Any) -> None:
        from numba.core.serialize import dumps

        if result.library.has_dynamic_globals:
            return
        name = self._file_name(signature, result.codegen)
        payload = dumps(_stored(result))
        for folder in cache_folders():
            with suppress(OSError):
                _write_whole(folder / name, hashlib.sha256(payload).digest() + payload)
                return

    def _file_name(self, signature: Any, codegen: Any) -> str:
        build = (
            self._identity,
            [str(argument) for argument in signature],
            codegen.magic_tuple(),
            (sys.version, numba.__version__, llvmlite.__version__, np.__version__),
            (numba.config.BOUNDSCHECK, int(numba.config.OPT)),
        )
        return f"{self._name}-{hashlib.sha256(repr(build).encode()).hexdigest()[:32]}.kernel"


def _stored(result: Any) -> tuple[tuple[Any, ...], bytes]:
    """What numba needs to run the code, and the LLVM code that only a compiled caller needs."""
    from llvmlite.binding import parse_assembly

    (name, kind, (machine_code, bitcode)), *parts, environments = result._reduce()
    # numba would parse all of the LLVM code, only to learn the names of the functions.
    functions = (result.fndesc.llvm_func_name, result.fndesc.llvm_cpython_wrapper_name)
    names = parse_assembly("\n".join(f'@"{each}" = global i8 0' for each in functions))
    # Loading an environment imports its module, which may be a large part of numba.
    used = tuple(each for each in environments if each.consts)
    return ((name, kind, (machine_code, names.as_bitcode())), *parts, used), bitcode


def _rebuilt(context: Any, parts: tuple[Any, ...], bitcode: bytes) -> Any:
    from llvmlite.binding import parse_bitcode
    from numba.core.compiler import CompileResult

    _name_runtime_functions()
    result = CompileResult._rebuild(context, *parts)
    result.library._get_module_for_linking = cache(partial(parse_bitcode, bitcode))
    return result


@cache
def _name_runtime_functions() -> None:
    """Tell LLVM where the C functions of numba's runtime are.

    Loading needs only this part of `context.refresh()`, which takes half a second in all.
    """
    from llvmlite.binding import add_symbol
    from numba.core.runtime._nrt_python import c_helpers

    for name, address in c_helpers.items():
        add_symbol(name if name.startswith("_") else f"NRT_{name}", address)


def cache_folders() -> Iterator[Path]:
    """The folders to try, the preferred one first. If none is writable, each run compiles anew."""
    for variable in ("KALIGEN_CACHE_DIR", "NUMBA_CACHE_DIR"):
        if chosen := os.environ.get(variable):
            yield Path(chosen)
            return
    yield PACKAGE / "__pycache__" / "kernels"
    import platformdirs

    with suppress(RuntimeError, KeyError):  # no home folder
        yield platformdirs.user_cache_path("kaligen")


def _write_whole(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # `tempfile` is avoided, because on Windows it retries for hours in a folder that an ACL denies.
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
