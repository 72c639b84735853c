"""Recognising changes that come from a built-in profile's new scoring, not from the user."""

from kaligen.formats.profile import PROFILE_NAMES, Profile, builtin_profile
from kaligen.formats.settings import Edits, edits_between


def released_name(builtin: str | None, edits: Edits) -> str | None:
    """A name such as `normal@1`, if these edits are the built-in's own changes since then."""
    if builtin not in PROFILE_NAMES:
        return None
    changes = _changes(builtin)
    # A designer may well change one rule to the built-in's new value, but hardly most of them.
    shared = sum(edits.get(key) == change for key, change in changes.items())
    return f"{builtin}@1" if 2 * shared >= len(changes) else None


def as_released(profile: Profile, builtin: str) -> Profile:
    """The profile with the values that it inherited from `builtin` in the first release."""
    settings = profile.settings()
    changes = _changes(builtin).items()
    return profile.with_settings(
        {key: then for key, (then, now) in changes if settings[key] == now}
    )


def _changes(builtin: str) -> Edits:
    return edits_between(*(builtin_profile(name).settings() for name in (f"{builtin}@1", builtin)))
