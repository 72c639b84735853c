"""Telling that a change comes of a built-in profile that was rescored, and so how to undo it."""

from kaligen.formats.profile import PROFILE_NAMES, Profile, builtin_profile
from kaligen.formats.settings import Edits, edits_between


def released_name(builtin: str | None, edits: Edits) -> str | None:
    """Such as `normal@1`, if these edits come of a built-in profile that changed since release."""
    if builtin not in PROFILE_NAMES:
        return None
    changes = _changes(builtin)
    # A designer may well change one rule to the built-in's new value, but hardly most of them.
    shared = sum(edits.get(key) == change for key, change in changes.items())
    return f"{builtin}@1" if 2 * shared >= len(changes) else None


def as_released(profile: Profile, builtin: str) -> Profile:
    """A profile that extends `builtin`, with the rules that it took from it in the release."""
    settings = profile.settings()
    changes = _changes(builtin).items()
    return profile.with_settings(
        {key: then for key, (then, now) in changes if settings[key] == now}
    )


def _changes(builtin: str) -> Edits:
    return edits_between(*(builtin_profile(name).settings() for name in (f"{builtin}@1", builtin)))
