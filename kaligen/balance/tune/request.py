"""What a tuning is asked to do."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from kaligen.balance.request import describe_request
from kaligen.balance.search.aim import Aim
from kaligen.balance.subject import Subject, check_varied, describe_subject, settings_of
from kaligen.balance.tune.allowed_edits import check_keep
from kaligen.balance.tune.keep import Keep
from kaligen.balance.tune.stand_in import StandIn
from kaligen.caller import argument
from kaligen.engine.level import Level
from kaligen.engine.seeds import Seed
from kaligen.errors import InputError
from kaligen.formats.flags import Vary
from kaligen.formats.settings import Edits, edits_between
from kaligen.players import Player
from kaligen.players.hurry import is_tight


@dataclass(frozen=True)
class TuneRequest:
    subject: Subject
    varied: Sequence[Vary]
    aim: Aim
    count: int
    """How many games confirm the result. The search's samples are in proportion."""
    seed: Seed = 0
    written: Subject | None = None
    """The subject as it was before `--set` changed it."""
    most_edits: int = 0
    keep: Keep = field(default_factory=Keep)
    stand_in: StandIn | None = None
    """For an audience. `aim` is then what its bot must reach."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "varied", check_varied(self.varied, self.subject))
        if self.most_edits:
            if not isinstance(self.subject, Level):
                raise InputError(
                    f"{argument('edits')} changes the board of one level, and a profile has many. "
                    f"Give a level, or pick one of the profile's with {argument('level')}"
                )
            check_keep(self.subject, self.keep)

    @property
    def player(self) -> Player:
        """Whose win rate and scores the report shows."""
        return self.aim.goals[0].player

    def changes_to(self, subject: Subject) -> Edits:
        return edits_between(settings_of(self.written or self.subject), settings_of(subject))

    @property
    def stamp(self) -> str:
        """A line for the tuned file, by which a rerun recognises its own output before playing."""
        return self.stamp_under(self.to_data()["versions"]["players"])

    def stamp_under(self, players_version: int) -> str:
        """The stamp as a release with that version of the players wrote it."""
        data = self.to_data()
        for player in (it for it in data["players"] if isinstance(it["version"], int)):
            player["version"] = players_version
        # Users' tuned files carry this hash, and were written when kaligen called itself 0.1.0. Any
        # other number here, or another version, would make a rerun refuse each of those files.
        data["versions"] = {"kaligen": "0.1.0", "generator": data["versions"]["generator"]}
        text = json.dumps(data, sort_keys=True, allow_nan=False)
        return f"Tuning request {hashlib.sha256(text.encode('ascii')).hexdigest()[:16]}."

    def to_data(self) -> dict[str, Any]:
        sample: dict[str, Any] = {"levels": self.count}
        if isinstance(self.subject, Level):
            sample = {"games": self.count, "edits": self.most_edits, "keep": self.keep.as_data()}
        if self.stand_in:
            sample["audience"] = self.stand_in.to_data()
        return describe_request(
            self.seed,
            self.aim.players,
            tight=is_tight(self.subject, self.varied),
            **describe_subject(self.subject),
            overridden={key: [*both] for key, both in self.changes_to(self.subject).items()},
            vary={vary.key: vary.as_data() for vary in self.varied},
            aim=self.aim.to_data(),
            **sample,
        )
