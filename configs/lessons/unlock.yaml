# Slot 4 of campaign.yaml. The locked pair bars the way to the squares behind it.
format: kali-level/2
name: campaign
spawns: fixed
needs: unlock
board: |
  _ . . _
  _ P P _
  . . . .
  H . . H
  _ . . _
targets:
  - at: b1
    pattern: [HH, PP]
rules:
  spawn: {rate: 0}
  score: {group4: 50, group6: 100, move: 0, win: 2000, spare_move: 100, chain: flat, link: 120}
  max_moves: 12
