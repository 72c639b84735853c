"""The levels that a revision gives another slot or another name."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from kaligen.balance.campaign.slots import Slot
from kaligen.engine.level import Level


class Move(NamedTuple):
    from_slot: int
    to_slot: int
    from_name: str
    to_name: str

    def __str__(self) -> str:
        if self.from_slot == self.to_slot:
            return f"{self.from_name} becomes {self.to_name}"
        places = f"from slot {self.from_slot} to {self.to_slot}"
        return f"{self.from_name} moves {places} and becomes {self.to_name}"


def moves_between(pack: Mapping[int, Level], slots: Iterable[Slot]) -> list[Move]:
    """A level is known by its board and targets, since a revision may give it other rules."""
    earlier = {(it.board, it.targets): (slot, it.name) for slot, it in pack.items()}
    moves = []
    for slot in slots:
        if level := slot.level:
            number, name = earlier.get((level.board, level.targets), (slot.number, level.name))
            if (number, name) != (slot.number, level.name):
                moves.append(Move(number, slot.number, name, level.name))
    return sorted(moves)
