format: kali-gate/1
sources: [workshop.yaml, ../levels/mid.jsonl, ../levels/story/levels.jsonl]
players: [casual]
seed: 1
baseline: ../reports/baseline.json
tolerance: {win_rate: 0.12, timeout_rate: 0.1, mean_score: 1200, mean_moves: 25%, score_p50: 1500}
level_tolerance: {win_rate: 0.25}
expect:
  - {source: workshop.yaml, player: casual, win_rate: [0.4, 0.95]}
  - {source: ../levels/mid.jsonl, solved_share: [1, 1]}
  - {source: ../levels/story/levels.jsonl, plan: story.yaml}
