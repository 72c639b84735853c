"""Finding the profile nearest the original that meets an aim."""

from kaligen.balance.tune.aim import Aim
from kaligen.balance.tune.tuning import DEFAULT_COUNT, TuneRequest, Tuning, tune

__all__ = ["DEFAULT_COUNT", "Aim", "TuneRequest", "Tuning", "tune"]
