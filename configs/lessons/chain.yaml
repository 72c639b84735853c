# Slot 5 of campaign.yaml. Five targets in eight moves, so some must clear in a row.
format: kali-level/2
name: campaign
seed: 2
spawns: fixed
needs: chain
board: |
  C C _ _ S S
  C . C S . S
  _ _ _ _ _ _
  S . S C . C
  S S _ _ C C
  _ _ _ _ _ _
  _ _ H . H _
  _ _ H H _ _
targets:
  - {at: a1, pattern: [CC, CC]}
  - {at: e1, pattern: [SS, SS]}
  - {at: a4, pattern: [SS, SS]}
  - {at: e4, pattern: [CC, CC]}
  - {at: c7, pattern: [HH, HH]}
rules:
  spawn: {rate: 0.5, weights: {H: 1, P: 1}}
  score: {group4: 50, group6: 100, move: 0, win: 2000, spare_move: 100, chain: flat, link: 120}
  special: {clears: 0}
  max_moves: 8
