"""Writing the engine to its folder."""

from pathlib import Path
from typing import NamedTuple

from kaligen.options import Options
from kaligen.ship.engine.c import c_files
from kaligen.ship.engine.javascript import javascript_files
from kaligen.ship.engine.portable.targets import full_triple
from kaligen.version import ENGINE_VERSION


class WrittenEngine(NamedTuple):
    engine: int
    target: str
    files: list[str]


def write_engine(out: Path, language: str, target: str | None, options: Options) -> WrittenEngine:
    target = "JavaScript" if language == "js" else full_triple(target)
    with options.output() as output:
        folder = output.folder(out, "engine")
        folder.refuse_in_the_way(["README.md"])
        files = javascript_files() if language == "js" else c_files(target)
        folder.write(files)
    return WrittenEngine(ENGINE_VERSION, target, list(files))
