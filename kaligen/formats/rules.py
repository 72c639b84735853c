"""The rule settings as keys of a file. Profiles and levels share them."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from operator import attrgetter
from typing import Annotated, Any

from pydantic import Field, WithJsonSchema, create_model

from kaligen.engine import level as engine
from kaligen.engine.level import RULE_SETTINGS, Rules
from kaligen.engine.setting_types import ChoiceType, RateType, SettingType, WholeType
from kaligen.formats.model import AnyModel, Many, Model
from kaligen.formats.values import Choice, Number, Value, Whole

KIND_NAMES = ("cutting", "shaping", "sanding", "polishing")
LATER_SETTINGS = [rule for rule in RULE_SETTINGS.values() if rule.since > 1]
LATER_DEFAULTS: Mapping[str, Any] = {
    **{rule.key: rule.default for rule in LATER_SETTINGS},
    "board.layout": "none",
    "board.symmetry": "none",
    "board.embellishments": 0,
    "targets.spacing": 0,
}
"""The settings that the first release lacked. At these values, files and hashes leave them out."""

# Each setting with its section, which may be "", and its name there.
_PLACES = [(it, it.key.rpartition(".")[0], it.key.split(".")[-1]) for it in RULE_SETTINGS.values()]
# A pack may have a million levels, so these skip the calls that would change nothing.
_IS_PLAIN = [it.since == 1 and isinstance(it.type, WholeType) for it in RULE_SETTINGS.values()]
_values_of = attrgetter(*(it.name for it in RULE_SETTINGS.values()))
_TOTALS = (100, 1000, 10_000, 100_000, 1_000_000)


def reader_of(kind: SettingType) -> Value:
    match kind:
        case WholeType(low, high):
            return Whole(low, high)
        case RateType(high):
            return Number(0, high, places=3)
        case ChoiceType(names):
            return Choice(*names)
    raise TypeError(f"no reader for {kind}")


GameSeed = Annotated[int, reader_of(engine.SEED)]
SpawnsChoice = Annotated[engine.Spawns, reader_of(engine.SPAWNS)]
ThemeChoice = Annotated[engine.Theme, reader_of(engine.THEME)]
_ONE_MECHANIC = {"enum": list(engine.MECHANICS)}
Mechanics = Annotated[
    Many[Annotated[engine.Mechanic, Choice(*engine.MECHANICS)]],
    WithJsonSchema({"anyOf": [_ONE_MECHANIC, {"type": "array", "items": _ONE_MECHANIC}]}),
]


def with_rules(section: str = "", **types: Any) -> Callable[[type[AnyModel]], type[AnyModel]]:
    """Give a model a key for each rule setting of a section that it does not declare itself.

    A setting named in `types` has that type, and is None unless it is given.
    """

    def extend(model: type[AnyModel]) -> type[AnyModel]:
        keys: dict[str, Any] = {}
        for rule, parent, name in _PLACES:
            if parent == section and name not in model.model_fields:
                kind = types.get(name) or Annotated[Any, reader_of(rule.type)]
                default = None if name in types else rule.default
                keys[name] = kind, Field(default, description=rule.meaning)
        return create_model(
            model.__name__,
            __base__=model,
            __module__=model.__module__,
            __doc__=model.__doc__,
            **keys,
        )

    return extend


@with_rules("score")
class Score(Model):
    pass


@with_rules("special")
class Special(Model):
    pass


def rules_in(model: Model, **replaced: Any) -> Rules:
    """The rules that a profile or a level file states. `replaced` is by field of `Rules`."""
    stated = {rule.name: attrgetter(key)(model) for key, rule in RULE_SETTINGS.items()}
    return Rules(**stated | replaced)


def rules_to_data(rules: Rules) -> dict[str, Any]:
    """As a level file has them."""
    data: dict[str, Any] = {}
    for (rule, section, name), value, is_plain in zip(
        _PLACES, _values_of(rules), _IS_PLAIN, strict=True
    ):
        if is_plain or rule.is_stored(value):
            own = value if is_plain else rule.type.to_data(value)
            (data.setdefault(section, {}) if section else data)[name] = own
    return data


def is_stored(key: str, value: Any) -> bool:
    """Whether files and hashes include a setting, by its dotted key, when it has this value."""
    return key not in LATER_DEFAULTS or bool(value != LATER_DEFAULTS[key])


def with_omitted(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Stored settings, and the later ones that were left out because they have their defaults."""
    return {**LATER_DEFAULTS, **stored}


def whole_weights(kinds: Sequence[float], embellishment_chance: float) -> tuple[int, ...]:
    """A level's five weights: out of the smallest total that is exact, or else of a million.

    Equal weights stay equal, and only a weight of 0 becomes 0.
    """
    chance = Fraction(str(embellishment_chance))
    exact = [Fraction(str(weight)) for weight in kinds]
    shares = [*((1 - chance) * weight / (sum(exact) or 1) for weight in exact), chance]
    exact_totals = (n for n in _TOTALS if all((share * n).denominator == 1 for share in shares))
    total = next(exact_totals, _TOTALS[-1])
    return tuple(max(1, round(share * total)) if share else 0 for share in shares)
