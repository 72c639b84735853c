format: kali-plan/1
profile: workshop.yaml
levels: 4
player: casual
curve: [0.85, 0.5]
tolerance: 0.12
vary: {spawn.rate: [2, 5], knots.density: [0, 0.12]}
stages:
  - {levels: [1, 1], set: {targets.count: 1}}
pin: {2: boss.yaml}
ranks: [20, 50, 85]
seed: 3
