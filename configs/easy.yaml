# A first taste: two targets, and hardly a knot. The casual bot should win 90 to 98% of its games.
format: kali-profile/1
name: easy
theme: furnishing               # furnishing or tailoring: only names and symbols differ.
spawns: fresh                   # fresh deals anew for each attempt; fixed repeats the level's.
board:
  width: 8                      # Columns.
  height: 8                     # Rows.
  pieces: 12                    # Pieces on the board at the start.
targets:
  count: 2                      # Targets to complete.
  six_square_share: 0.33        # The chance that a target has six squares, not four.
  shape: rectangle              # rectangle, or free for any connected shape.
  kinds: 4                      # The most kinds in one target.
spawn:
  rate: 2.8                     # New pieces after each move that clears nothing.
  embellishment_chance: 0.04    # The chance that a piece is an embellishment.
  # How often each kind appears, against the others.
  weights: {cutting: 1, shaping: 1, sanding: 1, polishing: 1}
knots:
  density: 0.03                 # The share of all squares, rounded to whole knots.
  plain_share: 0                # The chance that a knot is plain, not patterned.
  on_targets: false             # Whether a knot may start on a target square.
score:
  target4: 1000                 # Points for a target of four squares.
  target6: 2000                 # Points for a target of six squares.
  group4: 50                    # Points for a group of four.
  group6: 100                   # Points for a group of six.
  move: 0                       # What each move costs.
  win: 2000                     # Points for winning.
  spare_move: 100               # Points for each move that is left at a win.
  chain: flat                   # Whether link k of a chain scores k times its points, or once.
  # More than a spare move, so that a chain is worth looking for.
  link: 120                     # Points for each link of a chain from the second on.
special:
  # Three groups in a row, or a target and one more link.
  threshold: 350                # The points with which a chain earns a special move.
  clears: 8                     # Loose pieces that it removes; 0 turns it off.
max_moves: 150                  # The move count at which a game times out.
