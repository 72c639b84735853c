"""Generating levels: it checks a profile, and then calls the generator's kernels."""

from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import cycle, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kaligen.engine.level import SPAWNS, Level
from kaligen.engine.records import LEVEL_RECORD, LevelRecords, decode_level, encode_rules
from kaligen.engine.seeds import Seed, normal_seed, seed_key
from kaligen.errors import InputError
from kaligen.formats.limits import MAX_LEVELS, MAX_NAME_LENGTH
from kaligen.formats.problems import shown
from kaligen.formats.profile import Profile
from kaligen.generate.blueprint import SHARE_UNIT, Blueprint, has_templates, make_blueprint
from kaligen.generate.feasibility import fullest_boards, some
from kaligen.generate.shapes import shape_table
from kaligen.generate.template import template_records, templates_of
from kaligen.version import GENERATOR_VERSION

LEVELS_PURPOSE = "levels"

_LAST_START = 2**53
# A crowded profile is first put to a trial: building a few of its fullest levels. The trial allows
# far fewer attempts than real levels get, so a profile that passes does not fail on a later seed.
_TRIAL_LEVELS = 16
_TRIAL_ATTEMPTS = 25
_ATTEMPTS = 2000


def check_profile(profile: Profile) -> None:
    """Raise ImpossibleProfileError if the profile can ask for a level that cannot be made."""
    _checked_blueprint(profile)


def unmet_settings(profile: Profile, overrides: Collection[str] = ()) -> Iterator[str]:
    """A sentence for each thing that a sound profile, or a `--set`, asks for and does not get."""
    if profile.board.layout and (sizes := sorted({"board.width", "board.height"} & {*overrides})):
        yield f"{profile.name}: {' and '.join(sizes)} is ignored, since the layout gives the size"
    if profile.board.symmetry == "none":
        return
    fewest, most = profile.targets.count
    counts = _checked_blueprint(profile)[1]["target_counts"][:, fewest : most + 1]
    if (least := int(counts.min())) < fewest:
        yield (
            f"{profile.name}: targets.count asks for at least {fewest}, but the symmetry leaves "
            f"some boards with {least}"
        )
    # A layout may draw more targets than are asked for, which is not the symmetry's doing.
    asked = [max(most, len(layout.targets())) for layout in profile.board.layout] or [most]
    got, before = max(zip(counts.max(axis=1).tolist(), cycle(asked)), key=lambda it: it[0] - it[1])
    if got > before:
        yield (
            f"{profile.name}: board.symmetry = {profile.board.symmetry} turns "
            f"{some(before, 'target')} into {got}, since each needs its image. "
            "That takes more pieces and moves to win"
        )


def generate_records(
    profile: Profile, seed: Seed, start: int, count: int, purpose: str = LEVELS_PURPOSE
) -> LevelRecords:
    """Levels `start` to `start + count - 1`, counting from 0. Purposes never share levels."""
    return _generate(profile, seed, start, count, purpose)[0]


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
    records, chosen = _generate(profile, seed, int(start), count, purpose)
    layouts = [{"layout": name} for name in profile.board.layout.names()]
    return [
        decode_level(
            record,
            name=level_name(profile.name, number),
            theme=profile.theme,
            origin=origin | {"index": number} | (layouts[template] if layouts else {}),
        )
        for number, (record, template) in enumerate(
            zip(records, chosen, strict=True), int(start) + 1
        )
    ]


def level_name(stem: str, number: int, digits: int = 4) -> str:
    ending = f"-{number:0{digits}}"
    return stem[: MAX_NAME_LENGTH - len(ending)] + ending


def _generate(
    profile: Profile, seed: Seed, start: int, count: int, purpose: str
) -> tuple[LevelRecords, NDArray[np.int64]]:
    """The records, and the index of each one's template."""
    blueprint, templates = _checked_blueprint(profile)
    records, chosen = np.zeros(count, LEVEL_RECORD), np.zeros(count, np.int64)
    records["rules"] = encode_rules(profile.rules())
    records["fixed_spawns"] = SPAWNS.encode(profile.spawns)
    key = seed_key(seed, "generate", purpose)
    built = _build(profile, blueprint, templates, key, start, records, chosen)
    if built < count:
        if has_templates(profile):
            raise templates_of(profile)[chosen[built]].crowding()
        raise next(fullest_boards(profile)).crowding()
    return records, chosen


@lru_cache(maxsize=1024)
def _checked_blueprint(profile: Profile) -> tuple[Blueprint, NDArray[np.void]]:
    """The profile's blueprint and the records of its templates, if its levels can be made.

    The checks that only count squares come before the trials, which need the compiled kernels.
    """
    blueprint = make_blueprint(profile)
    if has_templates(profile):
        templates = templates_of(profile)
        records = template_records(templates)
        # The fewest pieces get a trial too, since the layout's own may all be unable to move.
        for template, pieces in product(templates, {*profile.board.pieces}):
            if not _passes_trial(profile, blueprint, template.record, pieces):
                raise template.crowding()
        return blueprint, records
    boards, blank = list(fullest_boards(profile)), template_records([])
    for board in boards:
        board.check()
    for board in boards:
        sized = blueprint.copy()
        sized["width"], sized["height"] = board.width, board.height
        if not board.is_roomy() and not _passes_trial(profile, sized, blank, board.pieces):
            raise board.crowding()
    return blueprint, blank


def _passes_trial(
    profile: Profile, blueprint: Blueprint, template: NDArray[np.void], pieces: int
) -> bool:
    fullest = blueprint.copy()
    for name in ("embellishments", "target_count", "knot_density", "plain_share"):
        fullest[name] = fullest[name].max()
    fullest["pieces"] = pieces
    fullest["most_kinds"] = fullest["most_kinds"].min()
    fullest["six_square_share"] = SHARE_UNIT if profile.targets.six_square_share.high else 0
    records, chosen = np.zeros(_TRIAL_LEVELS, LEVEL_RECORD), np.zeros(_TRIAL_LEVELS, np.int64)
    built = _build(profile, fullest, template, 0, 0, records, chosen, _TRIAL_ATTEMPTS)
    return built == _TRIAL_LEVELS


def _build(
    profile: Profile,
    blueprint: Blueprint,
    templates: NDArray[np.void],
    key: int,
    start: int,
    records: LevelRecords,
    chosen: NDArray[np.int64],
    attempts: int = _ATTEMPTS,
) -> int:
    # Imported late, so that a profile refused by arithmetic does not wait for numba.
    from kaligen.generate.building import build_levels

    shapes, _ = shape_table(profile.targets.shape == "free")
    return build_levels(blueprint, templates, shapes, key, start, attempts, records, chosen)
