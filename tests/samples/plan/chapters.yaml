format: kali-plan/1
profile: normal
levels: 6
curve: [0.9, 0.3]
tolerance: 0.05
attempts_tolerance: 20%
ranks: [0, 50, 90]
rank_step: 100
vary: {spawn.rate: [2, 5], targets.count: [1, 4]}
stages:
  - {levels: [1, 2], name: Lessons, profile: lesson, needs: group, par: [2, 4], off_curve: true}
  - {levels: 2, needs: [group, knot], without: [chain, special]}
  - {levels: [3, 6], name: Tables, layout: [round-table, frame], symmetry: mirror}
  - {levels: [3, 4], vary: {targets.count: [1, 2]}}
