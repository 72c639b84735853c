"""A gate with its sources, players and plans loaded and checked."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from kaligen.balance.campaign.file import load_plan
from kaligen.balance.campaign.outdated import find_plan
from kaligen.balance.campaign.plan import Plan
from kaligen.balance.funnel.file import load_audience
from kaligen.balance.gate.claims import PASSED, QUIT, Claim, Matchup
from kaligen.balance.gate.file import Expectation, Gate, Order
from kaligen.balance.sources import folder_of_campaign, named_by_folder
from kaligen.caller import argument, caller
from kaligen.engine.checks import KeyPath
from kaligen.engine.seeds import Seed
from kaligen.errors import InputError
from kaligen.figures import PERCENTILES, SOLVED, columns_behind
from kaligen.formats.problems import printable, shown, suggestion
from kaligen.formats.profile import is_builtin
from kaligen.formats.quoting import shell_command
from kaligen.formats.syntax.text import name_from, tidy_path
from kaligen.formats.values import Span
from kaligen.generate.loading import load_sources
from kaligen.generate.picks import pick_levels
from kaligen.generate.sources import Source
from kaligen.players import Player, load_player
from kaligen.progress import SILENT, Progress

# A baseline lists every stored level. With more, it would be too large for our JSON reader.
MAX_STORED_LEVELS = 20_000


class NamedPlan(NamedTuple):
    path: Path
    plan: Plan


class BuiltCampaign(NamedTuple):
    plan: Path
    folder: Path


@dataclass
class CheckRequest:
    gate: Gate
    seed: Seed
    sources: dict[str, Source]
    """The key is the path as the gate gives it, so it stays the same if a profile is renamed."""
    players: dict[str, Player] = field(default_factory=dict)
    """Every player that some claim needs, by name."""
    drifting: list[str] = field(default_factory=list)
    """The players who are held to the baseline."""
    claims: list[Claim] = field(default_factory=list)
    """The claims that need no baseline."""
    plans: dict[str, NamedPlan] = field(default_factory=dict)
    """The plan that a pack must follow, by the pack's key."""

    @property
    def packs(self) -> dict[str, Source]:
        return {key: source for key, source in self.sources.items() if not source.profile}

    @cached_property
    def campaigns(self) -> dict[str, BuiltCampaign]:
        """The packs that are campaigns, and whose plan the gate names or can find."""
        found = {}
        for key, source in self.sources.items():
            if folder := folder_of_campaign(source):
                named = self.plans.get(key)
                if plan := named.path if named else find_plan(folder, self.gate.path.parent):
                    found[key] = BuiltCampaign(tidy_path(plan), folder)
        return found

    @cached_property
    def frozen(self) -> dict[str, range]:
        """The frozen slots of each pack that has any."""
        plans = {key: load_plan(it.plan) for key, it in self.campaigns.items()}
        plans |= {key: it.plan for key, it in self.plans.items()}
        return {key: plan.frozen for key, plan in plans.items() if plan.frozen}

    @property
    def columns(self) -> list[str]:
        """The columns of a game's row whose means the gate tests."""
        names = [*self.gate.tolerances, *self.gate.level_tolerances]
        names += [claim.figure for claim in self.claims if claim.kind != "funnel"]
        return columns_behind(names)

    def needs_baseline(self, key: str) -> bool:
        is_pack = self.sources[key].profile is None
        of_a_pack = self.gate.level_tolerances or self.gate.written.pack_changes != "list"
        return bool(self.gate.tolerances or (is_pack and of_a_pack) or key in self.frozen)

    def drift_matchups(self, key: str) -> list[Matchup]:
        solver = [None] if SOLVED in self.gate.tolerances else []
        return [Matchup(key, player) for player in (*self.drifting, *solver)]

    def find(self, spec: str) -> str:
        """The key of a source, given as in the gate, by its name, or by its path from here."""
        wanted = _key(spec)
        if wanted in self.sources:
            return wanted
        paths = {self.gate.locate(spec).resolve(), Path(spec).resolve()}
        for key, source in self.sources.items():
            names = (source.name, source.path and name_from(source.path))
            if spec in names or (source.path and source.path.resolve() in paths):
                return key
        hint = suggestion(spec, self.sources)
        raise InputError(
            f"found {shown(spec)}; allowed: one of the gate's sources, "
            f"{', '.join(map(shown, self.sources))}{hint}"
        )

    def update_command(self, *only: str) -> str:
        flags = [part for key in only for part in ("--only", key)]
        return shell_command(["kaligen", "check", self.gate.path, "--update-baseline", *flags])

    def how_to_record(self, *only: str, force: bool = False) -> str:
        """For an error's message: the command that records the baseline, or the call in Python."""
        if caller().is_command_line:
            return self.update_command(*only) + " --force" * force
        given = {"update_baseline": True, "only": list(only), "force": force}
        keywords = ", ".join(argument(name, value) for name, value in given.items() if value)
        return f"kaligen.check({str(self.gate.path)!r}, {keywords}).write()"


