"""A file that a run appends to while it plays, and goes on with when it is resumed."""

import os
from pathlib import Path

from kaligen.errors import InputError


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

    def write(self, data: bytes | memoryview) -> None:
        left = memoryview(data)
        try:
            while left:
                left = left[self._file.write(left) :]
        except OSError as error:
            error.filename = str(self.path)
            raise
        self.size += len(data)

    def sync(self) -> int:
        """Get all that was written onto the disk, and return its size."""
        os.fsync(self._file.fileno())
        return self.size

    def close(self) -> None:
        self._file.close()
