"""From a profile and a seed to levels."""

from kaligen.generate.generator import (
    GENERATOR_VERSION,
    check_profile,
    generate_levels,
    generate_records,
)

__all__ = ["GENERATOR_VERSION", "check_profile", "generate_levels", "generate_records"]
