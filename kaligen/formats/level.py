"""Level files: all that other packages need of them."""

from kaligen.formats.kinds import FileKind
from kaligen.formats.level_data import content_hash, is_stale, level_to_data
from kaligen.formats.level_model import LevelFile
from kaligen.formats.level_reading import LevelNames, level_from_data, load_levels
from kaligen.formats.level_settings import apply_settings
from kaligen.formats.level_text import level_text

__all__ = [
    "LevelNames",
    "apply_settings",
    "content_hash",
    "is_stale",
    "level_from_data",
    "level_text",
    "level_to_data",
    "load_levels",
]

KIND = FileKind("level", LevelFile, load_levels)
