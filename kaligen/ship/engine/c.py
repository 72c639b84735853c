"""The engine as an object file for C, with its header, an example and a README."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from kaligen.engine.level import MAX_SIDE
from kaligen.engine.stepping import MOST_LEGAL_ACTIONS
from kaligen.ship.engine.building import build
from kaligen.ship.engine.portable.interface import FUNCTIONS, NETWORK, OWN_SEED, STRUCTS
from kaligen.ship.engine.portable.targets import is_windows
from kaligen.ship.engine.templates import render

_TYPES = {"int64": "int64_t", "uint8": "uint8_t", "int8": "char"}


def c_files(triple: str) -> dict[str, str | bytes]:
    name = "kali.obj" if is_windows(triple) else "kali.o"
    header = render(
        "kali.h",
        triple=triple,
        side=MAX_SIDE,
        own_seed=OWN_SEED,
        most_actions=MOST_LEGAL_ACTIONS,
        sizes={name: record.itemsize for name, record in STRUCTS.items()},
        members=lambda struct: "\n".join(_members(STRUCTS[struct])),
        function=_prototype,
    )
    return {
        "kali.h": header,
        name: build(triple),
        "example.c": render("example.c"),
        "README.md": render("c.md", triple=triple, object=name, is_windows=is_windows(triple)),
    }


def _members(record: np.dtype[Any]) -> Iterator[str]:
    for name, (kind, *_) in (record.fields or {}).items():
        if kind.fields:
            yield from (f"    {line}" for line in ("struct {", *_members(kind), f"}} {name};"))
        else:
            lengths = "".join(f"[{length}]" for length in kind.shape)
            yield f"    {_TYPES[kind.base.name]} {name}{lengths};"


def _prototype(name: str) -> str:
    parameters = [
        f"{each.type}{'' if each.is_pointer else ' '}{each.name}"
        for each in FUNCTIONS[name]
        if each != NETWORK
    ]
    return f"int32_t kali_{name}({', '.join(parameters) or 'void'});"
