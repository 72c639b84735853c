format: kali-gate/1
sources: [../profile/workshop.yaml, ../level/pack.jsonl]
players: [casual]
seed: daily-2027-01-31
baseline: ../baseline/baseline.json
tolerance: {win_rate: 0.1, mean_moves: 20%, score_p50: 1000, solved_share: 0.2}
level_tolerance: {win_rate: 0.2}
expect:
  - {source: ../profile/workshop.yaml, player: greedy, win_rate: [0.01, 1]}
budget: 100000
