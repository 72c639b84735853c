format: kali-plan/1
name: sampler
profile: ../profile/bare.yaml
levels: 30
player: casual
spawns: fixed
seed: spring
curve: {1: 0.95, 11: 0.6, 30: 0.22}
tolerance: 0.05
vary: {spawn.rate: [1, 5], knots.density: [0, 0.15], targets.count: [1, 5]}
stages:
  - {levels: [1, 5], set: {targets.count: 1, knots.density: 0}}
pin: {17: ../level/drawn.yaml}
ranks: [20, 60, 95]
