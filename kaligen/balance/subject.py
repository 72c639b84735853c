"""What a sweep or a tuning varies: a profile, whose levels are made afresh, or one level."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, TypeAlias, TypeVar

from kaligen.caller import argument
from kaligen.engine.level import Level
from kaligen.engine.seeds import Seed
from kaligen.errors import InputError
from kaligen.figures import Scope
from kaligen.formats.flags import Vary
from kaligen.formats.level_data import content_hash
from kaligen.formats.level_settings import apply_settings, level_settings
from kaligen.formats.profile import Profile
from kaligen.formats.rules import is_stored
from kaligen.formats.settings import WEIGHTS
from kaligen.generate import check_profile
from kaligen.measure.trials import FreshLevels, Trial
from kaligen.players import Player

Subject: TypeAlias = Profile | Level
AnySubject = TypeVar("AnySubject", bound=Subject)

BOARD_SIDES = ("board.width", "board.height")


def settings_of(subject: Subject) -> dict[str, Any]:
    return level_settings(subject) if isinstance(subject, Level) else subject.settings()


def with_settings(subject: AnySubject, settings: Mapping[str, Any]) -> AnySubject:
    changed: Any
    if isinstance(subject, Level):
        # Setting the chance of an embellishment would rescale the weights, even to no effect.
        own = level_settings(subject)
        changed = apply_settings(subject, {k: v for k, v in settings.items() if own.get(k) != v})
    else:
        changed = subject.with_settings(settings) if settings else subject
    return changed  # type: ignore[no-any-return]


def invalid_reason(subject: Subject, settings: Mapping[str, Any] | None = None) -> str | None:
    """Why the subject, with these settings, gives no level; None if it does."""
    try:
        changed = with_settings(subject, settings or {})
        if isinstance(changed, Profile):
            check_profile(changed)
    except InputError as error:
        return getattr(error, "reason", str(error))
    return None


def scope_of(subject: Subject) -> Scope:
    return "these_levels" if isinstance(subject, Level) else "population"


def trial_on(
    subject: Subject, player: Player, seed: Seed, purpose: str, count: int, games: int = 1
) -> Trial:
    """`games` on each of `count` fresh levels, or as many in all on the one level."""
    if isinstance(subject, Level):
        return Trial([subject], player, seed, purpose, count * games)
    return Trial(FreshLevels(subject, count), player, seed, purpose, games)


def describe_subject(subject: Subject) -> dict[str, Any]:
    """JSON data that differs whenever its games do."""
    if isinstance(subject, Profile):
        return {"profile": subject.name, "settings": subject.stored_settings()}
    settings = {key: it for key, it in level_settings(subject).items() if is_stored(key, it)}
    return {"level": subject.name, "content": content_hash(subject), "settings": settings}


def check_varied(varied: Iterable[Vary], subject: Subject) -> list[Vary]:
    """Refuse settings that the subject cannot vary. A level's weights then vary in whole steps."""
    checked = []
    for vary in varied:
        if vary.key not in settings_of(subject):
            with_settings(subject, {vary.key: vary.value(vary.high)})  # its error says why
        if isinstance(subject, Profile) and subject.board.layout and vary.key in BOARD_SIDES:
            raise InputError(
                f"{argument('vary')} {vary.key}: the profile's board.layout fixes the size"
            )
        if isinstance(subject, Level) and vary.key.startswith(WEIGHTS):
            if vary.low % 1 or vary.high % 1:
                raise InputError(
                    f"{argument('vary')} {vary.key}: a level's weights are whole numbers"
                )
            vary = replace(vary, places=0)
        checked.append(vary)
    return checked
