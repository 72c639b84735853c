"""Commands as messages suggest them."""

import os
import re
import shlex
import subprocess
from collections.abc import Iterable

from kaligen.formats.problems import printable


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