def check_request(
    gate: Gate, seed: Seed | None = None, progress: Progress = SILENT
) -> CheckRequest:
    request = CheckRequest(
        gate, gate.written.seed if seed is None else seed, _sources(gate, progress)
    )
    for index, spec in enumerate(gate.written.players):
        name = _enlist(request, spec, ("players", index))
        if name in request.drifting:
            raise gate.error(("players", index), f"the player {shown(name)} is given twice")
        request.drifting.append(name)
    for index, expectation in enumerate(gate.written.expect or ()):
        request.claims += _expected(request, expectation, ("expect", index))
    for key, source in request.packs.items():
        if key not in request.campaigns and folder_of_campaign(source):
            progress.warn(
                printable(
                    f"{source.name} is a campaign whose plan was not found, so its pins are not "
                    "checked, nor its frozen slots. "
                    f"Name the plan under expect: {{source: {key}, plan: FILE}}"
                )
            )
    if gate.written.ordered:
        request.claims += _ordered(request, gate.written.ordered)
    if not (request.claims or request.plans or any(map(request.needs_baseline, request.sources))):
        raise gate.error(
            ("tolerance",),
            "the gate would check nothing. Give a figure a tolerance, such as "
            "{win_rate: 0.03}, or add expect or ordered",
        )
    return request


def _key(spec: str) -> str:
    spec = spec.strip()
    if is_builtin(spec):
        return spec.lower()
    key = str(PurePosixPath(spec.replace("\\", "/")))
    return f"./{key}" if is_builtin(key) else key


def _sources(gate: Gate, progress: Progress) -> dict[str, Source]:
    sources: dict[str, Source] = {}
    for source in load_sources(gate.written.sources, base=gate.path.parent, warn=progress.warn):
        if sources.setdefault(_key(source.spec), source) is not source:
            raise gate.error(("sources",), f"{shown(source.spec)} is given twice")
    for key, source in sources.items():
        named = named_by_folder(source)
        if all(named.name != other.name for other in sources.values()):
            sources[key] = named
    stored = sum(len(source) for source in sources.values() if not source.profile)
    if stored > MAX_STORED_LEVELS:
        raise gate.error(
            ("sources",),
            f"found {stored:,} levels; allowed: {MAX_STORED_LEVELS:,} in one gate. Guard their "
            "profile instead, or split them among several gates",
        )
    return sources


def _enlist(request: CheckRequest, spec: str, place: KeyPath, folder: Path | None = None) -> str:
    if folder is None and spec in request.players:
        return spec
    try:
        player = load_player(spec, folder or request.gate.path.parent)
    except InputError as error:
        raise request.gate.error(place, error) from None
    if request.players.setdefault(player.name, player).describe() != player.describe():
        raise request.gate.error(place, f"two different players have the name {shown(player.name)}")
    return player.name


