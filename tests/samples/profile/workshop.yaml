format: kali-profile/1
extends: bare.yaml
name: café
theme: tailoring
spawns: fixed
board: {width: [7, 8], height: 8, pieces: 10}
targets:
  count: [2, 3]
  six_square_share: 0.25  # one in four
  shape: free
  kinds: 3
spawn:
  rate: 2.5
  embellishment_chance: 0.1
  weights: {cutting: 2, shaping: 1, sanding: 1, polishing: 0.5}
knots:
  density: 0.08
  plain_share: 0.5
  on_targets: true
score: {target4: 1200, target6: 2400, group4: 90, group6: 200, move: 50}
special: {threshold: 500, clears: 6}
