"""A search, and the fresh games that judge what it found."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from kaligen.balance.request import check_varied, describe_request, invalid_reason
from kaligen.balance.tune.aim import Aim
from kaligen.balance.tune.search import TuneSearch
from kaligen.balance.tune.space import Point, Space
from kaligen.engine.seeds import Seed
from kaligen.formats.flags import Vary
from kaligen.formats.profile import Profile
from kaligen.formats.settings import Edits, edits_between
from kaligen.measure.differences import independent_difference
from kaligen.measure.performance import Performance
from kaligen.measure.sampler import Extension, Sample, extend_samples
from kaligen.measure.tally import Tally
from kaligen.measure.trials import FreshLevels, Trial, measure_all
from kaligen.players import Player
from kaligen.progress import SILENT, Progress
from kaligen.workers import Workers

FORMAT = "kali-tune/1"

# The original and the ends of the reach are only context, and get this share of the levels.
_CONTEXT = 1 / 4

Shortfall = Literal["no effect", "out of reach", "luck", "not both", "missed", "between steps"]


@dataclass(frozen=True)
class TuneRequest:
    profile: Profile
    varied: Sequence[Vary]
    player: Player
    aim: Aim
    count: int
    """The levels that confirm the result. The search's samples are in proportion."""
    seed: Seed = 0
    written: Profile | None = None
    """The profile as its file has it, where `--set` has changed that."""

    def __post_init__(self) -> None:
        check_varied(self.varied, self.profile)

    def edits_to(self, profile: Profile) -> Edits:
        return edits_between((self.written or self.profile).settings(), profile.settings())

    @property
    def stamp(self) -> str:
        """A line in the tuned profile, by which a rerun knows its own output before it starts."""
        data = self.to_data()
        # Profiles on disk carry this hash, which was defined with these two versions.
        data["versions"] = {part: data["versions"][part] for part in ("kaligen", "generator")}
        text = json.dumps(data, sort_keys=True, allow_nan=False)
        return f"Tuning request {hashlib.sha256(text.encode('ascii')).hexdigest()[:16]}."

    def to_data(self) -> dict[str, Any]:
        return describe_request(
            self.seed,
            [self.player],
            profile=self.profile.name,
            settings=self.profile.stored_settings(),
            overridden={key: [*both] for key, both in self.edits_to(self.profile).items()},
            vary={vary.key: [vary.low, vary.high] for vary in self.varied},
            aim=self.aim.to_data(),
            levels=self.count,
        )


@dataclass(frozen=True)
class Confirmed:
    """Values of the varied settings, with figures from games that had no part in choosing them."""

    settings: dict[str, Any]
    outcome: Performance

    def to_data(self) -> dict[str, Any]:
        return {"settings": self.settings, **self.outcome.to_data()}


class Tried(NamedTuple):
    settings: dict[str, Any]
    sample: Tally


