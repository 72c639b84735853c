"""From a file's bytes to its text, whichever editor saved it."""

import gzip
import io
import os
import stat
import sys
import unicodedata
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache, partial
from pathlib import Path
from typing import BinaryIO, cast

from kaligen.formats.limits import (
    MAX_DOCUMENT_BYTES,
    MAX_LINES,
    MAX_NAME_LENGTH,
    MAX_PACK_BYTES,
    MEGABYTE,
)
from kaligen.formats.problems import FileError, file_error, suggestion
from kaligen.formats.swaps import refuse_half_replaced

GZIP_SUFFIX = ".gz"

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_SAMPLE_BYTES = 1 << 16
_END_OF_FILE_MARK = "\x1a"
_FENCE = "```"  # comes along with text that is copied from Markdown
_LISTENER: ContextVar[Callable[[Path], object] | None] = ContextVar("listener", default=None)


@contextmanager
def on_reading(tell: Callable[[Path], object]) -> Iterator[None]:
    """Within this, `tell` hears of each file just before it is read."""
    token = _LISTENER.set(tell)
    try:
        yield
    finally:
        _LISTENER.reset(token)


def read_text(path: Path, limit: int = MAX_DOCUMENT_BYTES) -> str:
    """The whole file, with every line ending as a newline."""
    with _opened(path, limit) as stream:
        text = _tidied(stream.read(), path, 1)
    if text.startswith(_FENCE) and text.rstrip().endswith(f"\n{_FENCE}"):
        return text[text.index("\n") : text.rindex(_FENCE)]
    return text


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, with their numbers, in constant memory."""
    with _opened(path, MAX_PACK_BYTES) as stream:
        number = 0
        while line := stream.readline(MAX_DOCUMENT_BYTES + 1):
            number += 1
            if number > MAX_LINES:
                raise file_error(path, number, f"more lines than the limit of {MAX_LINES:,}")
            if line == "\n":
                continue
            if len(line) > MAX_DOCUMENT_BYTES:
                raise too_large(path, MAX_DOCUMENT_BYTES, number)
            if (line := _tidied(line, path, number).strip()) and not line.startswith(_FENCE):
                yield number, line


def read_blocks(path: Path) -> Iterator[str]:
    """The text of a file of any size, gzipped or not, in pieces that end where a line does."""
    with _opened(path, sys.maxsize, unzip=path.suffix.lower() == GZIP_SUFFIX) as stream:
        number = 1
        while block := stream.read(MEGABYTE):
            rest = stream.readline(MAX_DOCUMENT_BYTES)
            if len(rest) == MAX_DOCUMENT_BYTES:
                raise too_large(path, MAX_DOCUMENT_BYTES, number + block.count("\n"))
            yield _tidied(block + rest, path, number)
            number += block.count("\n") + 1


def name_from(path: Path) -> str:
    """The default name of a level or a profile, from its file's name."""
    # The file system has its own idea of how accents are composed.
    stem = unicodedata.normalize("NFC", path.stem.encode("utf-8", "replace").decode("utf-8"))
    return stem.strip()[: MAX_NAME_LENGTH - 10] or "unnamed"


def is_file(path: Path) -> bool:
    """As `Path.is_file`, but False, not an exception, for text too long to be a path."""
    return os.path.isfile(path)  # noqa: PTH113


def is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112


def tidy_path(path: Path) -> Path:
    """`configs/../levels` as `levels`, unless a link on the way makes that another place."""
    tidier = Path(os.path.normpath(path))
    return tidier if os.path.realpath(tidier) == os.path.realpath(path) else path


def too_large(file: object, limit: int, line: int | None = None) -> FileError:
    what = "line" if line else "file"
    return file_error(file, line, f"the {what} is larger than the limit of {limit // MEGABYTE} MB")


def missing_file(path: Path) -> FileError:
    try:
        beside = [entry.name for entry in path.parent.iterdir()]
    except (OSError, ValueError):
        beside = []
    hint = suggestion(path.name, beside, likeness=0.85) if len(beside) < 1000 else ""
    return file_error(path, None, f"no such file{hint}")


@contextmanager
def _opened(path: Path, limit: int, *, unzip: bool = False) -> Iterator[io.TextIOWrapper]:
    if tell := _LISTENER.get():
        tell(path)
    refuse_half_replaced(path)
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        raise missing_file(path) from None
    except (OSError, ValueError) as error:
        raise _unreadable(path, error) from None
    if stat.S_ISDIR(status.st_mode):
        raise file_error(path, None, "found a folder; expected a file")
    if status.st_size > limit:
        raise too_large(path, limit)
    try:
        is_pipe = not stat.S_ISREG(status.st_mode)
        with io.BytesIO(_drained(path, status.st_ino)) if is_pipe else path.open("rb") as raw:
            data = cast(BinaryIO, gzip.GzipFile(fileobj=raw)) if unzip else raw
            encoding = _encoding(data, path)
            data.seek(0)
            # Windows-1252 has no character for five bytes, which other code pages use.
            errors = "replace" if encoding == "cp1252" else "strict"
            with io.TextIOWrapper(data, encoding, errors) as stream:
                yield stream
    except (OSError, EOFError, zlib.error) as error:
        raise _unreadable(path, error) from None
    except UnicodeError:
        raise file_error(path, None, "the text is damaged or truncated; save it as UTF-8") from None


@lru_cache(maxsize=8)
def _drained(pipe: Path, _inode: int) -> bytes:
    """A pipe's bytes. They are cached, as we read a file twice: for its kind, then its data."""
    with pipe.open("rb") as file:
        data = file.read(MAX_DOCUMENT_BYTES + 1)
    if len(data) > MAX_DOCUMENT_BYTES:
        raise too_large(pipe, MAX_DOCUMENT_BYTES)
    return data


def _unreadable(path: Path, error: Exception) -> FileError:
    return file_error(path, None, f"cannot be read: {getattr(error, 'strerror', None) or error}")


def _encoding(data: BinaryIO, path: Path) -> str:
    # Plain ASCII says nothing about the encoding, so the sample starts where it ends.
    blocks = iter(partial(data.read, _SAMPLE_BYTES), b"")
    sample = next((block for block in blocks if not block.isascii() or 0 in block), b"")
    if not sample:
        return "utf-8"
    # Imported late, for a quick start. Not charset-normalizer, which misreads some short texts.
    import chardet

    # In a short file, one control character would count as binary data.
    sample = (sample + data.read(MEGABYTE)).replace(_END_OF_FILE_MARK.encode(), b" ")
    found = chardet.detect(sample, include_encodings=_ENCODINGS, compat_names=False)["encoding"]
    if found is None:
        raise file_error(path, None, "found binary data; expected text")
    return found


def _tidied(text: str, path: Path, line: int) -> str:
    if "\0" in text:
        line += text.count("\n", 0, text.index("\0"))
        raise file_error(path, line, "found binary data; expected text")
    if not text.isascii():
        # Joining two files leaves a mark at the start of a line.
        text = text.lstrip("\ufeff").replace("\n\ufeff", "\n")
    return text.removesuffix(_END_OF_FILE_MARK)
