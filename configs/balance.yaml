# The balance gate. Paths are relative to this file.
#
#   kaligen check configs/balance.yaml                      has the balance changed?
#   kaligen check configs/balance.yaml --update-baseline    accept it as it is now
format: kali-gate/1
sources: [easy.yaml, normal.yaml, hard.yaml, master.yaml]
players: [casual, greedy]
seed: 1
baseline: ../reports/baseline.json

# How far a figure may drift from the baseline. A number is absolute, and % is relative.
tolerance: {win_rate: 0.03, mean_score: 1000, mean_moves: 10%}

# Once a pack is among the sources: levels added, removed or reordered fail until they are accepted.
pack_changes: fail

# These hold whatever the baseline says, so --update-baseline refuses to record a breach of them.
ordered: {player: casual, margin: 0.05}
expect:
  - {source: easy.yaml, player: casual, win_rate: [0.90, 0.98]}
  - {source: normal.yaml, player: casual, win_rate: [0.65, 0.80]}
  - {source: hard.yaml, player: casual, win_rate: [0.35, 0.50]}
  - {source: master.yaml, player: casual, win_rate: [0.10, 0.25]}

# Games, after which the verdict is inconclusive.
budget: 2000000
