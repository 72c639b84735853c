# The plan of levels/campaign/. docs/campaigns.md explains each key.
format: kali-plan/1
profile: normal.yaml
levels: 30
player: casual
spawns: fixed

# Three climbs, with a rest after the first two.
curve: {1: 0.98, 3: 0.96, 10: 0.65, 12: 0.8, 20: 0.45, 22: 0.6, 30: 0.2}
tolerance: 0.05

vary:
  spawn.rate: [1, 5]
  knots.density: [0, 0.15]
  targets.count: [1, 5]

stages:
  # One small target on a clear table.
  - levels: [1, 3]
    set: {targets.count: 1, targets.six_square_share: 0, knots.density: 0, spawn.rate: 2}
  # Then several, and large ones. Knots come in at level 8.
  - levels: [4, 7]
    set: {targets.count: 2, knots.density: 0}
  # The last climb has targets of any shape.
  - levels: [23, 30]
    set: {targets.shape: free}
