# The weights of greedy and of the skill dial, and the defaults of every persona.
# benchmarks/fit_players.py fits them. They act together, so a single one may look odd.
format: kali-player/1
name: greedy
base: greedy
weights:
  space: 18               # Each empty square.
  crowding: -7            # The square of how many empty squares the board is short of 24.
  slack: 195              # Each empty square that going straight for the targets would leave.
  open_edge: 13           # Each two empty squares side by side.
  embellishment: 345      # Each loose embellishment.
  target: 326             # Each completed target, on top of its locked pieces.
  locked: 400             # Each locked piece.
  focus: 56               # The square of a target's number of locked pieces.
  fillable: 51            # Each empty target square that a fitting piece can reach.
  walled_in: -7752        # Each unfilled target square that locked pieces and knots fence off.
  wrong: -122             # Each wrong piece or knot on a target square.
  buried: -151            # Each of those with no empty square beside it.
  pair: 100               # Each window with two or more of a kind, and room for the rest.
  triple: 320             # Each window with three of a kind, and room for the fourth.
  blocked_triple: 53      # Each window with three of a kind, and another loose piece in the way.
  knot_work: 1862         # Each step towards a group that clears a knot in a target's way.
  ready_group: 387        # Each group, up to two, that the next move could complete.
  ready_target: 850       # Each target that the next move could complete, times the spawn rate.
  free_move: -81          # A move that clears something.
  spawn: -654             # Each piece that a move lets spawn.
  group: 0                # Each window that a move completes.
  shortage: -6000         # Each piece that a group takes from what the targets need, if few will spawn.
  unlock: 0               # Moving a locked piece.
  chain: 229              # Each earlier link of the chain that a move carries on.
  special: 1687           # Earning a special move.
  points: 0               # Each 10 points of score.
  win: 50000              # Winning.
  loss: -20000            # Losing. Only the planner looks that far.
  linger: 0               # Taken off a win for each percent of the board that is empty, until the move limit nears.
  special_below: 100      # The special move is used when less than this percent of the board is empty.