def _expected(request: CheckRequest, expectation: Expectation, place: KeyPath) -> Iterator[Claim]:
    try:
        key = request.find(expectation.source)
    except InputError as error:
        raise request.gate.error((*place, "source"), error) from None
    named = expectation.player and _enlist(request, expectation.player, (*place, "player"))
    players = [named] if named else request.drifting
    for figure, band in expectation.bands.items():
        if band.low == band.high and request.sources[key].profile:
            message = "on a profile this is an estimate, so it needs a band, such as [0.98, 1]"
            raise request.gate.error((*place, figure), message)
        for player in [None] if figure == SOLVED else players:
            yield Claim(kind="expect", matchup=Matchup(key, player), figure=figure, allowed=band)
    if expectation.plan:
        yield from _curve(request, key, expectation.plan, named, (*place, "plan"))
    if expectation.passed or expectation.quit:
        yield from _funnel(request, key, expectation, place)


def _funnel(
    request: CheckRequest, key: str, expectation: Expectation, place: KeyPath
) -> Iterator[Claim]:
    source, name = request.sources[key], expectation.audience
    if source.profile:
        message = f"{shown(key)} is a profile; an audience goes through a pack"
        raise request.gate.error((*place, PASSED if expectation.passed else QUIT), message)
    try:
        picked = pick_levels([source], [expectation.level or str(len(source))])[0].names()
    except InputError as error:
        message = str(error).removeprefix(f"{argument('level')}: ")
        raise request.gate.error((*place, "level"), message) from None
    if len(picked) > 1:
        raise request.gate.error((*place, "level"), "found several levels; allowed: one")
    audience = load_audience(request.gate.locate(name) if name else None)
    claim = partial(Claim, kind="funnel", matchup=Matchup(key, "audience"), audience=audience)
    level, every = source.names().index(picked[0]), not expectation.level
    if expectation.passed:
        yield claim(figure=PASSED, allowed=Span(expectation.passed, 1), level=level)
    if most := expectation.quit:
        for each in range(len(source)) if every else [level]:
            yield claim(figure=QUIT, allowed=Span(0, most), level=each, on_every_level=every)


def _curve(
    request: CheckRequest, key: str, name: str, player: str | None, place: KeyPath
) -> list[Claim]:
    source, plan = request.sources[key], load_plan(request.gate.locate(name))
    if source.profile:
        raise request.gate.error(place, f"{shown(key)} is a profile; only a pack follows a curve")
    matchup = Matchup(key, player or _enlist(request, plan.player, place, plan.folder))
    request.plans[key] = NamedPlan(request.gate.locate(name), plan)
    if len(source) != len(plan.slots):
        return []  # A level's place no longer says which slot it fills.
    plan = plan.eased_as(dict(enumerate(source, 1)))
    claims = [
        Claim(
            kind="curve",
            matchup=matchup,
            figure="win_rate",
            allowed=plan.band(slot),
            level=slot - 1,
        )
        for slot in plan.curve_slots
    ]
    # A pack's scores are not counted level by level, so `stored_figures` tests their percentiles.
    expects = [(slot, it) for slot in plan.slots for it in plan.expect_for(slot)]
    specs = dict.fromkeys(str(it.player) for _, it in expects if it.player != plan.player)
    names = {spec: _enlist(request, spec, place, plan.folder) for spec in specs}
    return claims + [
        Claim(
            kind="curve",
            matchup=Matchup(key, names.get(str(it.player), matchup.player)),
            figure=it.figure,
            allowed=it.band,
            level=slot - 1,
        )
        for slot, it in expects
        if it.figure not in PERCENTILES
    ]


def _ordered(request: CheckRequest, order: Order) -> Iterator[Claim]:
    if len(request.sources) < 2:
        raise request.gate.error(("ordered",), "an order takes two sources or more; there is one")
    player = _enlist(request, order.player or request.drifting[0], ("ordered", "player"))
    for easier, harder in pairwise(request.sources):
        yield Claim(
            kind="ordered",
            matchup=Matchup(harder, player),
            figure="win_rate",
            allowed=Span(-math.inf, -order.margin),
            easier=Matchup(easier, player),
        )
