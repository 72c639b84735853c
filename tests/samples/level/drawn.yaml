name: café
seed: 7
spawns: fixed
board: |
  S H C C . .
  P P C . . C
  . . . . . .
  S S . . C H
  S . . . . C
  h . . . . .
targets:
  - at: e4
    pattern: [CH, HC]
rules:
  spawn: {rate: 2.5}
  max_moves: 80
