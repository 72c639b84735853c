"""The checked way into the generator's kernels."""

from functools import lru_cache
from typing import Any

import numpy as np

from kaligen.engine.level import SPAWNS, Level
from kaligen.engine.records import LEVEL_RECORD, LevelRecords, decode_level, encode_rules
from kaligen.engine.seeds import Seed, normal_seed, seed_key
from kaligen.errors import InputError
from kaligen.formats.limits import MAX_LEVELS, MAX_NAME_LENGTH
from kaligen.formats.problems import shown
from kaligen.formats.profile import Profile
from kaligen.generate.blueprint import SHARE_UNIT, Blueprint, make_blueprint
from kaligen.generate.feasibility import FullestBoard, fullest_boards
from kaligen.generate.shapes import shape_table
from kaligen.version import GENERATOR_VERSION

LEVELS_PURPOSE = "levels"

_LAST_START = 2**53
# A crowded profile must pass its trial in far fewer attempts than a level is then allowed, so that
# a profile that passes does not fail on some later seed.
_TRIAL_LEVELS = 16
_TRIAL_ATTEMPTS = 25
_ATTEMPTS = 2000


def check_profile(profile: Profile) -> None:
    """Raise ImpossibleProfileError if the profile can ask for a level that cannot be made."""
    _checked_blueprint(profile)


def generate_records(
    profile: Profile, seed: Seed, start: int, count: int, purpose: str = LEVELS_PURPOSE
) -> LevelRecords:
    """Levels `start` to `start + count - 1`, counting from 0. Purposes never share levels."""
    blueprint = _checked_blueprint(profile)
    records = np.zeros(count, LEVEL_RECORD)
    records["rules"] = encode_rules(profile.rules())
    records["fixed_spawns"] = SPAWNS.encode(profile.spawns)
    if not _build(profile, blueprint, seed_key(seed, "generate", purpose), start, records):
        raise next(fullest_boards(profile)).crowding()
    return records


def generate_levels(
    profile: Profile,
    count: int = 100,
    seed: Seed = 0,
    *,
    start: int = 0,
    purpose: str = LEVELS_PURPOSE,
) -> list[Level]:
    """The levels that `kaligen generate` writes for this seed, after skipping `start` of them."""
    if not isinstance(profile, Profile):
        raise InputError(f"expected a profile, as load_profile gives; found {shown(profile)}")
    for name, value, most in (("count", count, MAX_LEVELS), ("start", start, _LAST_START)):
        if not isinstance(value, int | np.integer) or not 0 <= value <= most:
            raise InputError(f"{name}: found {shown(value)}; allowed: a whole number, 0 to {most}")
    origin: dict[str, Any] = {
        "profile": profile.name,
        "settings": profile.settings_hash,
        "seed": normal_seed(seed),
        "index": None,
        "generator": GENERATOR_VERSION,
    }
    if purpose != LEVELS_PURPOSE:
        origin["purpose"] = purpose
    records = generate_records(profile, seed, int(start), count, purpose)
    return [
        decode_level(
            record,
            name=level_name(profile.name, number),
            theme=profile.theme,
            origin=origin | {"index": number},
        )
        for number, record in enumerate(records, int(start) + 1)
    ]


def level_name(stem: str, number: int, digits: int = 4) -> str:
    ending = f"-{number:0{digits}}"
    return stem[: MAX_NAME_LENGTH - len(ending)] + ending


@lru_cache(maxsize=1024)
def _checked_blueprint(profile: Profile) -> Blueprint:
    boards = list(fullest_boards(profile))
    for board in boards:
        board.check()
    blueprint = make_blueprint(profile)
    for board in boards:
        if not board.is_roomy() and not _passes_trial(board, blueprint.copy()):
            raise board.crowding()
    return blueprint


def _passes_trial(board: FullestBoard, blueprint: Blueprint) -> bool:
    for name in ("pieces", "target_count", "knot_density", "plain_share"):
        blueprint[name] = blueprint[name].max()
    blueprint["width"], blueprint["height"] = board.width, board.height
    blueprint["most_kinds"] = blueprint["most_kinds"].min()
    blueprint["six_square_share"] = SHARE_UNIT if board.target_size == 6 else 0
    records = np.zeros(_TRIAL_LEVELS, LEVEL_RECORD)
    return _build(board.profile, blueprint, 0, 0, records, _TRIAL_ATTEMPTS)


def _build(
    profile: Profile,
    blueprint: Blueprint,
    key: int,
    start: int,
    records: LevelRecords,
    attempts: int = _ATTEMPTS,
) -> bool:
    # Imported late, so that a profile refused by arithmetic does not wait for numba.
    from kaligen.generate.building import build_levels

    shapes, _ = shape_table(profile.targets.shape == "free")
    return build_levels(blueprint, shapes, key, start, attempts, records) == len(records)
