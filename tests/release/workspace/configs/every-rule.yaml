format: kali-profile/1
name: every-rule
theme: tailoring
spawns: fixed
board: {width: [6, 8], height: [6, 8], pieces: [8, 12]}
targets: {count: [1, 2], six_square_share: 0.4, shape: free, kinds: [2, 3]}
spawn:
  rate: 2.25
  embellishment_chance: 0.1
  weights: {cutting: 4, shaping: 3, sanding: 2, polishing: 1}
knots: {density: 0.08, plain_share: 0.3, on_targets: true}
score: {target4: 900, target6: 2100, group4: 130, group6: 310, move: 45}
special: {threshold: 400, clears: 5}
max_moves: 30
