"""For a gate: finding a campaign's plan, its edited pins, and the commands that update it."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from kaligen.balance.campaign.file import load_plan
from kaligen.balance.campaign.folder import recorded_plan
from kaligen.balance.campaign.pins import load_pins
from kaligen.balance.campaign.plan import Plan
from kaligen.balance.campaign.slot_fit import slot_of
from kaligen.engine.level import Level
from kaligen.errors import InputError
from kaligen.formats.kinds import kind_of
from kaligen.formats.level_data import content_hash, is_stale
from kaligen.formats.level_reading import load_levels
from kaligen.formats.quoting import shell_command
from kaligen.formats.replay import read_replays
from kaligen.generate.outdated import files_under, nearby_files
from kaligen.store.campaigns import PACK, REPLAYS
from kaligen.store.recognition import PAGE

_MOST_FILES = 200


def find_plan(folder: Path, base: Path = Path()) -> Path | None:
    """The plan that the folder records.

    Without a record, it is the only plan near the folder or under `base` that has the levels' name
    and number.
    """
    if recorded := recorded_plan(folder):
        return recorded
    levels = load_levels(folder / PACK)
    stems, found = {level.name.rpartition("-")[0] for level in levels}, dict[Path, Path]()
    for path in chain(nearby_files(folder, base), islice(files_under(base), _MOST_FILES)):
        with suppress(InputError, OSError, StopIteration):
            plan = load_plan(path) if kind_of(path) == "plan" else None
            if plan and plan.name in stems and len(plan.slots) == len(levels):
                found.setdefault(path.resolve(), path)
    return found.popitem()[1] if len(found) == 1 else None


def campaign_command(plan: Path | None, folder: Path, *flags: object) -> str:
    """The command that builds the campaign again, with plots only if the folder has them."""
    plots = [] if (folder / PAGE).is_file() else ["--no-plots"]
    return shell_command(["kaligen", "campaign", plan or "PLAN", "--out", folder, *flags, *plots])


def remeasure_command(plan: Path | None, folder: Path) -> str:
    """The command that updates all files after an edit of levels or pins, and keeps each level."""
    return campaign_command(plan, folder, "--remeasure")


def pin_faults(plan: Path, folder: Path) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    """For each level that differs from its pinned file: its name, the fault, and what to run."""
    rebuild = remeasure_command(plan, folder)
    for name, path, saving in _changed_pins(load_plan(plan), folder):
        if saving:
            yield name, f"it was edited in the pack, but not in {path}.", (saving, rebuild)
        else:
            yield name, f"{path} was edited since the campaign was built.", (rebuild,)


def unsaved_pin_edit(plan: Plan, folder: Path) -> str | None:
    """A sentence on an edit that building would lose, since a pinned level comes from its file."""
    for name, path, saving in _changed_pins(plan, folder):
        if saving:
            return (
                f"{name} was edited in {folder / PACK}, but its slot takes it from {path}. "
                f"Make the edit there, or copy it there with: {saving}"
            )
    return None


def _changed_pins(plan: Plan, folder: Path) -> Iterator[tuple[str, Path, str]]:
    """The name and the pinned file of each level that differs from that file.

    If the edit was made in the pack, the third item is the command that copies it to the file.
    """
    if not (plan.pins and (folder / PACK).is_file()):
        return
    in_pack, as_built = {slot_of(level): level for level in load_levels(folder / PACK)}, {}
    with suppress(InputError):
        as_built = {slot_of(each.level): each.level for each in read_replays(folder / REPLAYS)}
    for slot, pinned in load_pins(plan).items():
        level, path = in_pack.get(slot), plan.pins[slot]
        if level and isinstance(path, Path) and _design(level) != _design(pinned):
            built = as_built.get(slot)
            is_edited = _design(built) != _design(level) if built else is_stale(level)
            copy = ["kaligen", "pack", folder / PACK, "--level", level.name, "--out", path]
            yield level.name, path, shell_command([*copy, "--force"]) if is_edited else ""


def _design(level: Level) -> tuple[object, ...]:
    return content_hash(level), level.theme, level.meta, level.ranks, level.needs
