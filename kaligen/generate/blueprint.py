"""A profile in whole numbers, which mean the same on every platform."""

from fractions import Fraction
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from kaligen.engine.level import KINDS
from kaligen.engine.setting_types import RATE_UNIT
from kaligen.formats.profile import Profile
from kaligen.formats.rules import whole_weights
from kaligen.formats.values import Span
from kaligen.generate.shapes import FLIPS, shape_table

SHARE_UNIT = 1_000_000_000

_RANGES = (
    "width",
    "height",
    "pieces",
    "target_count",
    "six_square_share",
    "most_kinds",
    "knot_density",
    "plain_share",
    "spawn_rate",
    "embellishments",
)
BLUEPRINT_RECORD = np.dtype(
    [
        *((name, "i8", (2,)) for name in _RANGES),
        ("weights", "i8", (len(KINDS),)),
        ("kinds", "i8"),  # the set of kinds in play
        ("four_square_shapes", "i8"),
        ("knots_on_targets", "?"),
        ("has_templates", "?"),
        ("has_layouts", "?"),
        ("either_size", "?"),  # whether targets of four and of six squares are both allowed
        ("flips", "i8"),
        ("spacing", "i8"),
    ],
    align=True,
)

Blueprint: TypeAlias = NDArray[np.void]
"""An array of one BLUEPRINT_RECORD."""


def make_blueprint(profile: Profile) -> Blueprint:
    board, targets, knots = profile.board, profile.targets, profile.knots
    weights = kind_weights(profile)
    record = (
        board.width,
        board.height,
        board.pieces,
        targets.count,
        _in_units(targets.six_square_share, SHARE_UNIT),
        targets.kinds,
        _in_units(knots.density, SHARE_UNIT),
        _in_units(knots.plain_share, SHARE_UNIT),
        _in_units(profile.spawn.rate, RATE_UNIT),
        board.embellishments,
        weights,
        sum(1 << kind for kind, weight in enumerate(weights) if weight),
        shape_table(targets.shape == "free")[1],
        knots.on_targets,
        has_templates(profile),
        bool(board.layout),
        len(target_sizes(profile)) > 1,
        sum(1 << flip for flip in FLIPS[board.symmetry]),
        targets.spacing,
    )
    return np.array([record], BLUEPRINT_RECORD)


def has_templates(profile: Profile) -> bool:
    """Whether a layout, a symmetry or a spacing limits where targets and knots may lie."""
    return bool(profile.board.layout or FLIPS[profile.board.symmetry] or profile.targets.spacing)


def target_sizes(profile: Profile) -> tuple[int, ...]:
    """The sizes that its targets may have, smallest first."""
    share = profile.targets.six_square_share
    return tuple(size for size, allowed in ((4, share.low < 1), (6, share.high > 0)) if allowed)


def kind_weights(profile: Profile) -> tuple[int, ...]:
    """The weights of the starting pieces. Where only embellishments spawn, they may all be 0."""
    weights = whole_weights([weight for _, weight in profile.spawn.weights], 0)[: len(KINDS)]
    return weights if any(weights) else (1,) * len(KINDS)


def most_knots(profile: Profile, area: int) -> int:
    _, density = _in_units(profile.knots.density, SHARE_UNIT)
    return (density * area + SHARE_UNIT // 2) // SHARE_UNIT


def _in_units(span: Span[float], unit: int) -> tuple[int, int]:
    low, high = (round(Fraction(str(end)) * unit) for end in span)
    return low, high
