"""The win rates that a fit expects, on its own levels and on levels that were held out of it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kaligen.balance.calibrate.matching import PlayRecord, match_skill
from kaligen.balance.calibrate.patience import PatienceFit
from kaligen.balance.calibrate.population import PopulationModel
from kaligen.balance.funnel.file import MAX_PATIENCE
from kaligen.balance.funnel.members import Kinds, chance_to_pass, mean_attempts, patience_kinds
from kaligen.measure.intervals import Floats
from kaligen.measure.ladder import Ladder
from kaligen.measure.linear import dot

FOLDS = 5
FEWEST_LEVELS = 2

Used = NDArray[np.bool_]


@dataclass(frozen=True)
class HeldOut:
    """Each level's win rate, as predicted by a fit to other levels only."""

    rates: Floats
    error: float
    """The mean distance from the real rates, each level counting by its games."""
    naive_error: float
    """The error of simply guessing the other levels' win rate, which needs no bots."""


def hold_out(people: PlayRecord, predict: Callable[[Used], Floats]) -> HeldOut | None:
    """Every fifth level is held out in turn."""
    if (levels := len(people.games)) < FEWEST_LEVELS:
        return None
    rates, guesses = np.zeros((2, levels))
    for fold in range(min(FOLDS, levels)):
        used = np.arange(levels) % FOLDS != fold
        rates[~used] = predict(used)[~used]
        guesses[~used] = people.wins[used].sum() / people.games[used].sum()
    real = people.wins / people.games
    errors = (np.average(np.abs(each - real), weights=people.games) for each in (rates, guesses))
    return HeldOut(rates.round(4), *(round(float(error), 4) for error in errors))


def predict_pooled(people: PlayRecord, ladder: Ladder, odd: Used, used: Used) -> Floats:
    """Odd levels tell nothing of the skill, unless no others are left."""
    rest = PlayRecord.of_wins(people.games, people.wins).only(used).only(~odd)
    return match_skill(rest, ladder).level_rates


def predict_population(
    model: PopulationModel, start: Floats, patience: PatienceFit | None, used: Used
) -> Floats:
    """The held-out levels' win rates, from the skills that their players show on the rest."""
    best = model.best(start, used)
    if not model.histories.retry:
        return expected_rates(model, best, used)
    # The weak make most attempts, so a win rate must weigh players by their attempts. The real
    # numbers would give the held-out results away, so they are predicted from patience.
    kinds = Kinds(np.array([float(MAX_PATIENCE)]), np.ones(1))
    if patience:
        kinds = patience_kinds(patience.median.value, patience.spread.value)
    rates = _bots_rates(model, best)
    visitors = _visitors(model, best, used, np.ones(len(model.histories.levels)))
    wins, attempts = np.zeros((2, len(rates)))
    for level in np.flatnonzero(~used):
        passing = chance_to_pass(rates[level], kinds.values)
        weights = visitors[level, :, None] * kinds.shares
        wins[level] = (weights * passing).sum()
        attempts[level] = (weights * mean_attempts(rates[level], kinds.values, passing)).sum()
    return wins / np.where(used, 1, attempts)


def expected_rates(model: PopulationModel, best: Floats, used: Used | None = None) -> Floats:
    """Each level's win rate with no offset, with players weighed by the attempts that they made."""
    rates: Floats = dot(attempts_by_skill(model, best, used), _bots_rates(model, best))
    return rates


def attempts_by_skill(model: PopulationModel, best: Floats, used: Used | None = None) -> Floats:
    """The share of each level's attempts that each skill made, by [level, node]."""
    attempts = _visitors(model, best, used, model.histories.wins + model.histories.losses)
    shares: Floats = attempts / attempts.sum(axis=1, keepdims=True)
    return shares


def _bots_rates(model: PopulationModel, best: Floats) -> Floats:
    return model.shifted(np.zeros(len(model.shifts))).win_rates(best[2])


def _visitors(model: PopulationModel, best: Floats, used: Used | None, weights: Floats) -> Floats:
    """How much of each level's play comes from each skill, by [level, node].

    A level that none of these players tried gets the skills of the whole population.
    """
    own = model.histories
    entries = csr_array((weights, (own.levels, own.players)), (len(own.places), own.count))
    visitors = np.asarray(entries @ model.skills_of_players(best, used), np.float64)
    visitors[~visitors.any(axis=1)] = model.shares(best[0], best[1])
    return visitors
