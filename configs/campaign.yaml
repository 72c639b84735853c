# The plan of levels/campaign/. docs/campaigns.md explains each key.
format: kali-plan/1
profile: normal.yaml
levels: 60
player: casual

# Any win earns a star. The third takes about the best tenth of the player's wins, rounded down.
ranks: [0, 50, 90]
rank_step: 100

# A gentle slope. Each chapter ends on one hard level, and the later ones have another halfway.
curve: {
  7: 0.98, 13: 0.93, 14: 0.8,
  15: 0.94, 22: 0.86, 23: 0.6,
  24: 0.9, 27: 0.84, 28: 0.65, 29: 0.86, 31: 0.8, 32: 0.5,
  33: 0.87, 36: 0.8, 37: 0.55, 38: 0.83, 40: 0.78, 41: 0.4,
  42: 0.85, 45: 0.77, 46: 0.5, 47: 0.8, 49: 0.74, 50: 0.33,
  51: 0.8, 54: 0.68, 55: 0.4, 56: 0.72, 59: 0.58, 60: 0.2,
}
tolerance: 0.05
attempts_tolerance: 15%

vary:
  spawn.rate: [1.2, 5]
  knots.density: [0, 0.12]
  targets.count: [1, 4]

# These start with locked pieces, as no generated level does. Their needs are proved all the same.
pin: {4: lessons/unlock.yaml, 5: lessons/chain.yaml, 6: lessons/special.yaml}

stages:
  # Small puzzles. Each is proved unwinnable without its mechanic, and can be won without those
  # still to come.
  - levels: [1, 6]
    name: Lessons
    profile: lesson.yaml
    off_curve: true
    set: {knots.density: 0, board.embellishments: 0, targets.kinds: 1, max_moves: 12}
  - levels: 1
    needs: group
    without: [unlock, chain, special]
    par: 5
    layout: |
      alcove:
      _ 1 1 _
      _ 1 1 _
      . . . .
      . . . .
    set: {board.pieces: 9}
  - levels: 2
    needs: knot
    without: [unlock, chain, special]
    par: 5
    layout: |
      door:
      _ 1 1 _
      _ 1 1 _
      _ k k _
      . . . .
      . . . .
    set: {board.pieces: 6, spawn.weights: {cutting: 0, shaping: 0, sanding: 1, polishing: 1}}
  - levels: 3
    needs: embellishment
    without: [unlock, chain, special]
    layout: |
      dish:
      _ . . . . _
      . . 1 1 . .
      . . 1 1 . .
      _ . . . . _
    set:
      board: {pieces: 4, embellishments: 1}
      targets.kinds: 2
      spawn.weights: {shaping: 0, sanding: 1}

  - levels: [7, 60]
    symmetry: mirror
    par: [4, 20]
    set: {targets.spacing: 1, board.pieces: 10}

  # Short games on a small, clear top, with three kinds of piece.
  - levels: [7, 14]
    name: Trays
    layout: [coaster, tray, octagon]
    par: [4, 8]
    set:
      board.pieces: 9
      targets: {kinds: 2, six_square_share: 0}
      knots.density: 0
      spawn.weights.polishing: 0
    vary: {targets.count: [1, 2], spawn.rate: [1, 3.5]}
  - {levels: 7, set: {targets.count: 1}}

  # Targets of one kind that face each other across the table, and the first knots.
  - levels: [15, 23]
    name: Tables
    layout: [round-table, card-table, diamond, oval-table]
    symmetry: turn
    set: {targets.kinds: 1, targets.six_square_share: 0.1}
  - {levels: [15, 16], vary: {targets.count: [1, 2]}}

  # Patterned cushions, and narrow ways between the legs.
  - levels: [24, 32]
    name: Seats
    layout: [chair, bench, stool]
    vary: {targets.count: [2, 3]}

  # Pieces go the long way round, and embellishments help.
  - levels: [33, 41]
    name: Frames
    layout: [frame, mirror, picture, window]
    set: {board.embellishments: 2, spawn.embellishment_chance: 0.1, targets.kinds: 2}
    vary: {targets.count: [2, 4]}

  # Large drawers, and plain knots for handles.
  - levels: [42, 50]
    name: Cabinets
    layout: [dresser, bookcase, wardrobe, shield]
    set: {targets.six_square_share: 0.8, targets.kinds: 2, knots.plain_share: 1}
    vary: {targets.count: [1, 4], knots.density: [0.04, 0.14]}

  # Another craft, with patches of any shape.
  - levels: [51, 60]
    name: Tailoring
    set: {theme: tailoring, targets: {shape: free, kinds: 2, six_square_share: 0.1}}
    vary: {targets.count: [2, 4]}
    layout:
      - |
        shirt:
        . . . _ _ . . .
        . . . . . . . .
        . . . . . . . .
        _ . . . . . . _
        _ . . . . . . _
        _ . . . . . . _
        _ . . . . . . _
        _ . . . . . . _
      - |
        bow:
        . . _ _ _ _ . .
        . . . _ _ . . .
        . . . . . . . .
        . . . . . . . .
        . . . . . . . .
        . . . _ _ . . .
        . . _ _ _ _ . .
      - |
        dress:
        _ _ . _ _ . _ _
        _ _ . . . . _ _
        _ _ . . . . _ _
        _ . . . . . . _
        _ . . . . . . _
        . . . . . . . .
        . . . . . . . .
        . . . . . . . .
      - |
        trousers:
        _ . . . . . . _
        . . . . . . . .
        . . . . . . . .
        . . . . . . . .
        . . . _ _ . . .
        . . . _ _ . . .
        . . . _ _ . . .
        . . . _ _ . . .

  # A chapter's last level is hard by its size, not by a flood of spawns.
  - {levels: 23, set: {targets.count: 4}}
  - {levels: 32, set: {targets.count: 3}}
  - {levels: 41, set: {targets.count: 4}}
  - {levels: 50, set: {targets.count: 4}}
  - levels: 60
    layout: |
      quilt:
      1 1 . _ _ . 2 2
      1 1 . . . . 2 2
      . . k o o k . .
      _ . o 5 5 o . _
      _ . o 5 5 o . _
      . . k o o k . .
      3 3 . . . . 4 4
      3 3 . _ _ . 4 4
    set: {targets.count: 5, knots.density: 0}
