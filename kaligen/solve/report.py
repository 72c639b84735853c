"""What `kaligen solve` tells a person."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kaligen.drawing.marks import Tone
from kaligen.engine.level import Mechanic
from kaligen.formats.quoting import shell_command
from kaligen.report.document import Block, Bullets, Code, Finding, Table
from kaligen.solve.mechanics import without_text
from kaligen.solve.solution import VERDICTS, Solution
from kaligen.wording import MISSING, counted, number

_MOST_LISTED = 12
_TONES: dict[str, Tone] = {"solved": "good", "impossible": "bad", "unknown": "warning"}
_COLUMNS = ("Source", "Levels", "Solved", "Impossible", "Unknown", "Mean par", "Proved optimal")


@dataclass
class SolvingSummary:
    """Counts by source, and as many solutions as a terminal should show."""

    from_move: int | None = None
    without: tuple[Mechanic, ...] = ()
    counts: dict[str, Counter[str]] = field(default_factory=dict)
    first: list[Solution] = field(default_factory=list)
    unsolved: list[Solution] = field(default_factory=list)
    first_win: int | None = None
    """The number of the first level that was solved."""

    def add(self, source: str, solution: Solution) -> None:
        self.counts.setdefault(source, Counter()).update(
            {
                solution.verdict: 1,
                "levels": 1,
                "par": solution.par or 0,
                "optimal": solution.optimal,
            }
        )
        if self.first_win is None and solution.verdict == "solved":
            self.first_win = self.total("levels")
        if len(self.first) < _MOST_LISTED:
            self.first.append(solution)
        if solution.verdict != "solved" and len(self.unsolved) < _MOST_LISTED:
            self.unsolved.append(solution)

    def total(self, what: str) -> int:
        return sum(counts[what] for counts in self.counts.values())

    def results(self) -> list[dict[str, Any]]:
        return [
            {
                "source": source,
                **{key: int(counts[key]) for key in ("levels", *VERDICTS)},
                "mean_par": counts["par"] / counts["solved"] if counts["solved"] else None,
                "optimal": int(counts["optimal"]),
            }
            for source, counts in self.counts.items()
        ]

    def blocks(self, file: Path) -> list[Block]:
        if self.total("levels") <= _MOST_LISTED:
            blocks = [block for solution in self.first for block in self._in_full(solution)]
        else:
            blocks = [self._table(), *self._unsolved()]
        if self.without:
            blocks.insert(0, f"Searched {without_text(self.without)}.")
        if self.without and self.total("impossible"):
            blocks.append("Such a level needs what was barred only if it can be won with it.")
        if self.total("unknown"):
            blocks.append("Unknown does not mean impossible: a larger --budget may settle it.")
        if not self.first_win:
            return [*blocks, f"Wrote {file}."]
        command = shell_command(["kaligen", "replay", file, "--level", self.first_win])
        return [*blocks, f"Wrote {file}. To see a win:", Code(command)]

    def _in_full(self, solution: Solution) -> list[Block]:
        start = f" after {counted(self.from_move, 'action')}" if self.from_move else ""
        text = f"{solution.name}{start}: {solution.verdict}: {solution.reason}."
        blocks: list[Block] = [Finding(text, _TONES[solution.verdict])]
        if sequel := solution.moves[self.from_move :]:
            blocks.append(Code(("from there: " if self.from_move else "") + " ".join(sequel)))
        return blocks

    def _table(self) -> Table:
        rows = [
            [
                result["source"],
                *(number(result[key]) for key in ("levels", *VERDICTS)),
                number(result["mean_par"], 2),
                number(result["optimal"]) if result["solved"] else MISSING,
            ]
            for result in self.results()
        ]
        note = "The solver sees every spawn coming, so this is not how often a player wins."
        return Table(_COLUMNS, rows, note=note)

    def _unsolved(self) -> list[Block]:
        items = [f"{each.name}: {each.verdict}: {each.reason}" for each in self.unsolved]
        if more := self.total("levels") - self.total("solved") - len(items):
            items.append(f"and {more:,} more")
        return [Bullets(items)]