@dataclass(frozen=True)
class Tuning:
    request: TuneRequest
    best: Confirmed
    original: Performance | None
    """None if the original gives no valid level."""
    tried: list[Tried]
    reach: dict[str, tuple[Confirmed, Confirmed]] = field(default_factory=dict)
    """If the aim is not met: where `win_rate`, and `moves` if aimed at, are least and greatest."""

    @property
    def met(self) -> bool:
        return self.request.aim.is_met(self.best.outcome)

    @property
    def profile(self) -> Profile:
        return self.request.profile.with_settings(self.best.settings)

    @property
    def changes(self) -> Edits:
        """All that differs from the original's file, by the search or by `--set`."""
        return self.request.edits_to(self.profile)

    def shortfall(self) -> tuple[Shortfall, str]:
        """Why the aim is not met, and the figure that is out of reach, if one is."""
        aim, within_luck = self.request.aim, True
        for figure, ends in self.reach.items():
            low, high = getattr(aim, figure).band()
            lowest, highest = (getattr(end.outcome, figure) for end in ends)
            if high < lowest.value or low > highest.value:
                has_effect = independent_difference(lowest, highest).is_significant
                return "out of reach" if has_effect else "no effect", figure
            best = getattr(self.best.outcome, figure)
            within_luck &= (best.low or 0) <= high and low <= (best.high or 0)
        if within_luck or aim.moves:
            return "luck" if within_luck else "not both", ""
        is_fine = any(vary.key == "spawn.rate" for vary in self.request.varied)
        return "missed" if is_fine else "between steps", ""

    def to_data(self) -> dict[str, Any]:
        reach = {
            "mean_moves" if figure == "moves" else figure: {
                "lowest": lowest.to_data(),
                "highest": highest.to_data(),
            }
            for figure, (lowest, highest) in self.reach.items()
        }
        return {
            "format": FORMAT,
            "request": self.request.to_data(),
            "met": self.met,
            **self.best.to_data(),
            "changes": {key: {"from": old, "to": new} for key, (old, new) in self.changes.items()},
            "original": self.original and self.original.to_data(),
            "reach": reach or None,
            "search_games": sum(tried.sample.games for tried in self.tried),
        }


def tune(request: TuneRequest, workers: Workers, progress: Progress = SILENT) -> Tuning:
    space = Space(request.profile, request.varied)
    games = _Games(request, space, workers, progress)
    search = TuneSearch(space, request.aim, request.count, games.search)
    progress.start("Searching", search.usual_games)
    point = search.best()

    (outcome,) = games.confirm("Confirming", [space.profile(point)], request.count)
    context = max(round(request.count * _CONTEXT), 2)
    original: Performance | None = outcome
    if space.profile(point) != request.profile:
        original = None
        if not invalid_reason(request.profile):
            (original,) = games.confirm("Playing the original", [request.profile], context)

    best, reach = Confirmed(space.settings(point), outcome), {}
    if not request.aim.is_met(outcome):
        for figure in ("win_rate", "moves") if request.aim.moves else ("win_rate",):
            progress.start("Finding what can be reached")
            ends = [search.extreme(figure, sign) for sign in (-1, 1)]
            outcomes = games.confirm("Confirming the reach", [*map(space.profile, ends)], context)
            found = [
                best if end == point else Confirmed(space.settings(end), each)
                for end, each in zip(ends, outcomes, strict=True)
            ]
            reach[figure] = _span([*found, best], figure)
    tried = [Tried(space.settings(at), sample) for at, sample in search.samples.items()]
    return Tuning(request, best, original, tried, reach)


def _span(found: Sequence[Confirmed], figure: str) -> tuple[Confirmed, Confirmed]:
    """Where the settings do little, the search's ends may be swapped, or leave its best outside."""
    ranked = sorted(found, key=lambda each: getattr(each.outcome, figure).value)
    return ranked[0], ranked[-1]


@dataclass
class _Games:
    request: TuneRequest
    space: Space
    workers: Workers
    progress: Progress
    searched: int = 0
    """Levels used so far. No two samples share one, so their errors are independent."""
    samples: dict[Point, Sample] = field(default_factory=dict)

    def search(self, points: Sequence[Point], count: int) -> list[Tally]:
        request, extensions = self.request, []
        for point in points:
            if point not in self.samples:
                profile = self.space.profile(point)
                self.samples[point] = Sample(profile, request.player, request.seed, "tune search")
            extensions.append(Extension(self.samples[point], count, first=self.searched))
            self.searched += count
        extend_samples(extensions, self.workers, self.progress)
        return [self.samples[point].tally for point in points]

    def confirm(self, label: str, profiles: Sequence[Profile], count: int) -> list[Performance]:
        self.progress.start(label, count * len(profiles))
        trials = (
            Trial(
                FreshLevels(profile, count), self.request.player, self.request.seed, "tune confirm"
            )
            for profile in profiles
        )
        return [*map(Performance.of, measure_all(trials, self.workers, self.progress))]
