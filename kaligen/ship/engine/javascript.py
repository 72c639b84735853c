"""The engine as one JavaScript module, with its types, its package file and its README."""

import base64
import json
import zlib
from typing import Any

import numpy as np

from kaligen.engine.level import MAX_SEED, MAX_SIDE
from kaligen.engine.playback import SCORED
from kaligen.engine.state import STATUSES
from kaligen.engine.stepping import MOST_LEGAL_ACTIONS
from kaligen.players.network import NETWORK_FILE
from kaligen.ship.engine.building import build
from kaligen.ship.engine.portable.interface import ERRORS, OWN_SEED, SCRATCH_BYTES, STRUCTS
from kaligen.ship.engine.portable.level_keys import UNREAD
from kaligen.ship.engine.portable.targets import WEB
from kaligen.ship.engine.templates import STACK_BYTES, render

_HEADER_BYTES = 8
_CUSTOM_SECTION = 0


def javascript_module() -> str:
    """The text of `kali.mjs`. Its only `export` is its last line, and it has no `</script`."""
    network = np.load(NETWORK_FILE)
    facts = {
        "errors": list(ERRORS),
        "statuses": STATUSES,
        "scored": _scored(),
        "unread": UNREAD,
        "side": MAX_SIDE,
        "maxSeed": MAX_SEED,
        "ownSeed": OWN_SEED,
        "mostActions": MOST_LEGAL_ACTIONS,
        "stack": STACK_BYTES,
        "scratch": SCRATCH_BYTES,
        "weightsPerCount": network[0].size,
        "sizes": {name: record.itemsize for name, record in STRUCTS.items()},
        "game": _offsets(STRUCTS["KaliGame"])["game"],
        "step": _offsets(STRUCTS["KaliStep"]),
    }
    return render(
        "kali.mjs",
        facts=json.dumps(facts, separators=(",", ":")),
        code=_packed(_without_notes(build(WEB))),
        network=_packed(_as_differences(network)),
    )


def javascript_files() -> dict[str, str]:
    return {
        "kali.mjs": javascript_module(),
        "kali.d.mts": render("kali.d.mts", scored=_scored().values()),
        "package.json": render("package.json"),
        "README.md": render("javascript.md"),
    }


def _scored() -> dict[str, str]:
    """Each cause of points, with its name in JavaScript's spelling."""
    return {name: name[0] + name.title().replace("_", "")[1:] for name in SCORED}


def _offsets(record: np.dtype[Any], start: int = 0) -> dict[str, Any]:
    return {
        name: _offsets(kind, start + offset) if kind.fields else start + offset
        for name, (kind, offset, *_) in (record.fields or {}).items()
    }


def _packed(content: bytes) -> str:
    return base64.b64encode(zlib.compress(content, 9)).decode("ascii")


def _as_differences(network: Any) -> bytes:
    """Each weight less the one for the count before, with the sign in the lowest bit.

    The numbers are then small. With all low bytes before all high ones, they pack to half the size.
    """
    changes = np.diff(network, axis=0, prepend=np.int16(0)).ravel()
    return bytes(
        (changes << 1 ^ changes >> 15).astype("<i2").view(np.uint8).reshape(-1, 2).T.tobytes()
    )


def _without_notes(module: bytes) -> bytes:
    """A WebAssembly object without its sections for a linker. It runs as it stands."""
    kept, start = [module[:_HEADER_BYTES]], _HEADER_BYTES
    while start < len(module):
        # A section has its kind, its size in groups of seven bits, and its content.
        last = next(at for at in range(start + 1, len(module)) if module[at] < 0x80)
        size = sum((byte & 0x7F) << 7 * n for n, byte in enumerate(module[start + 1 : last + 1]))
        if module[start] != _CUSTOM_SECTION:
            kept.append(module[start : last + 1 + size])
        start = last + 1 + size
    return b"".join(kept)
