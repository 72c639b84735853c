# The weights of a player with base planner. While none is changed, it judges by expert's network.
# benchmarks/fit_players.py fits them. They act together, so a single one may look odd.
format: kali-player/1
name: planner
base: planner
weights:
  space: 233              # Each empty square.
  crowding: 5             # The square of how many empty squares the board is short of 24.
  slack: 163              # Each empty square that going straight for the targets would leave.
  open_edge: 10           # Each two empty squares side by side.
  embellishment: 270      # Each loose embellishment.
  target: 375             # Each completed target, on top of its locked pieces.
  locked: 400             # Each locked piece.
  focus: 25               # The square of a target's number of locked pieces.
  fillable: 55            # Each empty target square that a fitting piece can reach.
  walled_in: -3000        # Each unfilled target square that locked pieces and knots fence off.
  wrong: -137             # Each wrong piece or knot on a target square.
  buried: -352            # Each of those with no empty square beside it.
  pair: 141               # Each window with two or more of a kind, and room for the rest.
  triple: 390             # Each window with three of a kind, and room for the fourth.
  blocked_triple: 80      # Each window with three of a kind, and another loose piece in the way.
  knot_work: 300          # Each step towards a group that clears a knot in a target's way.
  ready_group: 722        # Each group, up to two, that the next move could complete.
  ready_target: 1015      # Each target that the next move could complete, times the spawn rate.
  free_move: 347          # A move that clears something.
  spawn: -442             # Each piece that a move lets spawn.
  group: 0                # Each window that a move completes.
  shortage: -6000         # Each piece that a group takes from what the targets need, if few will spawn.
  unlock: 0               # Moving a locked piece.
  chain: 660              # Each earlier link of the chain that a move carries on.
  special: 3439           # Earning a special move.
  points: 0               # Each 10 points of score.
  win: 50000              # Winning.
  loss: -25931            # Losing. Only the planner looks that far.
  linger: 0               # Taken off a win for each percent of the board that is empty, until the move limit nears.
  special_below: 100      # The special move is used when less than this percent of the board is empty.
