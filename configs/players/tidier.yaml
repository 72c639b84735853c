format: kali-player/1
name: tidier
base: greedy
weights:
  space: 400              # Each empty square.
  crowding: -3            # The square of how many empty squares the board is short of 24.
  open_edge: 8            # Each two empty squares side by side.
  reach: 3                # Each empty square, once for every kind that can get there.
  knot: -50               # Each knot.
  embellishment: 80       # Each loose embellishment.
  target: 800             # Each completed target.
  target_square: 700      # Each square of a completed target.
  locked: 400             # Each locked piece.
  focus: 30               # The square of a target's number of locked pieces.
  last_square: 100        # Each target that lacks one square.
  fillable: 60            # Each empty target square that a fitting piece can reach.
  cut_off: -100           # Each empty target square that no loose piece can reach.
  walled_in: -1200        # Each unfilled target square that locked pieces and knots fence off.
  wrong: -300             # Each wrong piece or knot on a target square.
  buried: -80             # Each of those with no empty square beside it.
  shortage: -40           # Each piece that the targets ask for and the board lacks.
  pair: 150               # Each window with two or more of a kind, and room for the rest.
  triple: 400             # Each window with three of a kind, and room for the fourth.
  blocked_triple: 50      # Each window with three of a kind, and another loose piece in the way.
  knot_work: 100          # Each step towards a group that clears a knot in a target's way.
  ready_group: 250        # Each group, up to two, that the next move could complete.
  ready_target: 300       # Each target that the next move could complete.
  free_move: 300          # A move that clears something.
  spawn: -100             # Each piece that a move lets spawn.
  group: 0                # Each window that a move completes.
  unlock: 0               # Moving a locked piece.
  chain: 50               # Each earlier link of the chain that a move carries on.
  special: 600            # Earning a special move.
  points: 0               # Each 10 points of score.
  win: 50000              # Winning.
  loss: -20000            # Losing. Only the planner looks that far.
  linger: 0               # Taken off a win for each percent of the board that is empty, until the move limit nears.
  special_below: 35       # The special move is used when less than this percent of the board is empty.
