# Tuned from workshop for casual to win 40% to 60%.
# Changed spawn.rate: [2.5, 3.5] -> [3.29, 4.29]
# On 300 fresh levels with fresh spawns, casual wins 53% (47-58%).
# Tuning request 66aa061bf77e9a07.
format: kali-profile/1
name: tuned
theme: furnishing               # furnishing or tailoring: only names and symbols differ.
spawns: fresh                   # fresh deals anew for each attempt; fixed repeats the level's.
board:
  width: 7                      # Columns.
  height: 7                     # Rows.
  pieces: 9                     # Pieces on the board at the start.
targets:
  count: [1, 2]                 # Targets to complete.
  six_square_share: 0.25        # The chance that a target has six squares, not four.
  shape: rectangle              # rectangle, or free for any connected shape.
  kinds: 4                      # The most kinds in one target.
spawn:
  rate: [3.29, 4.29]            # New pieces after each move that clears nothing.
  embellishment_chance: 0.04    # The chance that a piece is an embellishment.
  # How often each kind appears, against the others.
  weights: {cutting: 1, shaping: 1, sanding: 1, polishing: 1}
knots:
  density: 0.06                 # The share of all squares, rounded to whole knots.
  plain_share: 0                # The chance that a knot is plain, not patterned.
  on_targets: false             # Whether a knot may start on a target square.
score:
  target4: 1000                 # Points for a target of four squares.
  target6: 2000                 # Points for a target of six squares.
  group4: 100                   # Points for a group of four.
  group6: 250                   # Points for a group of six.
  move: 270                     # What each move costs.
special:
  threshold: 600                # The points with which a chain earns a special move.
  clears: 8                     # Loose pieces that it removes; 0 turns it off.
max_moves: 60                   # The move count at which a game times out.
