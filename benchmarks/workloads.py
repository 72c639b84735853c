"""The settings of the three packs in `tests/cases`, for making more levels like them."""

from pathlib import Path

from kaligen.formats.profile import Profile, load_profile

CASES = Path(__file__).resolve().parent.parent / "tests" / "cases"
PLAIN_PROFILE = Path(__file__).with_name("plain.yaml")

# Targets, the share of them with six squares, knots, and spawn rate.
PACKS = {"light": (2, 0, 2, 2), "medium": (3, 1 / 3, 4, 3), "heavy": (4, 1 / 2, 6, 4)}


def profile_like(pack: str, **changes: object) -> Profile:
    """`changes` are settings, with `__` for the dot."""
    targets, share, knots, rate = PACKS[pack]
    settings = {
        "targets.count": targets,
        "targets.six_square_share": share,
        "knots.density": knots / 64,
        "spawn.rate": rate,
        **{key.replace("__", "."): value for key, value in changes.items()},
    }
    return load_profile(PLAIN_PROFILE).with_settings(settings)
