# The plan of levels/campaign/. docs/campaigns.md explains each key.
format: kali-plan/1
profile: normal.yaml
levels: 60
player: casual

# Any win earns a star, and the better half of the wins a second. The third tests a careful player.
ranks: [0, 50, "greedy:80"]
rank_step: 100

# A gentle slope. Each chapter ends on one hard level, and the later ones have another halfway.
curve: {
  7: 0.97, 8: 0.93, 13: 0.88, 14: 0.72,
  15: 0.93, 22: 0.85, 23: 0.53,
  24: 0.9, 27: 0.84, 28: 0.66, 29: 0.86, 31: 0.8, 32: 0.5,
  33: 0.87, 36: 0.8, 37: 0.53, 38: 0.83, 40: 0.78, 41: 0.48,
  42: 0.85, 45: 0.78, 46: 0.52, 47: 0.82, 49: 0.76, 50: 0.45,
  51: 0.82, 54: 0.74, 55: 0.48, 56: 0.78, 59: 0.7, 60: 0.42,
}
tolerance: 0.05

vary:
  knots.density: [0, 0.12]
  targets.count: [2, 4]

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
    vary: {targets.count: [1, 2]}

  # Targets of one kind that face each other across the table, and the first knots.
  - levels: [15, 23]
    name: Tables
    layout: [round-table, card-table, diamond, oval-table]
    symmetry: turn
    set: {targets.kinds: 1, targets.six_square_share: 0.1}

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
    vary: {targets.count: [2, 4], knots.density: [0.04, 0.14]}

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

  # Two ways to lose take turns. Here pieces come slowly, and the moves run out first.
  - levels: [8, 60]
    vary: {spawn.rate: [0.8, 1.8], max_moves: [12, 40]}
    expect: [{mean_win_moves: [10, 22]}]
  - levels: 8
    expect: [{mean_win_moves: [8.2, 14]}]
  - &large
    levels: [16, 18]
    vary: {targets.count: [3, 4]}
    expect: [{mean_win_moves: [10, 25]}]
  - {<<: *large, levels: [25, 26]}
  - {<<: *large, levels: [33, 34]}
  - {<<: *large, levels: 38}
  - {<<: *large, levels: 42}
  - {<<: *large, levels: [44, 45]}
  - {<<: *large, levels: 54}
  - {<<: *large, levels: [56, 57]}
  - {levels: 18, set: {targets.count: 4}}
  - {levels: 33, set: {targets.count: 4}}
  - {levels: 38, set: {targets.count: 4}}
  - {levels: 45, set: {targets.count: 4}}
  - {levels: 54, set: {targets.count: 4}}
  - {levels: 57, set: {targets.count: 4}}

  # Here the board fills up, and the limit only ends a game that is going nowhere.
  - levels: 7
    vary: {spawn.rate: [1.5, 3]}
    set: {max_moves: 30}
    expect: [{mean_win_moves: [8.2, 12]}]
  - &crowded
    levels: [9, 13]
    vary: {spawn.rate: [2.4, 6]}
    set: {max_moves: 45}
    expect: [{timeout_rate: [0, 0.05], mean_win_moves: [8.2, 24]}]
  - {<<: *crowded, levels: [19, 20]}
  - {<<: *crowded, levels: 22}
  - {<<: *crowded, levels: [29, 31]}
  - {<<: *crowded, levels: 35}
  - {<<: *crowded, levels: 39}
  - {<<: *crowded, levels: 43}
  - {<<: *crowded, levels: 47}
  - {<<: *crowded, levels: 49}
  - {<<: *crowded, levels: [51, 53]}
  - {levels: 19, set: {targets.count: 1}}
  - {levels: 29, set: {targets.count: 1}}
  - {levels: 47, set: {targets.count: 1}}

  # A hard level is lost narrowly and won narrowly, and a careful player can lose it too.
  - levels: 23
    expect: &tense
      - {near_miss_rate: [0.57, 1], close_win_rate: [0.3, 1]}
      - {player: greedy, win_rate: [0, 0.89]}
  - {levels: 32, expect: *tense}
  - {levels: 37, expect: *tense}
  - {levels: 41, expect: *tense}
  - {levels: 46, expect: *tense}
  - {levels: 50, expect: *tense}
  - {levels: 55, expect: *tense}
  - {levels: 60, expect: *tense}

  # A chapter's last level is its largest, and takes longest.
  - {levels: 14, set: {targets.count: 2}, expect: [{mean_win_moves: [14, 25]}]}
  - {levels: 23, set: {targets.count: 4}, expect: [{mean_win_moves: [20, 33]}]}
  - {levels: 32, set: {targets.count: 3}, expect: [{mean_win_moves: [21, 33]}]}
  - {levels: 41, set: {targets.count: 4}, expect: [{mean_win_moves: [21, 33]}]}
  - {levels: 50, set: {targets.count: 4}, expect: [{mean_win_moves: [23, 34]}]}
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
    expect: [{mean_win_moves: [24, 34]}]
