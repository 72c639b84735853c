"""The SOURCE of `sweep` and `tune`: one profile or one level."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from kaligen.cli.flags import Flags
from kaligen.formats.problems import refusal

if TYPE_CHECKING:
    from kaligen.balance.subject import Subject


class LoadedSubject(NamedTuple):
    subject: "Subject"
    written: "Subject"
    """As it is without `--set`."""
    path: Path
    """The file or folder that it came from."""


def load_subject(spec: str, flags: Flags) -> LoadedSubject:
    from kaligen.formats.kinds import kind_of
    from kaligen.formats.profile import find_profile, load_profile

    path = find_profile(spec)
    # A profile is not asked for a level yet, since the varied settings may be what mends it.
    if not flags.picks and not path.is_dir() and kind_of(path) != "level":
        return LoadedSubject(load_profile(spec, flags.settings), load_profile(spec), path)
    subject, is_generated = _picked(spec, flags)
    if is_generated or not flags.settings:
        return LoadedSubject(subject, subject, path)
    return LoadedSubject(subject, _picked(spec, replace(flags, settings=()))[0], path)


def _picked(spec: str, flags: Flags) -> tuple["Subject", bool]:
    from kaligen.formats.kinds import kind_of

    first, *others = flags.sources([spec], 1, warn=False)
    if others or len(first) > 1:
        if flags.picks:
            raise refusal(f"--level picks more than one level of {spec}; this command takes one")
        if any(source.profile for source in (first, *others)):
            raise refusal(f"{spec} holds several profiles or levels. Name the file of one")
        raise refusal(f"{spec} holds {len(first):,} levels. Pick one with --level, as --level 1")
    is_generated = bool(first.path and first.path.is_file() and kind_of(first.path) != "level")
    return first.profile or first.levels()[0], is_generated
