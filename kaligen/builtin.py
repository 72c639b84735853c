"""Where the profiles and personas that ship with kaligen are."""

from pathlib import Path

from kaligen.version import PACKAGE

PROFILE_NAMES = ("easy", "normal", "hard", "master")


def configs_folder() -> Path:
    """A wheel carries `configs/` inside the package; a checkout has it alongside."""
    packaged = PACKAGE / "configs"
    return packaged if packaged.is_dir() else PACKAGE.parent / "configs"
