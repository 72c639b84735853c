"""Finding the profile nearest the original that meets an aim."""

from kaligen.balance.tune.aim import Aim
from kaligen.balance.tune.tuning import TuneRequest, Tuning, tune

__all__ = ["Aim", "TuneRequest", "Tuning", "tune"]
