"""From what the user calls a player to the player."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path

from kaligen.errors import InputError
from kaligen.formats.configs import configs_folder
from kaligen.formats.player import SKILL, PlayerModel, read_player
from kaligen.formats.problems import shown, suggestion
from kaligen.players.custom import find_function
from kaligen.players.player import MAX_SKILL, Player
from kaligen.players.policies import Weights

SKILLS = {"novice": 0.3, "casual": 0.6}
PERSONAS = ("rusher", "tidier", "farmer")
BUILTIN_NAMES = ("random", *SKILLS, "greedy", "expert", "planner", *PERSONAS)

_FILE_SUFFIXES = (".yaml", ".yml", ".json")


def load_player(spec: str | Path | Player, base: Path | None = None) -> Player:
    """A built-in name, `skill=0.6`, a file of weights or `package.module:name`.

    Files and modules are looked for from `base`, which defaults to the current folder.
    """
    if isinstance(spec, Player):
        return spec
    text, folder = str(spec).strip(), base or Path()
    name = text.lower()
    if isinstance(spec, Path) or name.endswith(_FILE_SUFFIXES):
        return _from_file(folder / text)
    if name in BUILTIN_NAMES:
        return _builtin(name)
    try:
        skill = _skill_in(name)
    except ValueError as error:
        raise InputError(f"player {shown(text)}: {error}") from None
    if skill is not None:
        return _on_dial(f"skill={skill}", skill)
    if ":" in text:
        return Player(text, "python", function=find_function(text, folder))
    raise InputError(
        f"unknown player {shown(text)}{suggestion(text, BUILTIN_NAMES) or '.'} "
        f"Allowed: {', '.join(BUILTIN_NAMES)}, skill=0 to skill={MAX_SKILL}, "
        "a YAML file of weights, or package.module:name"
    )


def load_players(
    specs: str | Iterable[str | Path | Player], base: Path | None = None
) -> list[Player]:
    """Several players with different names. In one text, commas separate them."""
    if isinstance(specs, str):
        specs = _split(specs)
    players = [load_player(spec, base) for spec in specs]
    if not players:
        raise InputError("no player was given; name at least one, such as greedy")
    names = [player.name for player in players]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"the player {shown(twice[0])} is given twice; each needs its own name")
    return players


def is_builtin_player(name: str) -> bool:
    """Whether a name from stored data can be loaded without reading a file or importing code."""
    try:
        return name in BUILTIN_NAMES or _skill_in(name) is not None
    except ValueError:
        return False


def _skill_in(name: str) -> float | None:
    key, equals, value = name.partition("=")
    return SKILL.read(value) if equals and key.strip() == "skill" else None


def _on_dial(name: str, skill: float) -> Player:
    return replace(_builtin("greedy"), name=name).with_skill(skill)


def _split(text: str) -> list[str]:
    parts = [part.strip() for part in text.split(",") if part.strip()]
    for before, part in pairwise(parts):
        if part.isdigit() and before.lower().startswith("skill"):
            raise InputError(f"a comma separates players: write {before}.{part}, with a point")
    return parts


@cache
def _builtin(name: str) -> Player:
    if name == "random":
        return Player(name, "random")
    if name in SKILLS:
        return _on_dial(name, SKILLS[name])
    if name == "expert":
        return _on_dial(name, MAX_SKILL)
    model = read_player(configs_folder() / "players" / f"{name}.yaml")
    if name in PERSONAS:
        return _from_model(model, name)
    weights = Weights(**model.weights.model_dump())
    if name == "planner":
        return Player(name, "planner", weights, expert=_builtin("expert"))
    return Player(name, "greedy", weights, hurries=True)


def _from_file(path: Path) -> Player:
    model = read_player(path)
    player = _from_model(model, model.name or path.stem)
    if player.name in BUILTIN_NAMES and player != _builtin(player.name):
        # An edited copy must not pass for the original in reports and baselines.
        return replace(player, name=path.name)
    return player


def _from_model(model: PlayerModel, name: str) -> Player:
    base = _builtin(model.base)
    assert base.weights is not None
    weights = base.weights._replace(**model.weights.model_dump(exclude_none=True))
    player = replace(base.with_weights(weights), name=name)
    return player.with_skill(model.skill) if model.base == "greedy" else player
