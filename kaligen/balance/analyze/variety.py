"""How levels differ, which differences go with difficulty, and which levels are the same."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from kaligen.engine.level import Level
from kaligen.generate.symmetry import canonical_key
from kaligen.measure.intervals import CONFIDENCE, Estimate, Floats, student_quantile

FEWEST_LEVELS = 30
"""With fewer, no feature is said to predict anything."""

# Several features are tried at once, so one counts only this many standard errors from zero.
_CLEAR = 3
# A feature is left out if the earlier ones explain all but this share of its variance.
_OWN_SHARE = 0.01


@dataclass(frozen=True, eq=False)
class Feature:
    name: str
    values: Floats
    correlation: float | None = None
    """The feature's correlation with the levels' measured win rates."""
    effect: Estimate | None = None
    """What one standard deviation more does to the win rate, with the other features held."""

    @property
    def varies(self) -> bool:
        return bool(np.ptp(self.values) > 0)

    @property
    def predicts(self) -> bool:
        effect = self.effect
        if effect is None or not effect.least_size:
            return False
        return abs(effect.value) > _CLEAR * (effect.error or 0)

    def to_data(self) -> dict[str, Any]:
        effect = self.effect.to_data("effect") if self.effect else {}
        return {
            "feature": self.name,
            "lowest": float(self.values.min()),
            "mean": float(self.values.mean()),
            "highest": float(self.values.max()),
            "deviation": float(self.values.std()) if self.varies else 0.0,
            "correlation": self.correlation,
            **dict.fromkeys(("effect", "effect_low", "effect_high")) | effect,
            "predicts": self.predicts,
        }


@dataclass(frozen=True, eq=False)
class Variety:
    features: list[Feature]
    """The strongest predictor first."""
    explained: float | None
    """The share of the variance in measured win rates, luck included, that the features explain."""
    duplicates: list[list[str]]
    """The names in each set of levels that are one puzzle."""

    @property
    def repeats(self) -> int:
        return sum(len(names) - 1 for names in self.duplicates)

    def to_data(self) -> dict[str, Any]:
        return {
            "features": [feature.to_data() for feature in self.features],
            "explained": self.explained,
            "duplicates": self.repeats,
            "duplicate_sets": self.duplicates,
        }


def find_duplicates(levels: Iterable[Level]) -> list[list[str]]:
    """Levels count as the same if they differ only by rotation, reflection or renamed kinds."""
    names: dict[str, list[str]] = {}
    for level in levels:
        names.setdefault(canonical_key(level), []).append(level.name)
    return [same for same in names.values() if len(same) > 1]


def study_variety(
    values: Mapping[str, Floats], win_rates: Floats, duplicates: list[list[str]]
) -> Variety:
    if len(win_rates) < FEWEST_LEVELS or not np.ptp(win_rates):
        return Variety([Feature(name, each) for name, each in values.items()], None, duplicates)
    scaled = {
        name: (each - each.mean()) / each.std() for name, each in values.items() if np.ptp(each)
    }
    effects, explained = _regress(_independent(scaled), win_rates)
    scaled_rates = (win_rates - win_rates.mean()) / win_rates.std()
    correlations = {name: float((each * scaled_rates).mean()) for name, each in scaled.items()}
    features = [
        Feature(name, each, correlations.get(name), effects.get(name))
        for name, each in values.items()
    ]
    features.sort(key=lambda feature: -abs(feature.effect.value) if feature.effect else 1)
    return Variety(features, explained, duplicates)


# The regression is written out in plain sums, because the last digits of NumPy's linear algebra
# differ between CPUs.


def _unexplained(values: Floats, basis: Iterable[Floats]) -> Floats:
    """What is left of `values` after a least-squares fit to an orthonormal basis."""
    for each in basis:
        values = values - (values * each).sum() * each
    return values


def _basis(columns: Iterable[Floats], levels: int) -> list[Floats]:
    """An orthonormal basis of a constant and the columns, by Gram and Schmidt's method."""
    basis: list[Floats] = []
    for values in (np.ones(levels), *columns):
        rest = _unexplained(values, basis)
        basis.append(rest / math.sqrt((rest * rest).sum()))
    return basis


def _independent(scaled: Mapping[str, Floats]) -> dict[str, Floats]:
    kept: dict[str, Floats] = {}
    for name, values in scaled.items():
        if _unexplained(values, _basis(kept.values(), len(values))).var() > _OWN_SHARE:
            kept[name] = values
    return kept


def _regress(scaled: Mapping[str, Floats], rates: Floats) -> tuple[dict[str, Estimate], float]:
    """Least squares, with errors that allow for rates near 0 or 1 being less noisy (HC3)."""
    basis = _basis(scaled.values(), len(rates))
    residuals = _unexplained(rates, basis)
    degrees_of_freedom = len(rates) - len(basis)
    leverage = np.square(basis).sum(axis=0)
    # A level that alone has some feature is fitted exactly, so its residual says nothing.
    noise = np.where(leverage < 0.99, residuals / np.maximum(1 - leverage, 0.01), 0.5)
    margin = student_quantile(CONFIDENCE, degrees_of_freedom)
    effects = {}
    for name, values in scaled.items():
        # A feature's slope comes from the part of it that the other features do not explain.
        others = (each for other, each in scaled.items() if other != name)
        own = _unexplained(values, _basis(others, len(rates)))
        shares = own / (own * own).sum()
        slope, error = float((shares * rates).sum()), math.sqrt(((shares * noise) ** 2).sum())
        effects[name] = Estimate(slope, slope - margin * error, slope + margin * error, error)
    unexplained = (residuals**2).sum() / degrees_of_freedom / rates.var(ddof=1)
    return effects, max(1 - float(unexplained), 0)
