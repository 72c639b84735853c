# Slot 5 of campaign.yaml. A move that clears nothing floods the table, so each move must clear.
format: kali-level/2
name: campaign
seed: 2
spawns: fixed
needs: chain
board: |
  _ . S C . _
  C C . . S S
  C . . . . S
  _ _ . . _ _
targets:
  - {at: a2, pattern: [CC, CC]}
  - {at: e2, pattern: [SS, SS]}
rules:
  spawn: {rate: 12, weights: {H: 1, P: 1}}
  score: {group4: 50, group6: 100, move: 0, win: 2000, spare_move: 100, chain: flat, link: 120}
  special: {clears: 0}
  max_moves: 4
