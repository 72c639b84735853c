"""From a profile and a seed to levels."""

from kaligen.generate.generator import check_profile, generate_levels, generate_records

__all__ = ["check_profile", "generate_levels", "generate_records"]
