format: kali-player/1
base: greedy
weights:
  space: -68              # Each empty square.
  crowding: -7            # The square of how many empty squares the board is short of 24.
  slack: -40              # Each empty square that going straight for the targets would leave.
  open_edge: 13           # Each two empty squares side by side.
  embellishment: 345      # Each loose embellishment.
  target: 13              # Each completed target, on top of its locked pieces.
  locked: 104             # Each locked piece.
  focus: 137              # The square of a target's number of locked pieces.
  fillable: 51            # Each empty target square that a fitting piece can reach.
  walled_in: -7752        # Each unfilled target square that locked pieces and knots fence off.
  wrong: -122             # Each wrong piece or knot on a target square.
  buried: -151            # Each of those with no empty square beside it.
  pair: 153               # Each window with two or more of a kind, and room for the rest.
  triple: 234             # Each window with three of a kind, and room for the fourth.
  blocked_triple: 53      # Each window with three of a kind, and another loose piece in the way.
  knot_work: 1862         # Each step towards a group that clears a knot in a target's way.
  ready_group: 757        # Each group, up to two, that the next move could complete.
  ready_target: 853       # Each target that the next move could complete, times the spawn rate.
  free_move: -95          # A move that clears something.
  spawn: -505             # Each piece that a move lets spawn.
  group: 83               # Each window that a move completes.
  shortage: -6000         # Each piece that a group takes from what the targets need, if few will spawn.
  unlock: 0               # Moving a locked piece.
  chain: 404              # Each earlier link of the chain that a move carries on.
  special: 1687           # Earning a special move.
  points: 96              # Each 10 points of score.
  win: -31                # Winning.
  loss: -20000            # Losing. Only the planner looks that far.
  linger: 419             # Taken off a win for each percent of the board that is empty, until the move limit nears.
  special_below: 100      # The special move is used when less than this percent of the board is empty.
