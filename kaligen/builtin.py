"""Where the profiles and personas that ship with kaligen are."""

from pathlib import Path

PROFILE_NAMES = ("easy", "normal", "hard", "master")
PROFILES_VERSION = 1

_PACKAGE = Path(__file__).resolve().parent


def configs_folder() -> Path:
    """A wheel carries `configs/` inside the package; a checkout has it alongside."""
    packaged = _PACKAGE / "configs"
    return packaged if packaged.is_dir() else _PACKAGE.parent / "configs"
