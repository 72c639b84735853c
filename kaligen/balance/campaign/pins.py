"""The designer's own levels that a plan pins."""

from kaligen.balance.campaign.plan import Plan
from kaligen.balance.search.measured import with_own_ranks
from kaligen.engine.level import Level
from kaligen.errors import InputError
from kaligen.formats.level_reading import load_levels
from kaligen.formats.problems import refusal
from kaligen.generate.symmetry import canonical_key


def load_pins(plan: Plan) -> dict[int, Level]:
    pins: dict[int, Level] = {}
    slots_by_key: dict[str, int] = {}
    for slot, pin in plan.pins.items():
        level, *others = [pin] if isinstance(pin, Level) else load_levels(pin)
        if others:
            message = f"pin {slot}: {pin} holds {1 + len(others)} levels; a slot takes one"
            raise refusal(message)
        if (first := slots_by_key.setdefault(canonical_key(level), slot)) != slot:
            raise InputError(
                f"pin: slots {first} and {slot} hold the same level, "
                "up to rotation, reflection and renaming of kinds"
            )
        pins[slot] = with_own_ranks(level)
    return pins
