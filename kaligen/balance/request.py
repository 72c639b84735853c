"""What the requests of sweep, tune and analyze share."""

from collections.abc import Iterable, Mapping
from typing import Any

from kaligen.engine.seeds import Seed, normal_seed
from kaligen.errors import InputError
from kaligen.formats.flags import Vary
from kaligen.formats.profile import Profile
from kaligen.generate import check_profile
from kaligen.players import Player
from kaligen.version import versions


def describe_request(seed: Seed, players: Iterable[Player], **facts: Any) -> dict[str, Any]:
    """JSON data that is equal for two requests only if their results are."""
    return {
        **facts,
        "seed": normal_seed(seed),
        "players": [player.describe() for player in players],
        "versions": versions(),
    }


def invalid_reason(profile: Profile, settings: Mapping[str, Any] | None = None) -> str | None:
    """Why the profile, with these settings, gives no level; None if it gives levels."""
    try:
        check_profile(profile.with_settings(settings) if settings else profile)
    except InputError as error:
        return getattr(error, "reason", str(error))
    return None


def check_varied(varied: Iterable[Vary], profile: Profile) -> None:
    for vary in varied:
        if vary.key not in profile.settings():
            profile.with_settings({vary.key: vary.high})  # which says what to vary instead
