"""The checks of `validate` that take more than reading a file."""

from pathlib import Path

from kaligen.balance.calibrate.file import read_attempts
from kaligen.balance.gate.file import load_gate
from kaligen.engine.level import Level
from kaligen.formats.problems import FileError, FileProblem
from kaligen.formats.profile import load_profile
from kaligen.store.manifest import RUN_MANIFEST, matches, read_manifest
from kaligen.validation import Checks


def _check_profile(path: Path) -> None:
    profile = load_profile(path)
    # Only now, so that a typo is reported without loading the compiled engine.
    from kaligen.generate import check_profile

    check_profile(profile)


def _check_run(manifest: Path, only: str | None = None) -> None:
    """A run can be reported on again, and its files are as it wrote them."""

    from kaligen.simulate.stored_run import load_run

    folder = manifest.parent
    listed = read_manifest(manifest)
    load_run(folder)
    message = "missing, or changed since the run wrote it"
    if problems := [
        FileProblem(str(folder / name), None, (), message, failed_check=True)
        for name, checksum in listed.items()
        if only in (None, name) and not matches(folder / name, checksum)
    ]:
        raise FileError(problems)


def _check_table(path: Path) -> None:

    if path.name in read_manifest(manifest := path.with_name(RUN_MANIFEST)):
        _check_run(manifest, only=path.name)
    else:
        read_attempts(path)


def _check_gate(path: Path) -> None:
    gate = load_gate(path)
    from kaligen.balance.gate.request import set_up

    set_up(gate)


def check_needs(level: Level) -> list[str]:
    if not level.needs:
        return []
    from kaligen.solve.needs import unproved_needs

    return unproved_needs(level)


CHECKS: Checks = {
    "gate": _check_gate,
    "profile": _check_profile,
    "manifest": _check_run,
    "table": _check_table,
}
