"""A file that a run appends to while it plays, and goes on with when it is resumed."""

import mmap
import os
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np

from kaligen.errors import InputError

# Only a cluster's batches are this large. Linux's page cache would take half of the client's time.
UNCACHED_BYTES = 1 << 23
_BUFFER_BYTES = 1 << 22


class Spool:
    """Writing starts after the first `size` bytes. Any later ones are cut off."""

    def __init__(self, path: Path, size: int = 0) -> None:
        self.path = path
        self.size = size
        if size and (not path.is_file() or path.stat().st_size < size):
            raise InputError(
                f"cannot resume: {path} has lost rows since the run stopped. "
                "Start again with --force in place of --resume"
            )
        # With no buffer, a full disk fails at the write, and not a second time at the close.
        self._file = path.open("r+b" if size else "wb", buffering=0)
        self._file.truncate(size)
        self._file.seek(size)
        self._buffer: memoryview | None = None

    def write(self, data: bytes | memoryview) -> None:
        left = memoryview(data)
        try:
            if len(left) >= UNCACHED_BYTES:
                left = left[self._file.write(left[: -self.size % mmap.PAGESIZE]) :]
                self._write_uncached(left)
                left = memoryview(data)[self._file.tell() - self.size :]
            while left:
                left = left[self._file.write(left) :]
        except OSError as error:
            error.filename = str(self.path)
            raise
        self.size += len(data)

    def _write_uncached(self, data: memoryview) -> None:
        """Write whole pages straight to the disk, as far as the file system takes them."""
        if sys.platform == "linux":
            import fcntl

            self._buffer = self._buffer or _aligned_buffer()
            flags = fcntl.fcntl(self._file, fcntl.F_GETFL)
            # The plain write of the rest reports a real fault, such as a full disk.
            with suppress(OSError):
                fcntl.fcntl(self._file, fcntl.F_SETFL, flags | os.O_DIRECT)
                while size := min(len(data) - len(data) % mmap.PAGESIZE, _BUFFER_BYTES):
                    self._buffer[:size] = data[:size]
                    data = data[self._file.write(self._buffer[:size]) :]
            fcntl.fcntl(self._file, fcntl.F_SETFL, flags)

    def sync(self) -> int:
        """Get all that was written onto the disk, and return its size."""
        os.fsync(self._file.fileno())
        return self.size

    def close(self) -> None:
        self._file.close()


def _aligned_buffer() -> memoryview:
    """O_DIRECT needs memory that starts on a page. NumPy asks for huge ones, which are quicker."""
    room = np.empty(2 * _BUFFER_BYTES, np.uint8)
    return room[-room.ctypes.data % _BUFFER_BYTES :][:_BUFFER_BYTES].data
