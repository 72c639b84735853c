"""Noticing, among very many levels, those that are the same puzzle as an earlier one."""

import hashlib
from collections.abc import Callable, Iterable, Iterator

from kaligen.engine.level import KINDS, Level
from kaligen.generate.symmetry import canonical_key

_WITHOUT_KINDS = str.maketrans(KINDS + KINDS.lower(), "P" * len(KINDS) + "k" * len(KINDS))


class Repeats:
    """Levels are numbered from 0 as they are added. `level_at` gives an earlier one again.

    A canonical key costs more than making and writing a level, so a level gets one only when
    another has the same outline.
    """

    def __init__(self, level_at: Callable[[int], Level]) -> None:
        self.count = 0
        self.example: tuple[str, str] | None = None
        """The names of the first repeat, and of the level that it repeats."""
        self._level_at, self._added = level_at, 0
        self._outlines: dict[int, int | None] = {}  # its first level, until that gets a key
        self._keys: dict[bytes, int] = {}

    def add(self, level: Level) -> bool:
        """Whether it repeats an earlier level."""
        number, outline = self._added, _outline(level)
        self._added += 1
        waiting = self._outlines.setdefault(outline, number)
        if waiting == number:
            return False
        if waiting is not None:
            self._keys[_key(self._level_at(waiting))] = waiting
            self._outlines[outline] = None
        first = self._keys.setdefault(_key(level), number)
        if first != number:
            self.count += 1
            self.example = self.example or (level.name, self._level_at(first).name)
        return first != number

    def watch(self, levels: Iterable[Level]) -> Iterator[Level]:
        for level in levels:
            self.add(level)
            yield level


def _outline(level: Level) -> int:
    """A hash, equal for repeats, of where the pieces and knots stand, however it is turned."""
    letters, width = "".join(level.board).translate(_WITHOUT_KINDS), level.width
    rows = [letters[start : start + width] for start in range(0, len(letters), width)]
    columns = [letters[start::width] for start in range(width)]
    views = ["/".join(lines) for lines in (rows, rows[::-1], columns, columns[::-1])]
    return hash(min(*views, *[view[::-1] for view in views]))


def _key(level: Level) -> bytes:
    return hashlib.blake2b(canonical_key(level).encode("ascii"), digest_size=16).digest()
