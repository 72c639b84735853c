"""Level files: all that other packages need of them."""

from kaligen.formats.kinds import FileKind
from kaligen.formats.level_data import content_hash, is_stale, level_to_data
from kaligen.formats.level_model import LevelFile
from kaligen.formats.level_reading import LevelNames, level_from_data, load_levels
from kaligen.formats.level_settings import apply_settings
from kaligen.formats.level_writing import (
    check_level_output,
    holds_one_level,
    level_text,
    write_levels,
)

__all__ = [
    "LevelNames",
    "apply_settings",
    "check_level_output",
    "content_hash",
    "holds_one_level",
    "is_stale",
    "level_from_data",
    "level_text",
    "level_to_data",
    "load_levels",
    "write_levels",
]

KIND = FileKind("level", LevelFile, load_levels)
