"""What a sweep is asked to do."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kaligen.balance.request import describe_request
from kaligen.balance.subject import (
    Subject,
    check_varied,
    describe_subject,
)
from kaligen.caller import argument
from kaligen.engine.level import Level
from kaligen.engine.seeds import Seed
from kaligen.errors import InputError
from kaligen.formats.flags import Vary
from kaligen.players import Player
from kaligen.players.hurry import is_tight

_USUAL_STEPS = 9
# By default, a whole setting with no more values than this takes them all.
_FEW_VALUES = 16


@dataclass(frozen=True)
class SweepRequest:
    subject: Subject
    varied: Sequence[Vary]
    players: Sequence[Player]
    count: int
    games: int = 1
    steps: int | None = None
    seed: Seed = 0

    def __post_init__(self) -> None:
        if not 1 <= len(self.varied) <= 2:
            raise InputError(
                f"a sweep takes one or two settings in {argument('vary')}; found {len(self.varied)}"
            )
        object.__setattr__(self, "varied", check_varied(self.varied, self.subject))

    @property
    def keys(self) -> list[str]:
        return [vary.key for vary in self.varied]

    @property
    def axes(self) -> list[list[Any]]:
        return [_values_of(vary, self.steps) for vary in self.varied]

    def to_data(self) -> dict[str, Any]:
        is_level = isinstance(self.subject, Level)
        return describe_request(
            self.seed,
            self.players,
            tight=is_tight(self.subject, self.varied),
            **describe_subject(self.subject),
            vary=dict(zip(self.keys, self.axes, strict=True)),
            levels=1 if is_level else self.count,
            games=self.count * self.games if is_level else self.games,
        )


def _values_of(vary: Vary, steps: int | None) -> list[Any]:
    if vary.choices:
        return list(vary.choices)
    if steps is None:
        few = vary.whole and vary.high - vary.low < _FEW_VALUES
        steps = _FEW_VALUES if few else _USUAL_STEPS
    return sorted({vary.snap(value) for value in np.linspace(vary.low, vary.high, steps)})
