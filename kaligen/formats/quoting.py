"""A user's text as the name of a file, or as a word of a command."""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterable
from hashlib import sha256

from kaligen.formats.problems import printable

_LONGEST_STEM = 120  # bytes; most file systems allow 255
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def safe_file_name(name: str) -> str:
    """A name as one part of a path on any system. One that had to change ends in its hash."""
    safe = re.sub(r'[<>:"/\\|?*]', "_", "".join(c if c.isprintable() else "_" for c in name))
    safe = safe.encode("utf-8")[:_LONGEST_STEM].decode("utf-8", "ignore").strip(". ").lstrip("-")
    safe = os.fsdecode(safe.encode(sys.getfilesystemencoding(), "ignore"))
    if not safe or safe.startswith(".") or _DEVICE.match(safe):
        safe = f"_{safe}"
    return name if safe == name else f"{safe}-{name_hash(name)}"


def name_hash(name: str) -> str:
    return sha256(name.encode("utf-8", "backslashreplace")).hexdigest()[:8]


def shell_command(arguments: Iterable[object]) -> str:
    """A command that the user can paste into this system's shell."""
    return " ".join(_shell_word(str(argument)) for argument in arguments)


def _shell_word(word: str) -> str:
    if os.name == "nt":
        quoted = subprocess.list2cmdline([word])
        is_bare = not quoted.startswith('"') and re.search(r"[&|<>^(),;]", word)
        return printable(f'"{quoted}"' if is_bare else quoted)
    if word.isprintable():
        return shlex.quote(word)
    escaped = (
        chr(b) if 32 <= b < 127 and b not in b"'\\" else f"\\x{b:02x}" for b in os.fsencode(word)
    )
    return f"$'{''.join(escaped)}'"
