"""What the requests of sweep, tune and analyze share."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from kaligen.balance.subject import BOARD_SIDES, Subject, settings_of, with_settings
from kaligen.engine.level import Level
from kaligen.engine.seeds import Seed, normal_seed
from kaligen.errors import InputError
from kaligen.formats.flags import Vary
from kaligen.formats.profile import Profile
from kaligen.formats.settings import WEIGHTS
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


def check_varied(varied: Iterable[Vary], subject: Subject) -> list[Vary]:
    """Refuse what the subject cannot vary. In what it gives, a level's weights are whole."""
    checked = []
    for vary in varied:
        if vary.key not in settings_of(subject):
            with_settings(subject, {vary.key: vary.value(vary.high)})  # which says why not
        if isinstance(subject, Profile) and subject.board.layout and vary.key in BOARD_SIDES:
            raise InputError(f"--vary {vary.key}: the profile's board.layout fixes the size")
        if isinstance(subject, Level) and vary.key.startswith(WEIGHTS):
            if vary.low % 1 or vary.high % 1:
                raise InputError(f"--vary {vary.key}: a level's weights are whole numbers")
            vary = replace(vary, places=0)
        checked.append(vary)
    return checked
