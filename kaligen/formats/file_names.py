"""A name of the user's as the name of a file."""

import os
import re
import sys
from hashlib import sha256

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
