"""Where the built-in profiles, players and layouts are kept."""

from pathlib import Path

from kaligen.version import PACKAGE


def configs_folder() -> Path:
    """A wheel carries `configs/` inside the package; a checkout has it alongside."""
    packaged = PACKAGE / "configs"
    return packaged if packaged.is_dir() else PACKAGE.parent / "configs"
