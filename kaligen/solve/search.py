"""How the budget for one position is shared between the beam, the proofs and the full search."""

import math
from collections.abc import Collection

from kaligen.engine.game import Game, full_state
from kaligen.engine.level import Mechanic
from kaligen.engine.notation import SPECIAL_TEXT
from kaligen.engine.setup import width_for
from kaligen.solve.beam import MOST_KEPT, Beam, beam_search
from kaligen.solve.bounds import lower_bound
from kaligen.solve.candidates import Breadth
from kaligen.solve.estimate import Costs
from kaligen.solve.exhaustive import exhaustive_search
from kaligen.solve.mechanics import mechanic_bits
from kaligen.solve.proofs import Proof, find_proof
from kaligen.solve.solution import DEFAULT_BUDGET, EXHAUSTED, GAME_OVER, TOO_FEW_MOVES

_FIRST_KEPT = 4
_QUICK_KEPT = 64
_GROWTH = 4
_PATIENCE = 24
# A full search counts as nearly affordable if its tree has at most (nodes left) ** _NEAR nodes.
_NEAR = 1.3
# The nodes to spend, at the default budget, on shortening a win, on a full search that is nearly
# affordable, and on a full search that is not.
_SHORTENING = 90_000
_NEAR_SHOT = 1_000_000
_LONG_SHOT = 10_000


class WinSearch:
    """The search from one position. It ends with a `win`, a `proof` of none, or neither."""

    def __init__(self, game: Game, budget: int, without: Collection[Mechanic] = ()) -> None:
        self.win: tuple[str, ...] | None = None
        self.proof: Proof | None = None
        self.optimal = False
        self.nodes = 0
        self._game, self._budget = game, budget
        self._without, self._barred = without, mechanic_bits(without)
        self._rules = game.level.rules
        self._width = width_for(game.level.width, game.level.height)
        self._state = full_state(game)
        self._most_moves = self._rules.max_moves
        self._fewest_moves = lower_bound(self._width, self._state)
        self._kept = _FIRST_KEPT
        self._nodes_per_kept = 0

    @property
    def _left(self) -> int:
        return self._budget - self.nodes

    @property
    def _settled(self) -> bool:
        return self.win is not None or self.proof is not None

    def find_win(self, expect_proof: bool = False) -> None:
        """Stop at the first win, or at a proof that there is none.

        With `expect_proof`, the full search comes before the wide beams, which prove nothing.
        """
        if self._game.status == "won":
            self.win, self.optimal = (), True
            return
        if self._fewest_moves <= self._most_moves:
            self._run_beam(self._left // 2)
        if not self._settled:
            self.proof = self._proof_without_search()
        if not self._settled:
            self._run_exhaustive(self._share(_LONG_SHOT), first_win=True)
        if expect_proof:
            self._widen_beam(reserve=self._left * 7 // 8, widest=_QUICK_KEPT)
            if not self._settled:
                self._run_exhaustive(self._left * 3 // 4, first_win=True)
            self._widen_beam(reserve=0)
            return
        # With spawns the beam is the better bet; without, the full search usually ends.
        self._widen_beam(
            reserve=self._left // 8 if self._rules.spawn_rate else self._left * 31 // 32
        )
        if not self._settled:
            self._run_exhaustive(self._left, first_win=True)
        self._widen_beam(reserve=0)  # Nodes remain if the full search ran out of memory.

    def shorten(self) -> None:
        """Look for a shorter win than the one at hand, and for a proof that there is none."""
        if self.win is None or self.optimal:
            return
        share = self._share(_SHORTENING)
        kept = min(share // max(self._nodes_per_kept, 1), MOST_KEPT)
        if kept > self._kept:
            self._kept = kept
            self._run_beam(min(2 * share, self._left))
        if not self.optimal:
            self._run_exhaustive(self._nodes_for_proof())

    def offer(self, win: tuple[str, ...]) -> None:
        """Take these winning actions, if they are the fewest moves so far."""
        moves = self._game.moves + sum(action != SPECIAL_TEXT for action in win)
        if moves <= self._most_moves:
            self.win, self._most_moves = win, moves - 1
            self.optimal = moves <= self._fewest_moves

    def _nodes_for_proof(self) -> int:
        """How many nodes to spend on proving that the win is the shortest.

        With spawns, different lines seldom reach the same position. The size of the game tree
        then tells whether a full search can finish.
        """
        depth = self._most_moves - self._game.moves
        digits = depth * math.log10(len(self._game.legal_actions()))
        affordable = math.log10(self._left + 1)
        if not self._rules.spawn_rate or digits <= affordable:
            return self._left
        return self._share(_NEAR_SHOT if digits <= _NEAR * affordable else _LONG_SHOT)

    def _share(self, usual: int) -> int:
        """The `usual` nodes, scaled up with a larger budget, but at most half of those left."""
        return min(max(usual, usual * self._budget // DEFAULT_BUDGET), self._left // 2)

    def _widen_beam(self, reserve: int, widest: int = MOST_KEPT) -> None:
        while not self._settled and self._left > reserve and self._kept < widest:
            self._kept *= _GROWTH
            self._run_beam(self._left - reserve)

    def _run_beam(self, nodes: int) -> None:
        rate = self._rules.spawn_rate
        # A beam waits longer for progress where pieces spawn slowly, and the wider it is.
        patience = (_PATIENCE + self._kept) * (math.ceil(1 / rate) if rate else 1)
        beam = Beam(self._kept, self._most_moves, patience, nodes, self._barred)
        win, spent = beam_search(self._width, self._state, beam, Breadth(), Costs())
        self.nodes += spent
        self._nodes_per_kept = spent // self._kept
        if win is not None:
            self.offer(win)

    def _run_exhaustive(self, nodes: int, first_win: bool = False) -> None:
        result = exhaustive_search(
            self._width, self._state, self._most_moves, nodes, first_win, self._barred
        )
        self.nodes += result.nodes
        if result.actions is not None:
            self.offer(result.actions)
        if not result.finished:
            return
        if self.win is not None:
            self.optimal = True
            return
        allowed = moves_text(self._rules.max_moves)
        limit = f" within the limit of {allowed}" if result.met_limit else ""
        positions = f"{result.positions:,} position{'s' * (result.positions != 1)}"
        self.proof = Proof(
            EXHAUSTED, f"an exhausted search of {positions} shows that no line of play wins{limit}"
        )

    def _proof_without_search(self) -> Proof | None:
        limit = moves_text(self._rules.max_moves)
        if self._game.status == "stuck":
            return Proof(GAME_OVER, "the game is stuck: no move and no special move is legal")
        if self._game.status == "timeout":
            return Proof(GAME_OVER, f"the game has reached its limit of {limit}")
        if proof := find_proof(self._game, self._without):
            return proof
        if self._fewest_moves > self._rules.max_moves:
            return Proof(
                TOO_FEW_MOVES,
                f"the targets cannot be filled in under {self._fewest_moves} moves, "
                f"and the limit is {limit}",
            )
        return None


def moves_text(number: int) -> str:
    return f"{number:,} move{'s' * (number != 1)}"
