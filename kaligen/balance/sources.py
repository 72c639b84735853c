"""The source of a question: one profile or level to vary, or one set of levels to measure."""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from kaligen.caller import argument
from kaligen.formats.kinds import kind_of
from kaligen.formats.problems import refusal
from kaligen.formats.profile import Profile, find_profile, load_profile
from kaligen.formats.settings import parse_settings
from kaligen.options import Options
from kaligen.store.campaigns import campaign_folder

if TYPE_CHECKING:
    from kaligen.balance.subject import Subject
    from kaligen.generate.loading import Playable
    from kaligen.generate.sources import Source


class LoadedSubject(NamedTuple):
    subject: "Subject"
    written: "Subject"
    """As it is without the caller's settings."""
    path: Path | None
    """The file or folder that it came from, if any."""


def load_subject(given: "Playable", options: Options) -> LoadedSubject:
    """No level is generated yet, since a profile may be valid only with the varied settings."""
    path = None
    if isinstance(given, str | PathLike):
        spec = given if isinstance(given, str) else Path(given)
        path = find_profile(spec)
        if not options.picks and not path.is_dir() and kind_of(path) != "level":
            return LoadedSubject(load_profile(spec, options.overrides), load_profile(spec), path)
    elif isinstance(given, Profile):
        if not options.picks:
            changes = parse_settings(options.overrides)
            return LoadedSubject(given.with_settings(changes) if changes else given, given, None)
    elif isinstance(given, Iterable):
        given = list(given)  # it may be read twice
    subject, is_generated = _picked(given, options)
    if is_generated or not options.overrides:
        return LoadedSubject(subject, subject, path)
    return LoadedSubject(subject, _picked(given, replace(options, settings=None))[0], path)


def source_text(given: "Playable") -> str:
    """What a message calls a source."""
    return fspath(given) if isinstance(given, str | PathLike) else "the source"


def folder_of_campaign(source: "Source") -> Path | None:
    return None if source.profile or not source.path else campaign_folder(source.path)


def named_by_folder(source: "Source") -> "Source":
    """Every campaign's pack is levels.jsonl, so its folder's name tells more."""
    folder = folder_of_campaign(source)
    return replace(source, name=folder.resolve().name) if folder else source


def _picked(given: "Playable", options: Options) -> tuple["Subject", bool]:
    """The one profile or level, and whether it is a level that a profile has just made."""
    first, *others = options.sources([given], 1, warn=False)
    if others or len(first) > 1:
        text = source_text(given)
        if options.picks:
            raise refusal(f"{argument('level')} picks more than one level of {text}; pick one")
        if any(source.profile for source in (first, *others)):
            raise refusal(f"{text} holds several profiles or levels. Name the file of one")
        raise refusal(
            f"{text} holds {len(first):,} levels. "
            f"Pick one with {argument('level')}, as {argument('level', 1)}"
        )
    is_generated = isinstance(given, Profile) or bool(
        first.path and first.path.is_file() and kind_of(first.path) != "level"
    )
    return first.profile or first.levels()[0], is_generated
