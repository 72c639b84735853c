"""The machines that the engine can be built for, each named by an LLVM triple."""

import re

import llvmlite.binding as llvm

from kaligen.caller import argument
from kaligen.errors import InputError
from kaligen.formats.problems import shown

WEB = "wasm32-unknown-unknown"

# Records are laid out for little-endian machines, which these all are.
_PROCESSOR = r"x86_64|i686|aarch64|arm64|armv7a?|wasm32"
_SYSTEM = r"linux|windows|darwin|macosx?|ios|tvos|freebsd|emscripten|wasi"
# LLVM passes over a word that it does not know, and would build for another machine.
_ENVIRONMENT = r"(?:gnu|musl)(?:eabi(?:hf)?)?|android(?:eabi)?[0-9]*|msvc|simulator"
_TRIPLE = re.compile(rf"({_PROCESSOR})(-[a-z0-9]+)?-((?:{_SYSTEM})[0-9.]*)(-(?:{_ENVIRONMENT}))?")
_EXAMPLES = (
    "x86_64-linux-gnu, aarch64-linux-gnu, aarch64-linux-android, x86_64-pc-windows-msvc, "
    "arm64-apple-macos11 or arm64-apple-ios13"
)


def full_triple(target: str | None) -> str:
    """The triple with its vendor, without which LLVM mistakes the system. None is this machine."""
    if target is None:
        # The process's own triple would ask for this very release of macOS.
        target = re.sub(r"darwin[0-9.]*", "macos11", llvm.get_process_triple())
    found = _TRIPLE.fullmatch(target.strip().lower().replace("mingw32", "windows-gnu"))
    if not found:
        raise InputError(
            f"{argument('target')}: {shown(target)} is not a target that the engine can be built "
            f"for. Give a triple such as {_EXAMPLES}"
        )
    processor, vendor, system, environment = found.groups("")
    return f"{processor}{vendor or '-unknown'}-{system}{environment}"


def is_windows(triple: str) -> bool:
    return "-windows" in triple
