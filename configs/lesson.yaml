# Small, full boards with few moves, on which `generate --needs` can prove that a mechanic is needed.
format: kali-profile/1
name: lesson
theme: furnishing               # furnishing or tailoring: only names and symbols differ.
spawns: fixed                   # fresh deals anew for each attempt; fixed repeats the level's.
board:
  width: 5                      # Columns.
  height: 5                     # Rows.
  pieces: [17, 19]              # Pieces on the board at the start.
  embellishments: [0, 1]        # How many of the pieces at the start are embellishments.
targets:
  count: 1                      # Targets to complete.
  six_square_share: 0           # The chance that a target has six squares, not four.
  shape: rectangle              # rectangle, or free for any connected shape.
  kinds: 2                      # The most kinds in one target.
spawn:
  # With nothing to come, a learner can work the answer out, and no lucky piece wins for them.
  rate: 0                       # New pieces after each move that clears nothing.
  embellishment_chance: 0.04    # The chance that a piece is an embellishment.
  # Two kinds make groups common.
  weights: {cutting: 1, shaping: 1, sanding: 0, polishing: 0}
knots:
  density: [0.08, 0.16]         # The share of all squares, rounded to whole knots.
  plain_share: 0                # The chance that a knot is plain, not patterned.
  on_targets: true              # Whether a knot may start on a target square.
score:
  target4: 1000                 # Points for a target of four squares.
  target6: 2000                 # Points for a target of six squares.
  group4: 50                    # Points for a group of four.
  group6: 100                   # Points for a group of six.
  move: 0                       # What each move costs.
  win: 2000                     # Points for winning.
  spare_move: 100               # Points for each move that is left at a win.
  chain: flat                   # Whether link k of a chain scores k times its points, or once.
  link: 120                     # Points for each link of a chain from the second on.
special:
  # Two groups in a row, since there are too few moves for three.
  threshold: 220                # The points with which a chain earns a special move.
  clears: 4                     # Loose pieces that it removes; 0 turns it off.
max_moves: 6                    # The move count at which a game times out.
