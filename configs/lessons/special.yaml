# Slot 6 of campaign.yaml. Nothing on the upper shelf can move, until two groups in a row on the
# lower ones earn the special move. Each has few wrong moves.
format: kali-level/2
name: campaign
seed: 8
spawns: fixed
needs: special
board: |
  _ _ C C _ _
  S S P P S S
  _ _ _ _ _ _
  H H _ _ C C
  H . _ _ . C
  _ H _ _ C _
targets:
  - {at: c1, pattern: [CC, SS]}
rules:
  spawn: {rate: 0}
  score: {group4: 50, group6: 100, move: 0, win: 2000, spare_move: 100, chain: flat, link: 120}
  special: {threshold: 220, clears: 4}
  max_moves: 24
